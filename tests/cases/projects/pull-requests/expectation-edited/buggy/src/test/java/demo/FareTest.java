package demo;

import static org.junit.Assert.*;

import org.junit.Test;

public class FareTest {
    @Test
    public void tenMiles() {
        assertEquals(23, Fare.of(10));
    }
}
