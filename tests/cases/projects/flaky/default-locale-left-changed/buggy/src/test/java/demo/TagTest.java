package demo;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.*;

class TagTest {
    @Test
    void shouts() {
        assertEquals("FILE", Tag.shout("file"));
    }
}
