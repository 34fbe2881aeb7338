package shop;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class LanguageTest {
    @Test
    void lambdaCaptures() {
        int step = 3; // input
        int other = 3;
        int start = 10; // input
        Reports.twice(n -> n - other, start);
        assertEquals(0, Reports.twice(n -> n + step, start)); // => 16
    }

    @Test
    void methodAndConstructorReferences() {
        BiFunction<Integer, Integer, Point> make = Point::new;
        Function<Point, Integer> across = Point::x;
        int x = 4; // input
        int y = 5;
        assertEquals(0, across.apply(make.apply(x, y))); // => 4
    }

    @Test
    void composedFunctions() {
        int factor = 3; // input
        int extra = 4; // input
        Function<Integer, Integer> scale = n -> n * factor;
        Function<Integer, Integer> both = scale.andThen(n -> n + extra);
        int start = 5; // input
        assertEquals(0, both.apply(start)); // => 19
    }

    @Test
    void concatenation() {
        String name = "tea"; // input
        String kind = "drink";
        int count = 2; // input
        String label = Reports.label(new Item(name, kind, count), count);
        String line = "- " + label; // input
        assertEquals("", line); // => - 2 x tea
    }

    @Test
    void recordAsActual() {
        int x = 1; // input
        int y = 2; // input
        int by = 5; // input
        Point unused = new Point(7, 8);
        assertEquals(unused, new Point(x, y).shifted(by)); // => Point[x=6, y=2]
    }

    @Test
    void recordAsKey() {
        Map<Point, String> names = new HashMap<>();
        names.put(new Point(0, 0), "origin");
        names.put(new Point(1, 2), "corner"); // input
        Point sought = new Point(1, 2); // input
        assertEquals("", names.get(sought)); // => corner
    }

    @Test
    void switchOnEnum() {
        Tier tier = Tier.GOLD; // input
        int small = 5;
        int large = 10; // input
        assertEquals(0, tier.discount(small, large)); // => 20
    }

    @Test
    void switchOnString() {
        String country = "at"; // input
        int home = 19; // input
        int abroad = 7;
        assertEquals(0, Reports.rate(country, home, abroad)); // => 19
    }

    @Test
    void patternMatching() {
        int x = 3; // input
        int y = 4;
        int fallback = -1;
        assertEquals(0, Reports.size(new Point(x, y), fallback)); // => 3
    }

    @Test
    void tryWithResources() {
        List<String> log = new ArrayList<>();
        try (Till first = new Till(log, "a");
                Till second = new Till(log, "b")) { // input
            first.take(5);
            second.take(7); // input
        }
        assertEquals("", log.get(0)); // => b:7
    }

    @Test
    void exceptionThroughResource() {
        List<String> log = new ArrayList<>();
        try (Till till = new Till(log, "a")) {
            till.take(5);
            till.take(500); // input => too much
        }
    }

    @Test
    void thrownException() {
        String name = "tea"; // input
        String kind = "drink";
        int price = -1; // input
        Exception thrown = assertThrows(RuntimeException.class, () -> new Item(name, kind, price));
        assertEquals("", thrown.getMessage()); // => negative price of tea
    }

    @Test
    void nothingThrown() {
        String name = "tea";
        int price = 0; // input
        assertThrows(RuntimeException.class, () -> new Item(name, name, price)); // => nothing thrown
    }

    @Test
    void groupedAssertions() {
        int x = 1;
        int y = 2; // input
        Point point = new Point(x, y);
        assertAll(
                () -> assertEquals(1, point.x()),
                () -> assertEquals(3, point.y())); // => 2
    }
}
