package demo;

import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.Test;

public class WordsTest {
    @Test
    public void findsNearestLength() {
        List<String> words = new ArrayList<>();
        words.add("fig");
        words.add("pear");
        words.add("banana");
        Set<String> seen = new HashSet<>();
        seen.add("kiwi");
        final int length = 6;
        assertEquals("banana", Words.nearest(words, length));
    }
}
