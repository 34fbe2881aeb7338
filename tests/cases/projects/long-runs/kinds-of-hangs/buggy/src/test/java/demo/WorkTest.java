package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class WorkTest {
    @Test
    public void deadlocks() throws Exception {
        Object left = new Object();
        Object right = new Object();
        new Thread(() -> Work.lock(right, left), "other").start();
        Work.lock(left, right);
    }

    @Test
    public void polls() throws Exception {
        Work.poll(20);
    }

    @Test
    public void standsStill() throws Exception {
        assertEquals(2, Work.words("a b"));
    }

    @Test
    public void loopsItself() throws Exception {
        int rest = 9;
        while (rest != 0) {
            rest -= 2;
        }
    }
}
