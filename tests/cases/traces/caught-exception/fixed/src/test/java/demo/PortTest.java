package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PortTest {
    @Test
    public void fallsBack() {
        String text = "http";
        int fallback = 80;
        int retries = 3;
        assertEquals(80, Port.parse(text, fallback));
    }
}
