package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class TaxTest {
    @Test
    public void usesLatestValues() {
        int net = 999;
        int percent = 10;
        net = 200;
        percent += 2;
        int tax = Tax.on(net, percent);
        net = 5;
        assertEquals(24, tax);
    }
}
