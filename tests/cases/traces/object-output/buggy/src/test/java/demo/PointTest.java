package demo;

import org.junit.Assert;
import org.junit.Test;

public class PointTest {
    private static final Point ORIGIN = new Point(1, 2);
    private int step = 3;
    private int height = 3;

    @Test
    public void movesDiagonally() {
        Point expected = new Point(4, 5);
        Assert.assertNotNull(ORIGIN);
        Assert.assertEquals(expected, ORIGIN.shift(step));
    }
}
