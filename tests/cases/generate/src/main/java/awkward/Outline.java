package awkward;

import org.w3c.dom.Element;

/** Needs a document. */
public final class Outline {
    private Outline() {}

    public static String kind(Element element) { return element.hasChildNodes() ? "branch" : "leaf"; }
}
