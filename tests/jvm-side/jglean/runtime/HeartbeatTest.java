package jglean.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

class HeartbeatTest {
    private static final int NEVER = -1;

    /** The number of the beat at which one call counts as hung. */
    private static int hungAt(long progress, long cpuMillisPerBeat, Thread.State state) {
        Heartbeat heart = new Heartbeat();
        for (int beat = 0; beat < 10_000; beat++) {
            if (heart.hangs(progress, (5000 + beat * cpuMillisPerBeat) * 1_000_000, state)) {
                return beat;
            }
        }
        return NEVER;
    }

    @Test
    void aBusyCallGetsTheSameProcessorTimeWhateverItsShare() {
        assertEquals(30, hungAt(1, 100, Thread.State.RUNNABLE));
        assertEquals(3000, hungAt(1, 1, Thread.State.RUNNABLE));
    }

    @Test
    void aCallThatWaitsHangsAfterThreeSeconds() {
        assertEquals(30, hungAt(1, 0, Thread.State.BLOCKED));
        assertEquals(30, hungAt(1, 1, Thread.State.TIMED_WAITING));
    }

    @Test
    void soDoesOneThatIsBlockedInNativeCode() {
        assertEquals(30, hungAt(1, 0, Thread.State.RUNNABLE));
    }

    @Test
    void beatsWithoutAProcessorDoNotAddUp() {
        Heartbeat heart = new Heartbeat();
        for (int beat = 0; beat < 1000; beat++) {
            assertFalse(heart.hangs(1, beat / 20 * 1_000_000L, Thread.State.RUNNABLE));
        }
    }

    @Test
    void nothingHangsBetweenCallsOrWhileCallsEnd() {
        assertEquals(NEVER, hungAt(-1, 100, Thread.State.RUNNABLE));
        Heartbeat heart = new Heartbeat();
        for (long beat = 0; beat < 1000; beat++) {
            assertFalse(heart.hangs(beat / 20, beat * 100_000_000, Thread.State.RUNNABLE));
        }
    }
}
