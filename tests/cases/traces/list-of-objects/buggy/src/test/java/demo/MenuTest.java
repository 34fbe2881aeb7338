package demo;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import org.junit.Before;
import org.junit.Test;

public class MenuTest {
    private Menu menu;

    @Before
    public void fillMenu() {
        menu = new Menu();
        menu.add(new Menu.Dish("tea", 3));
        menu.add(new Menu.Dish("soup", 6));
        menu.add(new Menu.Dish("roast", 19));
    }

    @Test
    public void listsAffordableDishes() {
        int tip = 2;
        int budget = 6;
        assertEquals(Arrays.asList("tea", "soup"), menu.within(budget));
    }
}
