package demo;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Test;

public class FoldTest {
    private final Map<Fold.Way, List<Integer>> numbers = new EnumMap<>(Fold.Way.class);

    @Before
    public void fill() {
        numbers.put(Fold.Way.SUM, Arrays.asList(1, 2));
        numbers.put(Fold.Way.PRODUCT, Arrays.asList(3, 4));
    }

    @Test
    public void multiplies() {
        Fold.Way way = Fold.Way.PRODUCT;
        assertEquals(12, Fold.apply(way, numbers));
    }
}
