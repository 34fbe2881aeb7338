package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RingTest {
    @Test
    public void dropsOldest() {
        Ring ring = new Ring(2);
        ring.put('a');
        ring.put('b');
        ring.put('c');
        Character oldest = ring.oldest();
        assertEquals(Character.valueOf('b'), oldest);
    }
}
