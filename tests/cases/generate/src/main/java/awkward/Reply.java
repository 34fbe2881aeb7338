package awkward;

/** Only {@link Session} can make what this takes. */
public final class Reply {
    private Reply() {}

    static String to(Session.Request request) { return request.text.startsWith("QUIT") ? "bye" : "ok"; }
}
