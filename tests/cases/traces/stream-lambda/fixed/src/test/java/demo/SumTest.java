package demo;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;

public class SumTest {
    @Test
    public void sumsLargeNumbers() {
        List<Integer> numbers = Arrays.asList(3, 5, 12);
        List<Integer> other = Arrays.asList(1, 2);
        int least = 5;
        assertEquals(17, Sum.atLeast(numbers, least));
    }
}
