package demo;

import java.util.List;

public class Sum {
    public static int atLeast(List<Integer> numbers, int least) {
        return numbers.stream()
                .filter(number -> number > least)
                .mapToInt(Integer::intValue)
                .sum();
    }
}
