package jglean.runtime;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * Stops calls that would do harm, take too long, or give another result next time. It guards
 * against accidents and is no sandbox: native code and reflection get past it.
 */
public final class Guard {
    /** Why a call was stopped. The order is that of `Hazard` in guards.rs. */
    public enum Reason {
        FILE,
        NETWORK,
        PROCESS,
        EXIT,
        THREAD,
        WAIT,
        RANDOM,
        GLOBAL,
        READ,
        STEPS,
        MEMORY,
        HANG
    }

    /** An error, so that most handlers let it pass. {@link #reason} tells even if one does not. */
    public static final class Stopped extends Error {
        private static final long serialVersionUID = 1;

        Stopped(Reason reason) {
            super("stopped by jglean: " + reason, null, false, false);
        }
    }

    private static final Reason[] REASONS = Reason.values();
    private static final int MAX_ELEMENTS = 1 << 20;

    /** In ints. Arithmetic on longer numbers takes seconds, all of them inside the JDK. */
    private static final int MAX_MAGNITUDE = 2048;

    private static final int READ_WRITE = 2;

    /** Each look at the clock moves it, so that a measured duration differs between settings. */
    private static final int CLOCK_PARTS = 1_000_003;

    /** The generators that this call has seeded. Any other gives other numbers next time. */
    private static final Set<Object> SEEDED = Collections.newSetFromMap(new IdentityHashMap<>());

    public static Reason reason;
    public static long steps;
    public static boolean wroteStatic;

    /** What the clock shows when a call starts, in milliseconds. 0 leaves the real clock. */
    public static long epoch;

    public static int clockReadings;

    static volatile int number;
    static volatile boolean isRunning;
    static volatile Thread halting;

    /** How many static initializers are running. Stopping one would break its class for good. */
    static int initializers;

    private static volatile boolean isArmed;
    private static Thread caller;
    private static long limit = Long.MAX_VALUE;
    private static long stepsBeforeInitializer;
    private static int mutantBeforeInitializer;

    private Guard() {}

    /** From now on no thread writes a file, opens a socket or starts a process. */
    public static void arm() {
        isArmed = true;
    }

    /** Counts a call of project code, and returns its number. */
    public static int begin(long maxSteps) {
        caller = Thread.currentThread();
        reason = null;
        steps = 0;
        clockReadings = 0;
        limit = maxSteps;
        wroteStatic = false;
        if (!SEEDED.isEmpty()) {
            SEEDED.clear();
        }
        isRunning = true;
        return ++number;
    }

    public static void end() {
        isRunning = false;
        limit = Long.MAX_VALUE;
        Thread.interrupted();
    }

    public static int calls() {
        return number;
    }

    private static boolean isInCall() {
        return isRunning && initializers == 0 && Thread.currentThread() == caller;
    }

    private static void stop(Reason why) {
        if (reason == null && Thread.currentThread() == caller) {
            reason = why;
        }
        throw new Stopped(why);
    }

    // The rest are probes.

    public static void tick() {
        if (++steps > limit && isInCall()) {
            stop(Reason.STEPS);
        }
    }

    public static void allocate(int elements) {
        if (elements > MAX_ELEMENTS && isInCall()) {
            stop(Reason.MEMORY);
        }
        steps += Math.max(elements, 0) >> 6;
    }

    public static void allocateMagnitude(int ints) {
        if (ints > 32 && isInCall()) {
            steps += ints;
            if (ints > MAX_MAGNITUDE || steps > limit) {
                stop(Reason.STEPS);
            }
        }
    }

    /** Stops harm, on any thread and at any time. */
    public static void refuse(int why) {
        boolean isAllowed =
                Thread.currentThread() == halting
                        || REASONS[why] == Reason.FILE && Fixtures.isWriting();
        if ((isArmed || REASONS[why] == Reason.EXIT) && !isAllowed) {
            stop(REASONS[why]);
        }
    }

    public static void openWithMode(int mode) {
        if ((mode & READ_WRITE) != 0) {
            refuse(Reason.FILE.ordinal());
        }
    }

    public static void openWithOptions(Set<?> options) {
        if (options.contains(StandardOpenOption.WRITE)
                || options.contains(StandardOpenOption.APPEND)
                || options.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
            refuse(Reason.FILE.ordinal());
        }
    }

    /** Stops what would only make a test unreliable. */
    public static void avoid(int why) {
        if (isInCall()) {
            stop(REASONS[why]);
        }
    }

    /** The same from inside the JDK, whose static initializers have no probes. */
    public static void avoidInJdk(int why) {
        if (isInCall()) {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                if (frame.getMethodName().equals("<clinit>")) {
                    return;
                }
            }
            stop(REASONS[why]);
        }
    }

    /**
     * A file that is missing is missing everywhere. One that exists belongs to this machine, unless
     * the test made it.
     */
    public static void read(Object file) {
        boolean isName = file instanceof String || file instanceof File || file instanceof Path;
        if (isName && isInCall()) {
            File named = new File(file.toString());
            if (file.toString().isEmpty() || named.exists() && !Fixtures.owns(named)) {
                stop(Reason.READ);
            }
        }
    }

    public static void seed(Object generator) {
        if (isInCall()) {
            SEEDED.add(generator);
        }
    }

    public static void unseed(Object generator) {
        if (isInCall()) {
            SEEDED.remove(generator);
        }
    }

    public static void draw(Object generator) {
        if (isInCall() && !SEEDED.contains(generator)) {
            avoidInJdk(Reason.RANDOM.ordinal());
        }
    }

    public static void writeStatic() {
        wroteStatic |= initializers == 0;
    }

    public static long millis(long real) {
        return epoch == 0 || Thread.currentThread() != caller
                ? real
                : epoch + epoch % CLOCK_PARTS * clockReadings++;
    }

    public static long nanos(long real) {
        return epoch == 0 || Thread.currentThread() != caller ? real : millis(0) * 1_000_000;
    }

    public static Instant instant(Instant real) {
        return epoch == 0 ? real : Instant.ofEpochMilli(millis(real.toEpochMilli()));
    }

    public static void enterInitializer() {
        if (Thread.currentThread() == caller && initializers++ == 0) {
            stepsBeforeInitializer = steps;
            mutantBeforeInitializer = Coverage.mutant;
            Coverage.mutant = Coverage.NONE;
        }
    }

    public static void leaveInitializer() {
        if (Thread.currentThread() == caller && --initializers == 0) {
            steps = stepsBeforeInitializer;
            Coverage.mutant = mutantBeforeInitializer;
        }
    }
}
