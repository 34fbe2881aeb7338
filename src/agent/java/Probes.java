package jglean;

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
        Object[] unprinted = new Object[4];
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
            strand.unprinted = new Object[strand.unprinted.length];
        }
    }

    /**
     * Prints an operand of the assertion that comes next. If that takes a {@code toString} of the
     * project's, which could change what the test does, it waits for {@link #settle}.
     */
    public static void operand(Object value, int position) {
        Strand strand = strand();
        if (strand.paused || position >= strand.unprinted.length) {
            return;
        }
        strand.unprinted[position] = value;
        print(strand, Log.OPERAND, position);
    }

    /** Prints the latest assertion's operands, now that it has failed or the test is over. */
    public static void settle() {
        Strand strand = strand();
        for (int position = 0; !strand.paused && position < strand.unprinted.length; position++) {
            print(strand, Log.PRINTED, position);
        }
    }

    private static void print(Strand strand, int tag, int position) {
        Object value = strand.unprinted[position];
        String text;
        strand.paused = true;
        try {
            text = value == null ? null : Printer.print(value, tag == Log.PRINTED);
        } finally {
            strand.paused = false;
        }
        synchronized (Log.LOCK) {
            if (text != null && admit()) {
                strand.unprinted[position] = null;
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
