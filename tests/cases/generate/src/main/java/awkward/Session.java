package awkward;

public final class Session {
    private Session() {}

    static final class Request {
        final String text;

        private Request(String text) { this.text = text; }
    }

    public static String answer(String line) { return line.isEmpty() ? "" : Reply.to(new Request(line)); }
}
