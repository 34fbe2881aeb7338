package demo;

import static org.junit.Assert.*;

import org.junit.*;

public class RatesTest {
    @Test
    public void addsThePound() {
        Rates.set("GBP", 125);
        assertEquals(125, Rates.of("GBP"));
    }

    @Test
    public void overridesTheEuro() {
        Rates.set("EUR", 90);
        assertEquals(90, Rates.of("EUR"));
    }
}
