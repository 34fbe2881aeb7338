package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class CartTest {
    @Test
    public void addsShipping() {
        Cart empty = new Cart();
        Cart cart = new Cart("Noor",
                4);
        cart.add("pen", 3, 5);
        cart.add("ink", 1, 6);
        empty.add("pad", 2, 9);
        assertEquals(25, cart.total());
    }
}
