package demo;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public class Index {
    private final Map<String, List<Integer>> pages = new LinkedHashMap<>();

    public void note(String word, int page) {
        List<Integer> known = pages.get(word);
        if (known == null) {
            known = new ArrayList<>();
            pages.put(word, known);
        }
        known.add(page);
    }

    public int repeats(int atLeast) {
        int count = 0;
        for (Map.Entry<String, List<Integer>> entry : pages.entrySet()) {
            if (entry.getValue().size() > atLeast) count++;
        }
        return count;
    }
}
