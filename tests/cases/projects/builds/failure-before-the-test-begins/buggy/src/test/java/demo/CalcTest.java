package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class CalcTest {
    @Test
    void needsAResolver(Calc calc) {
        assertEquals(7, Calc.add(3, 4));
    }

    @Test
    void fillsTheTable() {
        assertEquals(1, Calc.Table.CELLS.length);
    }

    @RepeatedTest(2)
    void failsAlike() {
        assertEquals(7, Calc.add(3, 4));
    }
}
