package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class WorkTest {
    @Test
    public void dropsAnOperand() throws Exception {
        Work work = new Work();
        java.lang.ref.Reference<Work> weak = new java.lang.ref.WeakReference<>(work);
        org.junit.Assert.assertNotNull(work);
        work = null;
        System.gc();
        assertEquals(null, weak.get());
    }

    @Test
    public void overflows() throws Exception {
        assertEquals(2, Work.depth(3));
    }

    @Test
    public void fitsTheStackOnlyWithoutProbes() {
        try {
            assertEquals(8000, Work.depth(16000));
        } catch (StackOverflowError caught) {
            throw new IllegalStateException("too deep");
        }
    }
}
