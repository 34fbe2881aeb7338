package jglean;

import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.List;

/** What instrumented code calls. No probe changes what the program computes. */
public final class Probes {
    private static int threads;
    private static WeakReference<Throwable> lastThrown = new WeakReference<>(null);

    /** Whether the stack has overflowed in this test, which may go on to fail in another way. */
    static boolean hasOverflowed;

    private Probes() {}

    public static void enter(int method) {
        Abridger abridger = abridger();
        if (abridger != null) {
            abridger.enter(method);
        }
        event(Log.ENTER, method);
    }

    public static void exit(int method) {
        Abridger abridger = abridger();
        if (abridger == null || abridger.leave(method)) {
            event(Log.EXIT, method);
        }
        if (abridger != null) {
            abridger.left();
        }
    }

    public static void done() {
        completed(1);
    }

    /** Runs before a jump that may go back. {@code steps} estimates one turn of that loop. */
    public static void turn(int steps) {
        Abridger abridger = abridger();
        if (abridger != null && !ThreadState.current().muted) {
            abridger.turn();
        }
        completed(steps);
    }

    /**
     * Marks where recording can resume after a gap. {@code locals} calls of {@code local} follow.
     */
    public static void arrive(int instruction, int loopEnd, int locals) {
        Abridger abridger = abridger();
        if (abridger != null) {
            abridger.arrive(instruction, loopEnd, locals);
        }
    }

    public static void local(int value, int slot) {
        if (announces(slot)) {
            value(value);
        }
    }

    public static void local(long value, int slot) {
        if (announces(slot)) {
            value(value);
        }
    }

    public static void local(float value, int slot) {
        if (announces(slot)) {
            value(value);
        }
    }

    public static void local(double value, int slot) {
        if (announces(slot)) {
            value(value);
        }
    }

