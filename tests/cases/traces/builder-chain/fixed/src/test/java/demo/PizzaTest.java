package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PizzaTest {
    @Test
    public void pricesToppings() {
        Pizza.Builder spare = Pizza.builder().slices(4);
        Pizza pizza = Pizza.builder()
                .label("Friday special")
                .slices(8)
                .topping(150)
                .topping(250)
                .build();
        assertEquals(1200, pizza.price());
    }
}
