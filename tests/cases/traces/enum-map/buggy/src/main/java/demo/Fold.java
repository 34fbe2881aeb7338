package demo;

import java.util.List;
import java.util.Map;

public class Fold {
    public enum Way {
        SUM {
            @Override
            int join(int left, int right) {
                return left + right;
            }
        },
        PRODUCT {
            @Override
            int join(int left, int right) {
                return left * right + left * 2;
            }
        };

        abstract int join(int left, int right);
    }

    public static int apply(Way way, Map<Way, List<Integer>> numbers) {
        List<Integer> chosen = numbers.get(way);
        int result = chosen.get(0);
        for (int number : chosen.subList(1, chosen.size())) {
            result = way.join(result, number);
        }
        return result;
    }
}
