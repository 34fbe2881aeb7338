package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class LuckCheck {
    @Test
    void hasATicket() {
        assertTrue(Luck.ticket() >= 0);
    }

    @Test
    void theFirstWins() {
        assertEquals("Ann", Luck.winner("Ann", "Bob"));
    }

    @Test
    void countsAVisit() throws InterruptedException {
        assertEquals(1, new Luck().visitsAfterOne());
    }
}
