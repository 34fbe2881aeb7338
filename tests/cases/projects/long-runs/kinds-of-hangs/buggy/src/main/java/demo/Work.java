package demo;

import java.util.concurrent.CountDownLatch;

public class Work {
    private static final CountDownLatch BOTH_HOLD_ONE = new CountDownLatch(2);
    private static volatile boolean ready;

    public static void lock(Object first, Object second) {
        synchronized (first) {
            BOTH_HOLD_ONE.countDown();
            while (BOTH_HOLD_ONE.getCount() > 0) {
                Thread.yield();
            }
            synchronized (second) {
                ready = true;
            }
        }
    }

    public static void poll(int pause) throws InterruptedException {
        while (!ready) {
            Thread.sleep(pause);
        }
    }

    public static int words(String text) {
        int words = 0;
        int at = text.indexOf(' ');
        while (at >= 0) {
            words++;
            at = text.indexOf(' ', at);
        }
        return words;
    }
}
