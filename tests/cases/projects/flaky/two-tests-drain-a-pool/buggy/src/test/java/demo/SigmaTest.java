package demo;

import static org.junit.Assert.*;

import org.junit.*;

public class SigmaTest {
    @Test
    public void adds() {
        assertEquals(2, 1 + 1);
    }

    @Test
    public void joins() {
        assertEquals("ab", "a".concat("b"));
    }
}
