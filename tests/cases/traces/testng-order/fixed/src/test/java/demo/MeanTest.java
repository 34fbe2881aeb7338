package demo;

import org.junit.Test;
import org.testng.Assert;

public class MeanTest {
    @Test
    public void weighsReadings() {
        Mean.offset = 1;
        Mean.label = "celsius";
        int expected = 5;
        int mean = Mean.of(2,
                4,
                6);
        Assert.assertEquals(mean, expected, "mean of three");
    }
}
