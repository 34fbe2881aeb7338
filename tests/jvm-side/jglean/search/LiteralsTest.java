package jglean.search;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

class LiteralsTest {
    private static List<Object> draws(String job, long seed, Class<?> type) {
        Literals literals = new Literals(new Job(job), new Random(seed));
        List<Object> drawn = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            drawn.add(literals.draw(type));
        }
        return drawn;
    }

    @Test
    void aSeedFixesTheDraws() {
        assertEquals(draws("", 1, String.class), draws("", 1, String.class));
        assertNotEquals(draws("", 1, String.class), draws("", 2, String.class));
    }

    @Test
    void theValuesOfTheJobAreDrawnWhateverTheyHold() {
        String odd = "\t\n\ud800";
        String job = "value\tString\t" + Literals.encode(odd) + "\nvalue\tint\t7011";
        assertTrue(draws(job, 0, String.class).contains(odd));
        assertTrue(draws(job, 0, short.class).contains((short) 7011));
    }

    @Test
    void drawingAndNudgingKeepTheType() {
        Literals literals = new Literals(new Job(""), new Random(0));
        for (Object example : Arrays.asList(true, 'a', (byte) 1, (short) 1, 1, 1L, 1f, 1.0, "")) {
            for (Object drawn : draws("", 0, JavaType.unbox(example.getClass()))) {
                assertEquals(example.getClass(), drawn.getClass());
                assertEquals(example.getClass(), literals.nudge(drawn).getClass());
            }
        }
    }

    @Test
    void nudgingLetsNoTextGrowWithoutEnd() {
        Literals literals = new Literals(new Job(""), new Random(0));
        String text = "";
        for (int i = 0; i < 5000; i++) {
            text = (String) literals.nudge(text);
            assertTrue(text.length() <= 200, text);
        }
    }

    @Test
    void onlyPrimitiveNumbersAndCharactersAreNumeric() {
        assertEquals(97, Literals.numeric('a'));
        assertNull(Literals.numeric(BigDecimal.ONE));
        assertNull(Literals.numeric(true));
    }
}
