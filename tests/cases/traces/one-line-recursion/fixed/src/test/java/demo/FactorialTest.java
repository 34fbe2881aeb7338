package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class FactorialTest {
    @Test
    public void multipliesDown() {
        int n = 4;
        int unused = 4;
        long result = Factorial.of(n);
        assertEquals(24, result);
    }
}
