package demo;

import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

public class QueueTest {
    @Test
    public void findsLast() {
        List<String> names = new ArrayList<>();
        names.add("Ada");
        names.add("Bo");
        int offset = 0;
        assertEquals("Bo", Line.fromEnd(names, offset));
    }
}
