package demo;

import static org.junit.Assert.assertEquals;

import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;

@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class BasketTest {
    private static final Basket BASKET = new Basket();

    @Test
    public void step1() {
        assertEquals(7, BASKET.add(7));
    }

    @Test
    public void step2() {
        assertEquals(12, BASKET.add(5));
    }

    @Test
    public void step3() {
        Runtime.getRuntime().halt(1);
    }
}
