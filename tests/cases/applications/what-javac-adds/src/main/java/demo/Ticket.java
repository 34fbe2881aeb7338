package demo;

import java.io.IOException;
import java.io.StringReader;

public final class Ticket {
    public enum Kind {
        ADULT,
        CHILD
    }

    public record Seat(int row) {}

    private Ticket() {}

    public static int price(Kind kind) {
        return switch (kind) {
            case ADULT -> 10;
            case CHILD -> 5;
        };
    }

    public static int zone(String name) {
        switch (name) {
            case "inner":
                return 1;
            case "outer":
                return 2;
            default:
                return checked(name.length());
        }
    }

    private static int checked(int length) {
        if (length > 3) {
            throw new IllegalArgumentException("unknown zone");
        }
        assert length >= 0;
        return 0;
    }

    public static int first(String text) throws IOException {
        try (StringReader reader = new StringReader(text)) {
            return reader.read();
        }
    }

    public static int stamp(StringBuilder log, int number) {
        try {
            synchronized (log) {
                return checked(Math.abs(number % 8));
            }
        } finally {
            if (number == 7) {
                log.append("lucky");
            }
        }
    }
}
