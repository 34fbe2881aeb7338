package demo;

import java.util.*;

public class Rates {
    private static final Map<String, Integer> CENTS = new HashMap<>();

    static {
        CENTS.put("EUR", 110);
    }

    public static void set(String currency, int cents) {
        CENTS.put(currency, cents);
    }

    public static int of(String currency) {
        return CENTS.get(currency);
    }
}
