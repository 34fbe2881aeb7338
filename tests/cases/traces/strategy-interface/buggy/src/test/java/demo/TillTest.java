package demo;

import static org.junit.Assert.assertEquals;

import org.junit.BeforeClass;
import org.junit.Test;

public class TillTest {
    private static Till till;

    @BeforeClass
    public static void open() {
        till = new Till(new Till.Percent(10));
    }

    @Test
    public void appliesDiscount() {
        Till unused = new Till(new Till.Percent(50));
        float price = 100f;
        assertEquals(90.0, till.charge(price), 0.01);
    }
}
