package demo;

import java.util.Map;
import java.util.TreeMap;

public class Rates {
    private final Map<String, Integer> byCode = new TreeMap<>();

    public void define(String code, int rate) {
        byCode.put(code.toUpperCase(), rate);
    }

    public long convert(String code, int amount) {
        if (!byCode.containsKey(code)) {
            throw new IllegalArgumentException("unknown currency " + code);
        }
        Integer rate = byCode.get(code);
        return (long) amount * rate;
    }
}
