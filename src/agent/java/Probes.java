package jglean;

import java.lang.ref.WeakReference;
import java.util.Collection;

/** What instrumented code calls. No probe changes what the program computes. */
public final class Probes {
    private static int strands;
    private static WeakReference<Throwable> lastThrown = new WeakReference<>(null);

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

    /** Before a jump that may go back, over about so many steps. */
    public static void turn(int steps) {
        Abridger abridger = abridger();
        if (abridger != null && !Strand.current().muted) {
            abridger.turn();
        }
        completed(steps);
    }

    /** Where an abridged recording can go on after a gap. So many locals follow. */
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
        Abridger abridger = abridger();
        if (abridger != null) {
            abridger.unwindTo(method);
        }
        thrown(Log.CAUGHT, thrown, method, handler);
    }

    public static void unwound(Throwable thrown, int method) {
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
        Strand strand = Strand.current();
        if (!strand.isSilent()) {
            strand.forgetOperands();
        }
    }

    /**
     * Prints an operand of the assertion that comes next. If that takes long, or a {@code toString}
     * of the project's, which could change what the test does, it waits for {@link #settle}.
     */
    public static void operand(Object value, int position) {
        Strand strand = Strand.current();
        if (strand.isSilent() || value == null || Printer.isInCatalog(value)) {
            return;
        }
        String text;
        strand.paused = true;
        try {
            text = Printer.printIfHarmless(value);
        } finally {
            strand.paused = false;
        }
        strand.holdOperand(position, text == null ? value : null);
        logOperand(Log.OPERAND, position, text);
    }

    /** Shows the receiver of the call that comes next: a fluent assertion, or a collector. */
    public static void receiver(Object receiver) {
        Strand strand = Strand.current();
        if (strand.isSilent()) {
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
        Strand strand = Strand.current();
        if (strand.isSilent()) {
            return;
        } else if (strand.failures == null || strand.failures.size() <= strand.failuresLogged) {
            strand.releaseOperands();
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
        Strand strand = Strand.current();
        if (strand.isSilent()) {
            return;
        }
        String[] texts;
        strand.paused = true;
        try {
            texts = Printer.printAll(strand.takeOperands());
        } finally {
            strand.paused = false;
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
        Strand strand = Strand.current();
        if (strand.isSilent()) {
            return;
        }
        if (Catalog.isFailedAssertion(thrown)) {
            settle();
        }
        String message;
        strand.paused = true;
        try {
            message = thrown == lastThrown.get() ? null : Printer.message(thrown);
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
            lastThrown = new WeakReference<>(thrown);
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
            Strand strand = Strand.current();
            if (startsTest && strand.abridger != null) {
                strand.abridger.startTest();
            }
            if (!Log.isStopping()) {
                switchTo(strand);
                Log.begin(Log.MARK);
                Log.unsigned(notice);
                Log.commit();
            }
        }
    }

    /** Sets whether this thread's probes are silent, and returns whether they were. */
    static boolean pause(boolean paused) {
        Strand strand = Strand.current();
        boolean was = strand.paused;
        strand.paused = paused;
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
        return Abridger.IS_ON && Strand.current().muted;
    }

    /** Null unless the recording is abridged, and this probe is the program's own. */
    private static Abridger abridger() {
        if (!Abridger.IS_ON) {
            return null;
        }
        Strand strand = Strand.current();
        return strand.paused ? null : strand.abridger;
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
        Strand strand = Strand.latest;
        strand.paused = true;
        try {
            return Catalog.id(value);
        } finally {
            strand.paused = false;
        }
    }

    private static boolean admit() {
        return admit(1);
    }

    /** Whether this thread may write an event now, which stands for so many steps. */
    private static boolean admit(int steps) {
        Strand strand = Strand.current();
        if (strand.isSilent() || !Log.admit(steps)) {
            return false;
        }
        strand.steps += steps;
        if (strand != Strand.latest) {
            switchTo(strand);
        }
        return true;
    }

    private static void switchTo(Strand strand) {
        if (strand.id < 0) {
            Log.begin(Log.NEW_THREAD);
            Log.text(strand.thread.getName());
            Log.commit();
            strand.id = strands++;
        } else if (strand != Strand.latest) {
            Log.begin(Log.THREAD);
            Log.unsigned(strand.id);
            Log.commit();
        }
        Strand.latest = strand;
    }
}
