package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class SearchTest {
    @Test
    public void findsFirstMatch() {
        String[] words = "a b c b".split(" ");
        String wanted = "b";
        assertEquals(1, Search.indexOf(words, wanted));
    }
}
