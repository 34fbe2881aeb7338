package demo;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

public class Words {
    public static String nearest(List<String> words, final int length) {
        List<String> sorted = new ArrayList<>(words);
        Collections.sort(sorted, new Comparator<String>() {
            @Override
            public int compare(String left, String right) {
                return Math.abs(left.length() - length) - Math.abs(right.length() - length);
            }
        });
        return sorted.get(0);
    }
}
