package bank;

import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.Test;

public class ThreadsTest {
    // Never shut down: the recording must end all the same.
    private final ExecutorService pool = Executors.newFixedThreadPool(2);

    @Test
    public void futureOfALambda() throws Exception {
        int total = 12; // input
        int people = 3; // input
        int other = 4;
        Future<Integer> wanted = pool.submit(() -> Account.share(total, people));
        pool.submit(() -> Account.share(total, other)).get();
        assertEquals(0, (int) wanted.get(60, TimeUnit.SECONDS)); // => 4
    }

    private static final class Echo implements Callable<Integer> {
        private final int value;

        Echo(int value) {
            this.value = value;
        }

        @Override
        public Integer call() {
            return value;
        }
    }

    @Test
    public void invokeAll() throws Exception {
        List<Callable<Integer>> tasks = new ArrayList<>();
        tasks.add(new Echo(1));
        tasks.add(new Echo(1)); // input
        assertEquals(0, (int) pool.invokeAll(tasks).get(1).get()); // => 1
    }

    @Test
    public void chainedFutures() {
        int total = 12; // input
        int people = 3; // input
        CompletableFuture<Integer> share =
                CompletableFuture.supplyAsync(() -> total, pool)
                        .thenApply(sum -> Account.share(sum, people));
        assertEquals(0, (int) share.join()); // => 4
    }

    @Test
    public void handedOverAQueue() throws Exception {
        BlockingQueue<String> queue = new ArrayBlockingQueue<>(4);
        String first = "one"; // input
        String second = "two";
        pool.execute(
                () -> {
                    queue.add(first);
                    queue.add(second);
                });
        assertEquals("", queue.take()); // => one
    }

    @Test
    public void failedTask() throws Exception {
        int total = 12;
        int people = 0; // input
        Future<Integer> share = pool.submit(() -> Account.share(total, people));
        share.get(); // => java.lang.ArithmeticException: / by zero
    }

    @Test
    public void tasksWithEqualCaptures() throws Exception {
        List<Integer> amounts = new ArrayList<>();
        amounts.add(2); // input
        amounts.add(2); // input
        List<Future<Integer>> squares = new ArrayList<>();
        for (int amount : amounts) {
            squares.add(pool.submit(() -> amount * amount));
        }
        assertEquals(0, squares.get(0).get() + squares.get(1).get()); // => 8
    }
}
