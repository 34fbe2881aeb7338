package demo;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assert.fail;

import org.junit.Test;

public class LockTest {
    @Test
    public void opensAfterWrongCode() {
        Lock lock = new Lock('k');
        try {
            lock.open('x');
            fail();
        } catch (IllegalArgumentException expected) {
        }
        assertTrue(lock.isShut());
        assertEquals('k', lock.code());
        lock.open('K');
        assertEquals(true, lock.isOpen());
    }
}
