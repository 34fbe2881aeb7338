package demo;

import static org.junit.Assert.assertEquals;

import junitparams.JUnitParamsRunner;
import junitparams.Parameters;
import org.junit.Test;
import org.junit.runner.RunWith;

@RunWith(JUnitParamsRunner.class)
public class CalcTest {
    @Test
    @Parameters({
        "2, 2, 4",
        "3, 4, 7"})
    public void adds(int a, int b, int sum) {
        assertEquals(sum, Calc.add(a, b));
    }
}
