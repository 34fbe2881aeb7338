package demo;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import org.junit.Test;

public class SeatsTest {
    @Test
    public void refusesOverbooking() {
        Seats seats = new Seats(2);
        int floor = 3;
        try {
            seats.book(3);
            fail("should refuse");
        } catch (IllegalStateException expected) {
            assertEquals("full", expected.getMessage());
        }
    }
}
