package orders;

import java.util.Map;

public final class Rates {
    private static final Map<String, Integer> PERCENT = Map.of("EUR", 19);

    private Rates() {}

    public static int tax(String currency) {
        return PERCENT.get(currency);
    }

    public static int share(int total, int people) {
        return total / people;
    }

    public static int width(Order order) {
        return order.getId().length();
    }
}
