package demo;

import static org.junit.Assert.assertEquals;

import java.util.LinkedList;
import java.util.List;
import org.junit.Test;

public class PairTest {
    @Test
    public void printsLatestPair() {
        StringBuilder key = new StringBuilder("old");
        key.setLength(0);
        key.append('x');
        List<Integer> values = new LinkedList<>();
        List<Integer> alias = values;
        values.add(5);
        alias.set(0, 6);
        values.add(9);
        assertEquals("x=6", Pair.print(key, values));
    }
}
