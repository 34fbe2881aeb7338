package demo;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;

public class InvoiceTest {
    @Test
    public void totalsLines() {
        List<Integer> amounts = Arrays.asList(20, 30, 50);
        int percent = 10;
        int postage = 7;
        assertEquals(117, Invoice.total(amounts, percent, postage));
    }
}
