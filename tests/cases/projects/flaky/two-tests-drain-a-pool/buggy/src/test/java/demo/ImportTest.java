package demo;

import static org.junit.Assert.*;

import org.junit.*;

public class ImportTest {
    @Test
    public void takesASlot() {
        assertTrue(Pool.take());
    }
}
