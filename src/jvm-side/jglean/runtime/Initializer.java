package jglean.runtime;

import jglean.runtime.Guard.Reason;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/**
 * A static initializer that is running. To stop it would cost every test of its class. So it may
 * look at the world, and the fields that it fills from there are barred in its place.
 */
public final class Initializer {
    private static final Deque<Initializer> RUNNING = new ArrayDeque<>();

    private static long stepsBefore;
    private static int mutantBefore;

    private final String className;
    private final boolean isProjects;

    /** What the current statement has looked at. */
    private Reason seen;

    private Reason stopped;

    private Initializer(String className) {
        this.className = className;
        isProjects = Asker.of(className) == Asker.PROJECT;
    }

    /** A stack overflow may have kept one from leaving. */
    static void forgetAll() {
        RUNNING.clear();
        Guard.initializers = 0;
    }

    /** The project's own tests load its libraries too, with their threads and settings. */
    static void note(Reason why) {
        Initializer current = RUNNING.peek();
        if (why == Reason.THREAD || why == Reason.HOOK || why == Reason.GLOBAL) {
            if (current.isProjects) {
                Guard.stop(why);
            }
        } else if (why != Reason.WAIT) {
            if (current.isProjects && current.mustNotLook()) {
                Guard.stop(why);
            }
            // Libraries may use a fact of the machine, so any other reason must win.
            if (current.seen == null || current.seen == Reason.MACHINE) {
                current.seen = why;
            }
        }
    }

    /** Whether the innermost one that is running is of this class. */
    static boolean isOf(Class<?> type) {
        return !RUNNING.isEmpty() && RUNNING.peek().className.equals(type.getName());
    }

    static void noteStop(Reason why) {
        if (!RUNNING.isEmpty()) {
            RUNNING.peek().stopped = why;
        }
    }

    /** Whether what it learns could lead it to do harm on another machine. */
    private boolean mustNotLook() {
        if (seen != null) {
            return false;
        }
        Set<Reason> hazards = Guard.hazardsOf(className, "<clinit>", "()V");
        hazards.remove(Reason.ENVIRONMENT);
        return !hazards.isEmpty();
    }

    // The rest are probes.

    public static void enter(String className) {
        if (!Guard.isWatching()) {
            return;
        }
        if (RUNNING.isEmpty()) {
            Statics.rejectChanges();
            stepsBefore = Guard.steps;
            mutantBefore = Coverage.mutant;
            Coverage.mutant = Coverage.NONE;
        }
        RUNNING.push(new Initializer(className));
        Guard.initializers++;
    }

    /**
     * Follows the instructions of a statement. Its code tells what it could fill on any machine.
     */
    public static void endStatement(int start, int end) {
        Initializer current = Guard.isWatching() ? RUNNING.peek() : null;
        if (current == null) {
            return;
        }
        // It has caught the error, but in a test it would go through with what was stopped.
        if (current.stopped != null) {
            Guard.stop(current.stopped);
        }
        if (current.seen != null) {
            String question = current.className + "\t" + start + "\t" + end;
            for (String row : Pipe.askText("filled", question).split("\n")) {
                String[] fields = row.split("\t");
                if (fields.length == 2) {
                    Statics.bar(fields[1], fields[0].equals("written"), current.seen);
                }
            }
        }
        current.seen = null;
    }

    public static void leave() {
        if (!Guard.isWatching() || RUNNING.isEmpty()) {
            return;
        }
        Initializer ended = RUNNING.pop();
        Guard.initializers--;
        Statics.initialized(ended.className, ended.stopped);
        if (RUNNING.isEmpty()) {
            Guard.steps = stepsBefore;
            Coverage.mutant = mutantBefore;
            Statics.takeAsGiven();
        }
    }
}
