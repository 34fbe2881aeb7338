package demo;

import static org.junit.Assert.*;

import org.junit.Test;

public class FareTest {
    @Test
    public void tenMiles() {
        assertEquals(32, Fare.of(10));
    }
}
