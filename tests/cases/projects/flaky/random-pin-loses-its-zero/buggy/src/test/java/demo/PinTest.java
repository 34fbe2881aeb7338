package demo;

import static org.junit.Assert.*;

import org.junit.*;

public class PinTest {
    @Test
    public void hasFourDigits() {
        assertEquals(4, Pin.next().length());
    }
}
