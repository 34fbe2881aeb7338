package jglean;

import java.util.Arrays;
import java.util.Collection;

/** What instrumented code calls. No probe changes what the program computes. */
public final class Probes {
    private static final ThreadLocal<Strand> STRANDS = new ThreadLocal<>();

    private static Strand latest;
    private static int strands;
    private static Throwable lastThrown;

    /** What is known of one thread. */
    private static final class Strand {
        final Thread thread = Thread.currentThread();
        int id = -1;
        /** Set while a probe runs code that may itself hold probes. */
        boolean paused;
        /** The operands of the latest assertion that have yet to be printed, by position. */
        final Object[] unprinted = new Object[4];

        /** What the latest collector of soft assertions holds, and how much of that is logged. */
        Collection<?> failures;

        int failuresLogged;
    }

    private Probes() {}

    public static void enter(int method) {
        event(Log.ENTER, method);
    }

    public static void exit(int method) {
        event(Log.EXIT, method);
    }

    public static void done() {
        synchronized (Log.LOCK) {
            if (admit()) {
                Log.begin(Log.DONE);
                Log.commit();
            }
        }
    }

    public static void value(int value) {
        event(Log.INT, (value << 1 ^ value >> 31) & 0xFFFFFFFFL);
    }

    public static void value(long value) {
        event(Log.LONG, value << 1 ^ value >> 63);
    }

    public static void value(float value) {
        event(Log.FLOAT, Float.floatToRawIntBits(value) & 0xFFFFFFFFL);
    }

    public static void value(double value) {
        event(Log.DOUBLE, Double.doubleToRawLongBits(value));
    }

    public static void value(Object value) {
        synchronized (Log.LOCK) {
            if (admit()) {
                int id = identify(value);
                Log.begin(Log.REFERENCE);
                Log.unsigned(id);
                Log.commit();
            }
        }
    }

    public static void caught(Throwable thrown, int method, int handler) {
        thrown(Log.CAUGHT, thrown, method, handler);
    }

    public static void unwound(Throwable thrown, int method) {
        thrown(Log.UNWOUND, thrown, method, 0);
    }

    /** Announces an assertion, whose operands follow. */
    public static void asserting() {
        Strand strand = strand();
        if (!strand.paused) {
            Arrays.fill(strand.unprinted, null);
        }
    }

    /**
     * Prints an operand of the assertion that comes next. If that takes long, or a {@code toString}
     * of the project's, which could change what the test does, it waits for {@link #settle}.
     */
    public static void operand(Object value, int position) {
        Strand strand = strand();
        if (strand.paused || value == null || Printer.isInCatalog(value)) {
            return;
        }
        String text;
        strand.paused = true;
        try {
            text = Printer.printIfHarmless(value);
        } finally {
            strand.paused = false;
        }
        strand.unprinted[position] = text == null ? value : null;
        logOperand(Log.OPERAND, position, text);
    }

    /** Shows the receiver of the call that comes next: a fluent assertion, or a collector. */
    public static void receiver(Object receiver) {
        Strand strand = strand();
        if (strand.paused) {
            return;
        }
        Collection<?> failures = Assertions.failuresOf(receiver);
        if (failures != null) {
            strand.failures = failures;
            strand.failuresLogged = failures.size();
        }
        Object subject = Assertions.subjectOf(receiver);
        // The catalog may never see a part that the library has extracted.
        if (subject != null && Printer.isInCatalog(subject)) {
            logOperand(Log.OPERAND, 0, Printer.printIfHarmless(subject));
        }
        operand(subject, 0);
    }

    /** Notes whether the call that has just returned was a soft assertion that failed. */
    public static void checked() {
        Strand strand = strand();
        if (strand.paused
                || strand.failures == null
                || strand.failures.size() <= strand.failuresLogged) {
            return;
        }
        strand.failuresLogged = strand.failures.size();
        settle();
        String message;
        strand.paused = true;
        try {
            message = Assertions.latestMessage(strand.failures);
        } finally {
            strand.paused = false;
        }
        synchronized (Log.LOCK) {
            if (admit()) {
                Log.begin(Log.COLLECTED);
                Log.text(message);
                Log.commit();
            }
        }
    }

    /** Prints the latest assertion's operands, now that it has failed or the test is over. */
    public static void settle() {
        Strand strand = strand();
        if (strand.paused) {
            return;
        }
        String[] texts;
        strand.paused = true;
        try {
            texts = Printer.printAll(strand.unprinted);
        } finally {
            strand.paused = false;
        }
        Arrays.fill(strand.unprinted, null);
        for (int position = 0; position < texts.length; position++) {
            logOperand(Log.PRINTED, position, texts[position]);
        }
    }

    private static void logOperand(int tag, int position, String text) {
        synchronized (Log.LOCK) {
            if (text != null && admit()) {
                Log.begin(tag);
                Log.unsigned(position);
                Log.text(text);
                Log.commit();
            }
        }
    }

    private static void thrown(int tag, Throwable thrown, int method, int handler) {
        Strand strand = strand();
        if (strand.paused) {
            return;
        }
        if (thrown instanceof AssertionError) {
            settle();
        }
        String message;
        strand.paused = true;
        try {
            message = thrown == lastThrown ? null : Printer.message(thrown);
        } finally {
            strand.paused = false;
        }
        synchronized (Log.LOCK) {
            if (!admit()) {
                return;
            }
            int id = identify(thrown);
            if (message != null) {
                Log.begin(Log.MESSAGE);
                Log.unsigned(id);
                Log.text(message);
                Log.commit();
            }
            lastThrown = thrown;
            Log.begin(tag);
            Log.unsigned(method);
            Log.unsigned(id);
            Log.unsigned(handler);
            Log.commit();
        }
    }

    /** Notes where a notice of the framework stands among the events. */
    static void mark(int notice, boolean startsTest) {
        synchronized (Log.LOCK) {
            if (startsTest) {
                Log.renew();
            }
            event(Log.MARK, notice);
        }
    }

    /** Sets whether this thread's probes are silent, and returns whether they were. */
    static boolean pause(boolean paused) {
        Strand strand = strand();
        boolean was = strand.paused;
        strand.paused = paused;
        return was;
    }

    private static void event(int tag, long number) {
        synchronized (Log.LOCK) {
            if (admit()) {
                Log.begin(tag);
                Log.unsigned(number);
                Log.commit();
            }
        }
    }

    private static int identify(Object value) {
        Strand strand = latest;
        strand.paused = true;
        try {
            return Catalog.id(value);
        } finally {
            strand.paused = false;
        }
    }

    /** Whether this thread may write an event now. Notes a change of thread. */
    private static boolean admit() {
        boolean same = latest != null && latest.thread == Thread.currentThread();
        Strand strand = same ? latest : strand();
        if (strand.paused || !Log.admit()) {
            return false;
        }
        if (strand.id < 0) {
            Log.begin(Log.NEW_THREAD);
            Log.text(strand.thread.getName());
            Log.commit();
            strand.id = strands++;
        } else if (!same) {
            Log.begin(Log.THREAD);
            Log.unsigned(strand.id);
            Log.commit();
        }
        latest = strand;
        return true;
    }

    private static Strand strand() {
        Strand strand = STRANDS.get();
        if (strand == null) {
            strand = new Strand();
            STRANDS.set(strand);
        }
        return strand;
    }
}
