package jglean;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

class PrinterTest {
    private static final class Broken {
        @Override
        public String toString() {
            throw new IllegalStateException();
        }
    }

    @Test
    void whatTheJdkAlonePrintsIsHarmless() {
        assertEquals("[[1, 2], [3]]", Printer.printIfHarmless(new int[][] {{1, 2}, {3}}));
        assertEquals(
                "{a=[1]}",
                Printer.printIfHarmless(Collections.singletonMap("a", Arrays.asList(1))));
        assertEquals("2020-01-02", Printer.printIfHarmless(LocalDate.of(2020, 1, 2)));
    }

    @Test
    void projectCodeIsNotRunToPrintAValue() {
        List<String> calls = new ArrayList<>();
        Object own =
                new Object() {
                    @Override
                    public String toString() {
                        calls.add("toString");
                        return "own";
                    }
                };
        assertNull(Printer.printIfHarmless(Optional.of(Arrays.asList(own))));
        assertEquals(Collections.emptyList(), calls);
    }

    @Test
    void aListThatHoldsItselfIsNotPrinted() {
        List<Object> list = new ArrayList<>();
        list.add(list);
        assertNull(Printer.printIfHarmless(list));
    }

    @Test
    void aValueWithoutATextOfItsOwnGivesNull() {
        Object[] values = {null, new Object(), new Broken(), RoundingMode.UP};
        assertArrayEquals(new String[] {null, null, null, "UP"}, Printer.printAll(values));
    }

    @Test
    void longTextsAreCutAroundTheirDifference() {
        String shared = String.join("", Collections.nCopies(200_000, "a"));
        String kept = "\u2026" + shared.substring(0, 1000);
        assertArrayEquals(
                new String[] {kept + "x", kept + "y"},
                Printer.printAll(new Object[] {shared + "x", shared + "y"}));
    }

    @Test
    void shortenedTextsThatStartAlikeStillDiffer() {
        assertEquals("abc", Printer.shorten("abc", 3));
        assertTrue(Printer.shorten("abcd", 3).startsWith("abc\u2026"));
        assertNotEquals(Printer.shorten("abcd", 3), Printer.shorten("abce", 3));
    }
}
