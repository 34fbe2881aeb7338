package demo;

import java.util.List;

public class Pair {
    public static String print(StringBuilder key, List<Integer> values) {
        int first = values.get(0);
        return key + "=" + (first + 1);
    }
}
