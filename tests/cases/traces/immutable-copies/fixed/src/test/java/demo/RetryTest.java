package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RetryTest {
    private static Retry defaults() {
        return new Retry("default", 1, 100);
    }

    @Test
    public void waitsForAllAttempts() {
        Retry retry = defaults()
                .withName("upload")
                .withAttempts(2)
                .withDelay(500)
                .withAttempts(6);
        assertEquals(3000L, retry.longestWait());
    }
}
