package jglean.runtime;

import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * Stops a call that would do harm, take too long, or depend on the world outside it. It guards
 * against accidents and is no sandbox: native code and reflection get past it.
 */
public final class Guard {
    /** Why a call was stopped. The order is that of `Hazard` in hazard.rs. */
    public enum Reason {
        FILE,
        NETWORK,
        PROCESS,
        EXIT,
        THREAD,
        HOOK,
        WAIT,
        RANDOM,
        GLOBAL,
        READ,
        ENVIRONMENT,
        MACHINE,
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

    public static Reason reason;
    public static long steps;

    static volatile int number;
    static volatile boolean isRunning;
    static volatile Thread halting;

    /** How many static initializers are running. No limit holds in one, as it runs only once. */
    static int initializers;

    private static volatile boolean isArmed;
    private static Thread caller;
    private static long limit = Long.MAX_VALUE;
    private static boolean isPaused;

    private Guard() {}

    /** From now on no thread writes a file, opens a socket or starts a process. */
    public static void arm() {
        isArmed = true;
    }

    static boolean isArmed() {
        return isArmed;
    }

    /** Counts a call of project code, and returns its number. */
    public static int begin(long maxSteps) {
        caller = Thread.currentThread();
        reason = null;
        steps = 0;
        limit = maxSteps;
        isPaused = false;
        Initializer.forgetAll();
        Machine.begin();
        Outside.begin();
        Identifiers.begin();
        Accidents.begin();
        isRunning = true;
        return ++number;
    }

    /** Ends a call, and puts back the static state that it has changed. */
    public static void end() {
        limit = Long.MAX_VALUE;
        boolean isInterrupted = Thread.interrupted();
        if (Statics.restore() || isInterrupted) {
            reject(Reason.GLOBAL);
        }
        isRunning = false;
    }

    public static int calls() {
        return number;
    }

    /** What a method could do on any of its branches, as far as its code tells. */
    public static Set<Reason> hazardsOf(String owner, String name, String descriptor) {
        Set<Reason> found = EnumSet.noneOf(Reason.class);
        for (String number :
                Pipe.askText("hazards", owner + "\t" + name + "\t" + descriptor).split("\t")) {
            if (!number.isEmpty()) {
                found.add(REASONS[Integer.parseInt(number)]);
            }
        }
        return found;
    }

    /** Whether this thread runs a call, or a static initializer for it. */
    static boolean isWatching() {
        return isRunning && Thread.currentThread() == caller && !isPaused;
    }

    private static boolean isInCall() {
        return initializers == 0 && isWatching();
    }

    /** Runs code of our own, which may itself pass the gates. */
    static <T> T unwatched(Callable<T> code) {
        isPaused = true;
        try {
            return code.call();
        } catch (Exception unexpected) {
            throw new IllegalStateException(unexpected);
        } finally {
            isPaused = false;
        }
    }

    /** Lets the call go on, but no test will make it. */
    static void reject(Reason why) {
        if (reason == null && Thread.currentThread() == caller) {
            reason = why;
        }
    }

    public static void stop(Reason why) {
        reject(why);
        if (isWatching()) {
            Initializer.noteStop(why);
        }
        throw new Stopped(why);
    }

    /** Stops harm, on any thread and at any time. */
    static void refuse(Reason why) {
        if ((isArmed || why == Reason.EXIT) && Thread.currentThread() != halting) {
            stop(why);
        }
    }

    /** Stops what would only make a test unreliable, unless it is the asker's own business. */
    static void avoid(Reason why, Asker asker) {
        if (asker != Asker.PROJECT && asker != Asker.LIBRARY) {
            return;
        }
        if (initializers == 0) {
            stop(why);
        }
        Initializer.note(why);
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

    public static int allocateMagnitude(int ints) {
        if (ints > 32 && isInCall()) {
            steps += ints;
            if (ints > MAX_MAGNITUDE || steps > limit) {
                stop(Reason.STEPS);
            }
        }
        return ints;
    }

    public static void refuse(int why) {
        refuse(REASONS[why]);
    }

    /** For what the JDK also does for itself: it counts only if other code called this method. */
    public static void avoidCall(int why) {
        if (isWatching()) {
            avoid(REASONS[why], Asker.ofMethod());
        }
    }

    /** For what counts also where the JDK does it on behalf of other code. */
    public static void avoid(int why) {
        if (isWatching()) {
            avoid(REASONS[why], Asker.behindJdk());
        }
    }
}
