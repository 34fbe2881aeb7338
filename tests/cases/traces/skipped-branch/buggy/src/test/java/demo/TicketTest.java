package demo;

import static org.hamcrest.CoreMatchers.is;
import static org.hamcrest.MatcherAssert.assertThat;

import org.junit.Test;

public class TicketTest {
    @Test
    public void chargesFullPrice() {
        boolean member = false;
        int seat = 14;
        int base = 90;
        assertThat("full price", Ticket.price(base, member, seat), is(92));
    }
}
