package demo;

import static org.awaitility.Awaitility.await;
import static org.junit.Assert.assertEquals;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;

public class MeterTest {
    @Test
    public void polls() {
        AtomicInteger seen = new AtomicInteger();
        CompletableFuture.completedFuture(Meter.twice(5)).thenAccept(seen::set);
        await().atMost(Duration.ofSeconds(3))
            .untilAsserted(() -> assertEquals(10, seen.get()));
    }

    @Test
    public void joins() {
        CompletableFuture<Void> check = CompletableFuture.runAsync(() -> assertEquals(8, Meter.twice(4)));
        check.join();
    }
}
