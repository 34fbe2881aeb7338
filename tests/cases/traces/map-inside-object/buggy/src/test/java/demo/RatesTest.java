package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RatesTest {
    private final Rates rates = new Rates();

    @Test
    public void convertsEuros() {
        rates.define("usd", 2);
        rates.define("eur", 3);
        rates.define("gbp", 4);
        int amount = 10;
        long converted = rates.convert("EUR", amount);
        assertEquals(30L, converted);
    }
}
