package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class WordsTest {
    @Test
    public void oneWord() {
        assertEquals(5, Words.end("hello"));
    }
}
