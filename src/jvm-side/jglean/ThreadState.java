package jglean;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Collection;

/** What is known of one thread. */
final class ThreadState {
    private static final int MAX_OPERANDS = 4;
    private static final ThreadLocal<ThreadState> STATES = new ThreadLocal<>();

    /** The thread that wrote the latest event. Others read it without the lock, as a cache. */
    static ThreadState latest;

    final Thread thread = Thread.currentThread();
    final Abridger abridger = Abridger.IS_ON ? new Abridger(this) : null;
    int id = -1;

    /** Set while a probe runs code that may itself hold probes. */
    boolean paused;

    /** Set while the thread runs what an abridged recording leaves out. */
    boolean muted;

    /** How many steps it has logged. */
    long steps;

    /** What the latest collector of soft assertions holds, and how much of that is logged. */
    Collection<?> failures;

    int failuresLogged;

    /** The operands of the latest assertion that have yet to be printed, by position. */
    private final Object[] unprinted = new Object[MAX_OPERANDS];

    private boolean isHeldWeakly;

    static ThreadState current() {
        ThreadState state = latest;
        if (state != null && state.thread == Thread.currentThread()) {
            return state;
        }
        state = STATES.get();
        if (state == null) {
            state = new ThreadState();
            STATES.set(state);
        }
        return state;
    }

    boolean isSilent() {
        return paused || muted;
    }

    void holdOperand(int position, Object value) {
        unprinted[position] = value;
    }

    /** The assertion is over, and the test may now wait for its operands to be collected. */
    void releaseOperands() {
        for (int i = 0; i < MAX_OPERANDS && !isHeldWeakly; i++) {
            unprinted[i] = unprinted[i] == null ? null : new WeakReference<>(unprinted[i]);
        }
        isHeldWeakly = true;
    }

    Object[] takeOperands() {
        Object[] operands = unprinted.clone();
        for (int i = 0; i < MAX_OPERANDS && isHeldWeakly; i++) {
            operands[i] = operands[i] == null ? null : ((WeakReference<?>) operands[i]).get();
        }
        forgetOperands();
        return operands;
    }

    void forgetOperands() {
        Arrays.fill(unprinted, null);
        isHeldWeakly = false;
    }
}
