package demo;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.*;

public class AlphaTest {
    @Test
    public void adds() {
        assertEquals(2, 1 + 1);
    }

    @Test
    public void joins() {
        assertEquals("ab", "a".concat("b"));
    }
}
