package demo;

import static org.junit.Assert.*;

import org.junit.Test;

public class MeterTest {
    @Test
    public void tenMiles() {
        assertEquals(30, new Meter().charge(10));
    }
}
