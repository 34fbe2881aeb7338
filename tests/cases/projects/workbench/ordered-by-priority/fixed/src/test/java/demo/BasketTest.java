package demo;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class BasketTest {
    private final Basket basket = new Basket();

    @Test(priority = 1)
    public void takesOne() {
        assertEquals(basket.add(7), 7);
    }

    @Test(priority = 2)
    public void addsUp() {
        assertEquals(basket.add(5), 12);
    }
}
