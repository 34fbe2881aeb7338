package bank;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class RowsTest {
    @Parameterized.Parameter(0)
    public int total;

    @Parameterized.Parameter(1)
    public int expected;

    @Parameterized.Parameters
    public static List<Object[]> rows() {
        return Arrays.asList(
                new Object[] {100, 100},
                new Object[] {250, 300}); // input
    }

    @Test
    public void injectedRow() {
        assertEquals(expected, Account.rounded(total)); // => 200
    }
}
