package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

import java.util.Locale;
import java.util.TimeZone;

class EarlyTest {
    @Test
    void discounts() {
        Shop.get().addDiscount(5);
        assertEquals(95, Shop.get().price(100));
    }

    @Test
    void greets() {
        Shop.logIn("Ann");
        assertEquals("Hello, Ann", Shop.greeting());
    }

    @Test
    void paysInPounds() {
        System.setProperty("shop.currency", "GBP");
        System.setProperty("shop.colour", "red");
        assertEquals("GBP", Shop.currency());
    }

    @Test
    void opensInKathmandu() {
        Locale old = Locale.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
        Locale.setDefault(Locale.GERMANY);
        assertEquals("05:30", Shop.opening());
        Locale.setDefault(old);
    }

    @Test
    void opens() {
        Shop.open("Rome");
    }
}
