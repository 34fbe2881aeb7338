package demo;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;

public class Luck {
    private int visits;

    public static int ticket() {
        int seeded = new Random(7).nextInt(10);
        long now = System.currentTimeMillis();
        return now % 2 == 0 ? seeded : -1;
    }

    public static String winner(String... names) {
        Set<Entry> entries = new HashSet<>();
        for (String name : names) {
            entries.add(new Entry(name));
        }
        return entries.iterator().next().name;
    }

    public int visitsAfterOne() throws InterruptedException {
        Thread visitor = new Thread(this::visit);
        visitor.start();
        Thread.sleep(ProcessHandle.current().pid() % 2 * 400);
        int seen = visits;
        visitor.join();
        return seen;
    }

    private void visit() {
        java.util.concurrent.locks.LockSupport.parkNanos(100_000_000);
        visits++;
    }

    private static class Entry {
        final String name;

        Entry(String name) {
            this.name = name;
        }
    }
}
