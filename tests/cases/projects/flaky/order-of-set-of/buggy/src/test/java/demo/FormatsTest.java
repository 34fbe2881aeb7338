package demo;

import static org.junit.Assert.*;

import org.junit.*;

public class FormatsTest {
    @Test
    public void listsBoth() {
        assertEquals("gif,png", Formats.all());
    }
}
