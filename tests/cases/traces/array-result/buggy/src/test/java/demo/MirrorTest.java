package demo;

import static org.junit.Assert.assertArrayEquals;

import org.junit.Test;

public class MirrorTest {
    @Test
    public void reverses() {
        int[] values = new int[3];
        values[0] = 7;
        values[1] = 8;
        values[2] = -9;
        int[] other = new int[3];
        other[0] = 7;
        assertArrayEquals(new int[] {-9, 8, 7}, Mirror.reverse(values));
    }
}
