package awkward;

import java.util.regex.Pattern;

/** Its pattern is put together at run time, so no literal shows it. */
public final class Hunk {
    private static final Pattern HEAD = line("@@ -" + range() + " \\+" + range() + " @@");

    private Hunk() {}

    private static Pattern line(String text) { return Pattern.compile("^" + text + "$"); }

    private static String range() { return "\\d+,\\d+"; }

    public static String kind(String line) { return HEAD.matcher(line).find() ? "head" : "body"; }
}
