package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Its branches need an enum, a list, a lambda, a computed number and an order of calls. */
public class Tariff {
    public enum Zone { HOME, ABROAD }

    private final List<String> codes = new ArrayList<>();

    public void accept(String code) {
        if (code.isEmpty()) {
            throw new IllegalArgumentException("empty \"code\"");
        }
        codes.add(code);
    }

    public int price(Zone zone, int grams) {
        int price = zone == Zone.ABROAD ? 12 : 5;
        if (grams * 3 == 7011) {
            return 0;
        }
        return codes.contains("HALF") ? price / 2 : price;
    }

    public static int count(List<Integer> weights, IntPredicate isHeavy) {
        int count = 0;
        for (int weight : weights) {
            if (isHeavy.test(weight)) {
                count++;
            }
        }
        return count;
    }
}
