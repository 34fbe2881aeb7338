package demo;

import java.util.Map;

public class Stock {
    private final Map<String, Integer> shelf;

    public Stock(Map<String, Integer> shelf) {
        this.shelf = shelf;
    }

    public void reserve(String part, int count) {
        int left = shelf.getOrDefault(part, 0);
        shelf.put(part, left - count);
    }

    public int left(String part) {
        return shelf.get(part);
    }
}
