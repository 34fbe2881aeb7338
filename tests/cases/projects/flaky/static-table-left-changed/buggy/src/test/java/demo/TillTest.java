package demo;

import static org.junit.Assert.*;

import org.junit.*;

public class TillTest {
    @Test
    public void convertsEuros() {
        assertEquals(330, 3 * Rates.of("EUR"));
    }
}
