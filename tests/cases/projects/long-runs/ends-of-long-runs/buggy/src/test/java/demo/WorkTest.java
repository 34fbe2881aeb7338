package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class WorkTest {
    @Test
    public void failsInALateTurn() throws Exception {
        for (int i = 0; i < 100_000; i++) {
            assertEquals((long) i * i, Work.square(i));
        }
    }

    @Test
    public void loopsItself() throws Exception {
        long sum = 5;
        for (int i = 0; i < 200_000; i++) {
            sum += 2;
        }
        assertEquals(1, sum);
    }

    @Test
    public void recursesFirst() throws Exception {
        Work.fibonacci(30);
        assertEquals(8, Work.square(3));
    }

    @Test
    public void streamsFirst() throws Exception {
        Work.evens(1_000_000);
        assertEquals(15, Work.square(4));
    }

    @Test
    public void crashesInTheLastTurn() throws Exception {
        Work.fill(300_000);
    }

    @Test
    public void catchesTheEnd() throws Exception {
        assertEquals(400_000, Work.fillOrGiveUp(400_000));
    }

    @Test
    public void breaksOutOfTwoLoops() throws Exception {
        assertEquals(0, Work.grid(2000), 0);
    }
}
