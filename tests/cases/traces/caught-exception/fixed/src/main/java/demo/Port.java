package demo;

public class Port {
    public static int parse(String text, int fallback) {
        int port;
        try {
            port = strict(text);
        } catch (NumberFormatException notANumber) {
            port = fallback;
        }
        return port;
    }

    private static int strict(String text) {
        return Integer.parseInt(text.trim());
    }
}
