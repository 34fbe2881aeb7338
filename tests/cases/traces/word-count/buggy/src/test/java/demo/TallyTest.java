package demo;

import static org.junit.Assert.assertEquals;

import java.util.Map;
import org.junit.Test;

public class TallyTest {
    @Test
    public void countsRepeats() {
        Tally tally = new Tally();
        tally.add("red");
        tally.add("blue");
        tally.add("red");
        Map<String, Integer> counts = tally.counts();
        assertEquals(Integer.valueOf(2), counts.get("red"));
    }
}
