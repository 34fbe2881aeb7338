package jglean;

import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides what one thread leaves out of a test that is too long to record whole.
 *
 * <p>A loop, a recursion or a library's run of callbacks may take a share of the steps that are
 * left. Then the thread is muted until that loop or call ends, and what follows is recorded again.
 */
final class Abridger {
    static final boolean IS_ON = Log.isAbridged;

    /** One loop or recursion may take this fraction of the steps that are left. */
    private static final int SHARE = 32;

    /** It takes two whole turns to see what has stopped changing. */
    private static final int MIN_TURNS = 4;

    /** Fewer calls in a row may be a framework's set-up, and then the test. */
    private static final int MIN_CALLBACKS = 100;

    private static final AtomicInteger GAPS = new AtomicInteger();

    /** A gap that an earlier run has measured, and the turn at which to end it. */
    static int plannedGap;

    static long plannedTurn;

    private static final class Frame {
        int method;
        long stepsAtEntry;

        /** Its innermost loop that is running. */
        Loop loop;

        /** The calls that it has waited for in a row, and the steps before and after them. */
        int callbacks;

        long stepsBeforeCallbacks;
        long stepsAfterCallbacks;
    }

    private static final class Loop {
        final int head;
        final int end;
        final Loop outer;
        long stepsAtStart;
        long turns;

        Loop(int head, int end, Loop outer, long steps) {
            this.head = head;
            this.end = end;
            this.outer = outer;
            stepsAtStart = steps;
        }

        boolean holds(int instruction) {
            return head <= instruction && instruction <= end;
        }
    }

    private final ThreadState state;
    private final BitSet omitted = new BitSet();

    /** The frame at depth 0 stands for the untraced code below all others. */
    private Frame[] frames = {new Frame()};

    private int depth;

    /** For each method, the depth of its outermost recorded call, or 0. */
    private int[] outermost = new int[0];

    /** The depth of the frame whose loop, or else whose whole call, is left out. */
    private int mutedDepth;

    private Loop mutedLoop;
    private int gap;
    private int localsDue;

    Abridger(ThreadState state) {
        this.state = state;
    }

    void startTest() {
        frames[depth].callbacks = 0;
    }

    void enter(int method) {
        if (depth + 1 == frames.length) {
            frames = Arrays.copyOf(frames, frames.length * 2);
        }
        if (frames[depth + 1] == null) {
            frames[depth + 1] = new Frame();
        }
        Frame frame = frames[++depth];
        frame.method = method;
        if (state.muted) {
            return;
        }
        frame.stepsAtEntry = state.steps;
        frame.loop = null;
        frame.callbacks = 0;
        if (method >= outermost.length) {
            outermost = Arrays.copyOf(outermost, method * 2 + 1);
        }
        if (isOneCallbackTooMany(frames[depth - 1])
                || outermost[method] > 0 && isSpent(frames[outermost[method]].stepsAtEntry)) {
            if (!omitted.get(method)) {
                omitted.set(method);
                Probes.event(Log.OMITTED, method);
            }
            mute(null);
        } else if (outermost[method] == 0) {
            outermost[method] = depth;
        }
    }

    /** Call before the event that says so. Returns whether that event is to be written. */
    boolean leave(int method) {
        unwindTo(method);
        if (depth == 0 || frames[depth].method != method) {
            return !state.muted;
        }
        boolean isRecorded = !state.muted || depth == mutedDepth && mutedLoop != null;
        pop();
        return isRecorded;
    }

    /** Call after that event. */
    void left() {
        frames[depth].stepsAfterCallbacks = state.steps;
    }

    /** Drops the frames that never reported their end, as that of a failed {@code super()}. */
    void unwindTo(int method) {
        int found = depth;
        while (found > 0 && frames[found].method != method) {
            found--;
        }
        while (found > 0 && depth > found) {
            pop();
        }
    }

    /** At a jump that may go back. */
    void turn() {
        for (Loop loop = frames[depth].loop; loop != null; loop = loop.outer) {
            if (loop.turns >= MIN_TURNS && isSpent(loop.stepsAtStart)) {
                gap = GAPS.incrementAndGet();
                Probes.event(Log.GAP, gap, loop.head);
                loop.turns = 0;
                mute(loop);
                return;
            }
        }
    }

    /** At the head of a loop, whose last instruction is {@code end}, or else after one. */
    void arrive(int instruction, int end, int locals) {
        if (!state.muted) {
            track(instruction, end);
        } else if (depth == mutedDepth && mutedLoop != null) {
            Loop loop = mutedLoop;
            boolean isPlanned =
                    instruction == loop.head && ++loop.turns == plannedTurn && gap == plannedGap;
            if (isPlanned || !loop.holds(instruction)) {
                unmute();
                Probes.event(Log.RESUMED, instruction, locals);
                localsDue = locals;
                loop.turns = 0;
                loop.stepsAtStart = state.steps;
                track(instruction, end);
            }
        }
    }

    boolean takesLocal() {
        return localsDue > 0 && localsDue-- > 0;
    }

    private void track(int instruction, int end) {
        Frame frame = frames[depth];
        while (frame.loop != null && !frame.loop.holds(instruction)) {
            frame.loop = frame.loop.outer;
        }
        if (end > 0) {
            if (frame.loop == null || frame.loop.head != instruction) {
                frame.loop = new Loop(instruction, end, frame.loop, state.steps);
            }
            frame.loop.turns++;
        }
    }

    private boolean isOneCallbackTooMany(Frame caller) {
        if (caller.callbacks == 0 || caller.stepsAfterCallbacks != state.steps) {
            caller.callbacks = 0;
            caller.stepsBeforeCallbacks = state.steps;
        }
        caller.callbacks = Math.min(caller.callbacks + 1, MIN_CALLBACKS);
        return caller.callbacks == MIN_CALLBACKS && isSpent(caller.stepsBeforeCallbacks);
    }

    private boolean isSpent(long stepsAtStart) {
        return state.steps - stepsAtStart > Log.stepsLeft() / SHARE;
    }

    private void pop() {
        int method = frames[depth].method;
        if (method < outermost.length && outermost[method] == depth) {
            outermost[method] = 0;
        }
        if (state.muted && depth == mutedDepth) {
            unmute();
        }
        depth--;
    }

    private void mute(Loop loop) {
        state.muted = true;
        mutedDepth = depth;
        mutedLoop = loop;
    }

    private void unmute() {
        state.muted = false;
        if (mutedLoop != null) {
            Probes.event(Log.GAP_END, mutedLoop.turns);
        }
    }
}
