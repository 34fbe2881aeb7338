package jglean.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;

/** How hard a literal is to read, and which others read better. */
final class Simplicity {
    private Simplicity() {}

    static int cost(Object value) {
        if (value == null) {
            return 30;
        }
        if (value instanceof String || value instanceof Character) {
            int cost = value.equals("") ? 7 : 3;
            for (char unit : value.toString().toCharArray()) {
                cost += unit >= 'a' && unit <= 'c' ? 2 : unit >= ' ' && unit < 127 ? 3 : 8;
            }
            return cost;
        }
        if (!(value instanceof Number)) {
            return 4;
        }
        double size = Math.abs(((Number) value).doubleValue());
        int sign = Double.compare(((Number) value).doubleValue(), 0) < 0 ? 2 : 0;
        if (Spelling.named(value) != null) {
            return 14;
        }
        if (size < 10 && size == Math.rint(size)) {
            return sign + (size <= 1 ? 3 : size == 2 ? 4 : 5);
        }
        String digits = value.toString();
        return 2 + sign + digits.length() + digits.replace("0", "").length();
    }

    /** Values that read better than this one, the best first. */
    static List<Object> simpler(Object value) {
        List<Object> candidates = new ArrayList<>();
        if (value instanceof String) {
            String text = (String) value;
            candidates.addAll(Arrays.asList("a", "", "abc"));
            for (int width = Math.max(1, text.length() / 2);
                    width > 0 && text.length() / width <= 24;
                    width /= 2) {
                for (int at = 0; at + width <= text.length(); at += width) {
                    candidates.add(text.substring(0, at) + text.substring(at + width));
                }
            }
            candidates.add(text.replaceAll("(?s).", "a"));
            candidates.add(text.replaceAll("[^ -~]", "a"));
        } else if (value instanceof Character) {
            candidates.addAll(Arrays.asList('a', 'A', '0', ' '));
        } else if (value instanceof Number) {
            double real = ((Number) value).doubleValue();
            double unit = Math.pow(10, Math.floor(Math.log10(Math.abs(real))));
            Number[] near = {
                1,
                0,
                2,
                -1,
                3,
                0.5,
                10,
                100,
                1000,
                Integer.MAX_VALUE,
                Integer.MIN_VALUE,
                Long.MAX_VALUE,
                Long.MIN_VALUE,
                Math.signum(real) * unit,
                Math.rint(real / unit) * unit,
                Math.rint(real),
                Math.rint(real * 100) / 100,
                Math.rint(real / 10),
                Math.rint(real / 2),
                -real
            };
            for (Number each : near) {
                candidates.add(Literals.convert(each, value.getClass()));
            }
        }
        int cost = cost(value);
        candidates.removeIf(it -> cost(it) >= cost);
        return new ArrayList<>(new LinkedHashSet<>(candidates));
    }
}
