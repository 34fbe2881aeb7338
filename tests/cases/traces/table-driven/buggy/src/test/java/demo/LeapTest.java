package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LeapTest {
    @Test
    public void countsLeapDays() {
        int[][] rows = {
            {2023, 0},
            {2024, 1},
            {2000, 1},
            {1900, 0},
        };
        for (int[] row : rows) {
            int days = Leap.extraDays(row[0]);
            assertEquals("year " + row[0], row[1], days);
        }
    }
}
