package demo;

import java.util.HashMap;
import java.util.Map;

public class Directory {
    private final Map<String, String> cities = new HashMap<>();

    public void add(String name, String city) {
        cities.put(name.toLowerCase(), city);
    }

    public int cityLength(String name) {
        return measure(cities.get(name.toLowerCase()));
    }

    private static int measure(String city) {
        return city.trim().length();
    }
}