    public static void local(Object value, int slot) {
        if (announces(slot)) {
            value(value);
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
        if (!isMuted()) {
            logReference(value);
        }
    }

    public static void caught(Throwable thrown, int method, int handler) {
        hasOverflowed |= thrown instanceof StackOverflowError;
        Abridger abridger = abridger();
        if (abridger != null) {
            abridger.unwindTo(method);
        }
        thrown(Log.CAUGHT, thrown, method, handler);
    }

    public static void unwound(Throwable thrown, int method) {
        hasOverflowed |= thrown instanceof StackOverflowError;
        Abridger abridger = abridger();
        if (abridger == null || abridger.leave(method)) {
            thrown(Log.UNWOUND, thrown, method, 0);
        }
        if (abridger != null) {
            abridger.left();
        }
    }

    /** Announces an assertion, whose operands follow. */
    public static void asserting() {
        ThreadState state = ThreadState.current();
        if (!state.isSilent()) {
            state.forgetOperands();
        }
    }

    /**
     * Prints an operand of the assertion that comes next. Printing is put off until {@link #settle}
     * if it is slow, or needs a {@code toString} of the project, which could change the test's
     * result.
     */
    public static void operand(Object value, int position) {
        ThreadState state = ThreadState.current();
        if (state.isSilent() || value == null || Printer.isInObjectTable(value)) {
            return;
        }
        String text;
        state.paused = true;
        try {
            text = Printer.printIfHarmless(value);
        } finally {
            state.paused = false;
        }
        state.holdOperand(position, text == null ? value : null);
        logOperand(Log.OPERAND, position, text);
    }

    /** Shows the receiver of the call that comes next: a fluent assertion, or a collector. */
    public static void receiver(Object receiver) {
        ThreadState state = ThreadState.current();
        if (state.isSilent()) {
            return;
        }
        Collection<?> failures = Assertions.failuresOf(receiver);
        if (failures != null) {
            state.failures = failures;
            state.failuresLogged = failures.size();
        }
        Object subject = Assertions.subjectOf(receiver);
        // The object table may never see a part that the library has extracted.
        if (subject != null && Printer.isInObjectTable(subject)) {
            logOperand(Log.OPERAND, 0, Printer.printIfHarmless(subject));
        }
        operand(subject, 0);
    }

    /** Notes whether the call that has just returned was a soft assertion that failed. */
    public static void checked() {
        ThreadState state = ThreadState.current();
        if (state.isSilent()) {
            return;
        } else if (state.failures == null || state.failures.size() <= state.failuresLogged) {
            state.releaseOperands();
            return;
        }
        state.failuresLogged = state.failures.size();
        settle();
        String message;
        state.paused = true;
        try {
            message = Assertions.latestMessage(state.failures);
        } finally {
            state.paused = false;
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
        ThreadState state = ThreadState.current();
        if (state.isSilent()) {
            return;
        }
        String[] texts;
        state.paused = true;
        try {
            texts = Printer.printAll(state.takeOperands());
        } finally {
            state.paused = false;
        }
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
        ThreadState state = ThreadState.current();
        if (state.isSilent()) {
            return;
        }
        if (ObjectTable.isFailedAssertion(thrown)) {
            settle();
        }
        String message;
        state.paused = true;
        try {
            message = thrown == lastThrown.get() ? null : Printer.message(thrown);
        } finally {
            state.paused = false;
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
            lastThrown = new WeakReference<>(thrown);
            Log.begin(tag);
            Log.unsigned(method);
            Log.unsigned(id);
            Log.unsigned(handler);
            Log.commit();
        }
    }

    /** Logs what {@link Sightings} has seen a framework do. */
    static void sighted(int kind, List<String> texts) {
        synchronized (Log.LOCK) {
            if (admit()) {
                Log.begin(Log.SIGHTED);
                Log.unsigned(kind);
                Log.unsigned(texts.size());
                for (String text : texts) {
                    Log.text(text);
                }
                Log.commit();
            }
        }
    }

    /** Notes where a notice of the framework stands among the events. */
    static void mark(int notice, boolean startsTest) {
        synchronized (Log.LOCK) {
            if (startsTest) {
                Log.renew();
            }
            ThreadState state = ThreadState.current();
            if (startsTest && state.abridger != null) {
                state.abridger.startTest();
            }
            if (!Log.isStopping()) {
                switchTo(state);
                Log.begin(Log.MARK);
                Log.unsigned(notice);
                Log.commit();
            }
        }
    }

    /** Sets whether this thread's probes are silent, and returns whether they were. */
    static boolean pause(boolean paused) {
        ThreadState state = ThreadState.current();
        boolean was = state.paused;
        state.paused = paused;
        return was;
    }

    static void event(int tag, long number) {
        if (!isMuted()) {
            log(tag, number);
        }
    }

    static void event(int tag, long first, long second) {
        synchronized (Log.LOCK) {
            if (admit()) {
                Log.begin(tag);
                Log.unsigned(first);
                Log.unsigned(second);
                Log.commit();
            }
        }
    }

    private static void completed(int steps) {
        if (!isMuted()) {
            logCompleted(steps);
        }
    }

    private static void logCompleted(int steps) {
        synchronized (Log.LOCK) {
            if (admit(steps)) {
                Log.begin(Log.DONE);
                Log.commit();
            }
        }
    }

    private static void log(int tag, long number) {
        synchronized (Log.LOCK) {
            if (admit()) {
                Log.begin(tag);
                Log.unsigned(number);
                Log.commit();
            }
        }
    }

    private static void logReference(Object value) {
        synchronized (Log.LOCK) {
            if (admit()) {
                int id = identify(value);
                Log.begin(Log.REFERENCE);
                Log.unsigned(id);
                Log.commit();
            }
        }
    }

    /** Muted code takes no lock, and so runs at nearly its own speed. */
    private static boolean isMuted() {
        return Abridger.IS_ON && ThreadState.current().muted;
    }

    /** Null if the recording is not abridged, or if one of our probes is running this code. */
    private static Abridger abridger() {
        if (!Abridger.IS_ON) {
            return null;
        }
        ThreadState state = ThreadState.current();
        return state.paused ? null : state.abridger;
    }

    private static boolean announces(int slot) {
        Abridger abridger = abridger();
        if (abridger == null || !abridger.takesLocal()) {
            return false;
        }
        event(Log.LOCAL, slot);
        return true;
    }

    private static int identify(Object value) {
        ThreadState state = ThreadState.latest;
        state.paused = true;
        try {
            return ObjectTable.id(value);
        } finally {
            state.paused = false;
        }
    }

    private static boolean admit() {
        return admit(1);
    }

    /** Whether this thread may write an event now. If so, counts {@code steps} against the cap. */
    private static boolean admit(int steps) {
        ThreadState state = ThreadState.current();
        if (state.isSilent() || !Log.admit(steps)) {
            return false;
        }
        state.steps += steps;
        if (state != ThreadState.latest) {
            switchTo(state);
        }
        return true;
    }

    private static void switchTo(ThreadState state) {
        if (state.id < 0) {
            Log.begin(Log.NEW_THREAD);
            Log.text(state.thread.getName());
            Log.commit();
            state.id = threads++;
        } else if (state != ThreadState.latest) {
            Log.begin(Log.THREAD);
            Log.unsigned(state.id);
            Log.commit();
        }
        ThreadState.latest = state;
    }
}
