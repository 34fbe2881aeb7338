package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class SizeTest {
    private static final Object[][] CASES = {
        {10, "small"},
        {50, "medium"},
        {100, "large"},
        {500, "large"},
    };

    @Test
    public void namesSizes() {
        for (int i = 0; i < CASES.length; i++) {
            int grams = (Integer) CASES[i][0];
            String expected = (String) CASES[i][1];
            assertEquals("row " + i, expected, Size.of(grams));
        }
    }
}
