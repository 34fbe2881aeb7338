package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LateTest {
    @Test
    void chargesInFull() {
        assertEquals(100, Shop.get().price(100));
    }

    @Test
    void greetsStrangers() {
        assertEquals("Hello", Shop.greeting());
    }

    @Test
    void paysInEuros() {
        assertEquals("EUR", Shop.currency());
    }

    @Test
    void opensAtMidnight() {
        assertEquals("00:00", Shop.opening());
    }

    @Test
    void welcomes() {
        assertEquals("Welcome to Rome", Shop.banner());
    }
}
