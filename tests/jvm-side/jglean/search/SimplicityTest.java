package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

class SimplicityTest {
    @Test
    void smallRoundAndPlainValuesCostLess() {
        List<Object> numbers = Arrays.asList(1, 2, 1000, 1234, Integer.MAX_VALUE, 123456789, null);
        List<Object> texts = Arrays.asList("a", "z", "", "\u00e9");
        for (List<Object> values : Arrays.asList(numbers, texts)) {
            for (int i = 1; i < values.size(); i++) {
                assertTrue(
                        Simplicity.cost(values.get(i - 1)) < Simplicity.cost(values.get(i)),
                        "at " + values.get(i));
            }
        }
    }

    @Test
    void aSimplerValueHasTheSameTypeAndCostsLessSoThatShrinkingEnds() {
        for (Object value : Arrays.asList(-1234L, 3.14159f, (byte) 77, '\n', "Hello, \u20ac")) {
            assertFalse(Simplicity.simpler(value).isEmpty());
            for (Object simpler : Simplicity.simpler(value)) {
                assertEquals(value.getClass(), simpler.getClass());
                assertTrue(Simplicity.cost(simpler) < Simplicity.cost(value));
            }
        }
        assertEquals(Collections.emptyList(), Simplicity.simpler(1));
    }

    @Test
    void aNumberIsRoundedAndATextLosesParts() {
        assertTrue(Simplicity.simpler(4321).contains(4000));
        assertTrue(Simplicity.simpler("xy=z").containsAll(Arrays.asList("xy", "=z", "xyz")));
    }
}
