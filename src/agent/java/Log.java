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

    /** Where a notice stands among the events. It never reaches a trace file. */
    static final int MARK = 127;

    static final Object LOCK = new Object();

    private static final long FLUSH_MILLISECONDS = 50;
    private static final long MAX_BYTES = 1L << 28;

    private static Link link;
    private static byte[] buffer = new byte[1 << 16];
    private static int committed;
    private static int position;
    private static long bytesSent;
    private static long maxSteps;
    private static long stepsLeft;
    private static boolean capped;

    private final boolean repeats;

    private Log(boolean repeats) {
        this.repeats = repeats;
    }

    static void open(Link to, long steps) {
        link = to;
        maxSteps = steps;
        renew();
        // In the top group, where tests that count their threads do not look.
        ThreadGroup group = Thread.currentThread().getThreadGroup().getParent();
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
            last = capped;
            events = Arrays.copyOf(buffer, committed);
            bytesSent += committed;
            committed = 0;
        }
        link.send(events, last);
    }

    /** Gives the next test a cap of its own. */
    static void renew() {
        stepsLeft = maxSteps;
        bytesSent = 0;
    }

    /** Counts one step, and says whether it is still within the cap. */
    static boolean admit() {
        capped |= stepsLeft-- <= 0 || bytesSent + committed > MAX_BYTES;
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
        unsigned(text.length());
        for (int i = 0; i < text.length(); i++) {
            unsigned(text.charAt(i));
        }
    }
}
