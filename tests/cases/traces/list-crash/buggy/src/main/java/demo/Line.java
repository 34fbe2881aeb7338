package demo;

import java.util.List;

public class Line {
    public static String fromEnd(List<String> names, int offset) {
        int index = names.size() - offset;
        return names.get(index);
    }
}
