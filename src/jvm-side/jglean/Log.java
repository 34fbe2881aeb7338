package jglean;

import java.util.Arrays;

/**
 * The events of all threads in one buffer. Writers hold {@link #LOCK}. An event counts only once it
 * is committed, because a stack overflow can cut a probe short at any call.
 */
final class Log implements Runnable {
    static final int NEW_THREAD = 1;
    static final int THREAD = 2;
    static final int ENTER = 3;
    static final int EXIT = 4;
    static final int CAUGHT = 5;
    static final int UNWOUND = 6;
    static final int DONE = 7;
    static final int INT = 8;
    static final int LONG = 9;
    static final int FLOAT = 10;
    static final int DOUBLE = 11;
    static final int REFERENCE = 12;
    static final int TYPE = 13;
    static final int OBJECT = 14;
    static final int MESSAGE = 15;
    static final int OPERAND = 16;
    static final int PRINTED = 17;
    static final int COLLECTED = 18;
    static final int GAP = 19;
    static final int GAP_END = 20;
    static final int RESUMED = 21;
    static final int LOCAL = 22;
    static final int OMITTED = 23;
    static final int FULL = 24;
    static final int STOPPED = 25;
    static final int SIGHTED = 26;
    static final int SIZE = 27;

    /** Marks where a test began or ended, by the number of its notice. No trace file holds one. */
    static final int MARK = 127;

    static final Object LOCK = new Object();

    private static final long FLUSH_MILLISECONDS = 50;

    /** So many characters of a text count as one step, so that one limit bounds the file too. */
    private static final int CHARACTERS_PER_STEP = 16;

    /** Whether {@link Abridger} leaves out long loops. The test then also runs on past the cap. */
    static boolean isAbridged;

    /** The group of our threads: the top one, so that tests that count threads do not see them. */
    static ThreadGroup group;

    private static Link link;
    private static byte[] buffer = new byte[1 << 16];
    private static int committed;
    private static int position;
    private static long maxSteps;
    private static long stepsLeft;
    private static boolean capped;
    private static boolean isOver;

    private final boolean repeats;

    private Log(boolean repeats) {
        this.repeats = repeats;
    }

    static void open(Link to, long steps) {
        link = to;
        maxSteps = steps;
        renew();
        group = Thread.currentThread().getThreadGroup().getParent();
        Thread flusher = new Thread(group, new Log(true), "jglean");
        flusher.setDaemon(true);
        flusher.start();
        Runtime.getRuntime().addShutdownHook(new Thread(group, new Log(false), "jglean exit"));
    }

    /** Sends even when there is nothing new, to notice that jglean has gone. */
    @Override
    public void run() {
        flush();
        while (repeats) {
            try {
                Thread.sleep(FLUSH_MILLISECONDS);
            } catch (InterruptedException byTheTest) {
                continue;
            }
            flush();
        }
    }

    static synchronized void flush() {
        byte[] events;
        boolean last;
        synchronized (LOCK) {
            last = isStopping();
            events = Arrays.copyOf(buffer, committed);
            committed = 0;
        }
        if (link.send(events, last) && !isOver) {
            isOver = true;
            Threads.log();
            flush();
        }
    }

    /** Whether jglean is about to end this JVM. */
    static boolean isStopping() {
        return isOver || capped && !isAbridged;
    }

    static long stepsLeft() {
        return stepsLeft;
    }

    /** Gives the next test a cap of its own. */
    static void renew() {
        stepsLeft = maxSteps;
        capped &= !isAbridged;
    }

    /** Counts steps, and says whether they are still within the cap. */
    static boolean admit(int steps) {
        if (!capped && (stepsLeft -= steps) < 0) {
            begin(FULL);
            commit();
            capped = true;
        }
        return !capped;
    }

    static void begin(int tag) {
        position = committed;
        unsigned(tag);
    }

    static void commit() {
        committed = position;
    }

    static void unsigned(long number) {
        if (buffer.length - position < 10) {
            buffer = Arrays.copyOf(buffer, buffer.length * 2);
        }
        long rest = number;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            buffer[position++] = (byte) (rest | 0x80);
        }
        buffer[position++] = (byte) rest;
    }

    static void signed(long number) {
        unsigned(number << 1 ^ number >> 63);
    }

    static void text(String text) {
        stepsLeft -= text.length() / CHARACTERS_PER_STEP;
        unsigned(text.length());
        for (int i = 0; i < text.length(); i++) {
            unsigned(text.charAt(i));
        }
    }
}
