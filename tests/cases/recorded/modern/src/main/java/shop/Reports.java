package shop;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public final class Reports {
    public static int twice(IntUnaryOperator step, int start) {
        return step.applyAsInt(step.applyAsInt(start));
    }

    public static int total(List<Item> items, String kind) {
        return items.stream().filter(item -> item.kind().equals(kind)).mapToInt(Item::price).sum();
    }

    public static List<String> names(List<Item> items) {
        return items.stream().map(Item::name).map(String::toUpperCase).toList();
    }

    public static Optional<Item> firstOver(List<Item> items, int price) {
        return items.stream().filter(item -> item.price() > price).findFirst();
    }

    public static String dearest(List<Item> items) {
        return items.stream().max(Comparator.comparingInt(Item::price)).map(Item::name).orElseThrow();
    }

    public static List<String> cheapest(List<Item> items, int count) {
        return items.stream()
                .sorted(Comparator.comparing(Item::price))
                .limit(count)
                .map(Item::name)
                .collect(Collectors.toList());
    }

    public static Map<String, Integer> totals(List<Item> items) {
        return items.stream()
                .collect(Collectors.groupingBy(Item::kind, Collectors.summingInt(Item::price)));
    }

    public static Map<String, List<Item>> byKind(List<Item> items) {
        return items.stream().collect(Collectors.groupingBy(Item::kind));
    }

    public static Map<String, Integer> prices(List<Item> items) {
        return items.stream().collect(Collectors.toMap(Item::name, Item::price));
    }

    public static String joined(List<String> words, String separator) {
        return words.stream().map(String::trim).collect(Collectors.joining(separator));
    }

    public static int squares(int count, int offset) {
        return IntStream.rangeClosed(1, count).map(n -> n * n + offset).reduce(0, Integer::sum);
    }

    public static int flatSum(List<List<Integer>> rows) {
        return rows.stream().flatMap(List::stream).reduce(0, (sum, cell) -> sum + cell);
    }

    public static int parallelTotal(List<Item> items) {
        return items.parallelStream().mapToInt(Item::price).sum();
    }

    public static String label(Item item, int count) {
        return count + " x " + item.name();
    }

    public static int size(Object thing, int fallback) {
        return thing instanceof Point point ? point.x() : fallback;
    }

    public static int rate(String country, int home, int abroad) {
        return switch (country) {
            case "de", "at" -> home;
            default -> abroad;
        };
    }
}
