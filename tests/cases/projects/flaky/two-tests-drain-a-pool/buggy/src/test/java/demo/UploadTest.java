package demo;

import static org.junit.Assert.*;

import org.junit.*;

public class UploadTest {
    @Test
    public void getsASlot() {
        assertTrue(Pool.take());
    }
}
