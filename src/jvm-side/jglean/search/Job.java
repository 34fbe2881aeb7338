package jglean.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What jglean asks of this JVM, as rows of fields. mod.rs and subject.rs write them. */
final class Job {
    private final Map<String, List<String[]>> rows = new HashMap<>();

    Job(String text) {
        for (String line : text.split("\n")) {
            String[] fields = line.split("\t", -1);
            rows.computeIfAbsent(fields[0], key -> new ArrayList<>())
                    .add(Arrays.copyOfRange(fields, 1, fields.length));
        }
    }

    List<String[]> rows(String key) {
        return rows.getOrDefault(key, Collections.emptyList());
    }

    List<String> all(String key) {
        List<String> firsts = new ArrayList<>();
        for (String[] row : rows(key)) {
            firsts.add(row[0]);
        }
        return firsts;
    }

    String text(String key) {
        return rows(key).get(0)[0];
    }

    long number(String key) {
        return Long.parseLong(text(key));
    }

    boolean is(String key) {
        return Boolean.parseBoolean(text(key));
    }

    /** The Java release whose language and library the tests may use. */
    int level() {
        return (int) number("level");
    }

    String packageName() {
        String name = text("class");
        return name.substring(0, Math.max(0, name.lastIndexOf('.')));
    }

    /** The full name of a class in the package of the one under test. */
    String qualified(String name) {
        return packageName().isEmpty() ? name : packageName() + "." + name;
    }

    /** The numbers of the calls that hung an earlier JVM, which went the same way up to there. */
    Set<Integer> hung() {
        Set<Integer> numbers = new HashSet<>();
        for (String number : all("hung")) {
            numbers.add(Integer.valueOf(number));
        }
        return numbers;
    }
}
