package bank;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;

public class CollectionsTest {
    @Test
    public void equalElementsStayApart() {
        List<Integer> list = new ArrayList<>(8);
        list.add(1);
        list.add(1); // input
        list.add(1);
        list.remove(0);
        assertEquals(0, (int) Collections.unmodifiableList(new ArrayList<>(list)).get(0)); // => 1
    }

    @Test
    public void overwrittenElementIsGone() {
        List<String> list = new ArrayList<>();
        list.add("old");
        list.add("kept"); // input
        list.set(0, "new"); // input
        assertEquals(null, list); // => [new, kept]
    }

    @Test
    public void overwrittenPutIsGone() {
        Map<String, Integer> stock = new HashMap<>();
        stock.put("nut", 1);
        stock.put("bolt", 5); // input
        stock.put("nut", 2); // input
        int sum = 0; // input
        for (Map.Entry<String, Integer> entry : stock.entrySet()) {
            sum += entry.getValue();
        }
        assertEquals(0, sum); // => 7
    }

    @Test
    public void merged() {
        Map<String, Integer> counts = new TreeMap<>();
        counts.merge("a", 1, Integer::sum); // input
        counts.merge("b", 1, Integer::sum);
        counts.merge("a", 1, (old, more) -> old + more); // input
        assertEquals(0, (int) counts.get("a")); // input => 2
    }

    @Test
    public void listsInAMap() {
        Map<String, List<String>> groups = new HashMap<>();
        groups.computeIfAbsent("x", key -> new ArrayList<>()).add("one"); // input
        groups.computeIfAbsent("y", key -> new ArrayList<>()).add("two");
        groups.computeIfAbsent("x", key -> new ArrayList<>()).add("three"); // input
        assertEquals(null, groups.get("x")); // input => [one, three]
    }

    @Test
    public void missingKey() {
        Map<String, Integer> stock = new HashMap<>();
        stock.put("nut", 1);
        String key = "bolt"; // input
        int fallback = -1; // input
        assertEquals(0, (int) stock.getOrDefault(key, fallback)); // => -1
    }

    @Test
    public void setMembership() {
        Set<String> seen = new HashSet<>();
        seen.add("a");
        seen.add("b"); // input
        assertFalse(seen.contains("b")); // input => true
    }

    @Test
    public void stackAndQueue() {
        Deque<Integer> deque = new ArrayDeque<>();
        deque.push(1);
        deque.push(2); // input
        deque.push(3);
        deque.addLast(4); // input
        deque.pop();
        assertEquals(0, deque.peek() + deque.pollLast()); // => 6
    }

    @Test
    public void priorityComparesAll() {
        PriorityQueue<Integer> queue = new PriorityQueue<>();
        queue.add(5); // input
        queue.add(2); // input
        assertEquals(0, (int) queue.poll()); // => 2
    }

    @Test
    public void removedByPredicate() {
        List<Integer> list = new ArrayList<>();
        list.add(5); // input
        list.add(2); // input
        int limit = 3; // input
        list.removeIf(number -> number > limit);
        assertEquals(0, list.size()); // => 1
    }

    @Test
    public void sortedArray() {
        int[] numbers = new int[2]; // input
        numbers[0] = 9; // input
        numbers[1] = 4; // input
        int[] other = {1};
        Arrays.sort(other);
        Arrays.sort(numbers);
        assertEquals(0, numbers[0]); // => 4
    }

    @Test
    public void copiedArray() {
        int first = 1;
        int second = 2; // input
        int[] copy = Arrays.copyOf(new int[] {first, second}, 3).clone();
        int[] target = new int[1]; // input
        System.arraycopy(copy, 1, target, 0, 1);
        assertArrayEquals(new int[] {0}, target); // => [2]
    }

    @Test
    public void builderIsReset() {
        StringBuilder text = new StringBuilder(16);
        text.append("draft");
        text.setLength(0);
        text.append("total ") // input
                .append(7); // input
        text.indexOf("t");
        assertEquals("", text.toString()); // => total 7
    }

    @Test
    public void atomicCounter() {
        AtomicInteger counter = new AtomicInteger(1);
        counter.set(5); // input
        counter.addAndGet(2); // input
        assertEquals(0, counter.get()); // => 7
    }

    @Test
    public void replacedInPlace() {
        List<Integer> list = new ArrayList<>();
        list.add(2);
        list.add(3); // input
        int factor = 10; // input
        list.replaceAll(number -> number * factor);
        assertEquals(0, (int) list.get(1)); // => 30
    }
}
