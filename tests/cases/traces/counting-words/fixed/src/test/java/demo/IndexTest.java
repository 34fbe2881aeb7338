package demo;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class IndexTest {
    @Test
    public void findsRepeatedWord() {
        Index index = new Index();
        assertFalse(index.repeats(1) > 0);
        index.note("sun", 4);
        index.note("moon", 9);
        index.note("sun", 11);
        int atLeast = 2;
        assertTrue(index.repeats(atLeast) == 1);
    }
}
