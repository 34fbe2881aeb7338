package demo;

import static org.junit.Assert.assertEquals;

import java.math.BigDecimal;
import org.junit.Test;

public class PriceTest {
    @Test
    public void addsTax() {
        BigDecimal net = new BigDecimal("10.00");
        BigDecimal ignored = net.add(new BigDecimal("5"));
        BigDecimal rate = BigDecimal.valueOf(0.25);
        assertEquals("12.50", Price.gross(net, rate).toString());
    }
}
