package jglean;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;

class NumbersTest {
    @Test
    void equalObjectsAreToldApart() {
        Numbers numbers = new Numbers();
        List<String> known = new ArrayList<>();
        numbers.put(known, 7);
        known.add("a change of its hash code");
        assertEquals(7, numbers.get(known));
        assertEquals(0, numbers.get(new ArrayList<>(known)));
    }

    @Test
    void noNumberIsLostWhenTheTableGrows() {
        Numbers numbers = new Numbers();
        Object[] objects = new Object[20_000];
        for (int i = 0; i < objects.length; i++) {
            objects[i] = new Object();
            numbers.put(objects[i], i + 1);
        }
        for (int i = 0; i < objects.length; i++) {
            assertEquals(i + 1, numbers.get(objects[i]));
        }
    }
}
