package jglean.runtime;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Tells jglean that this JVM lives, or that a call hangs where no probe can stop it. Time in which
 * the call only waits for a processor does not count, so a busy machine changes no answer.
 */
final class Heartbeat {
    private static final int BEAT_MILLIS = 100;
    private static final int MAX_IDLE_BEATS = 30;
    private static final long MAX_CPU_NANOS = 3_000_000_000L;

    private long lastProgress = -1;
    private long firstCpu;
    private long lastCpu;
    private int idleBeats;

    /** Watches the current thread. */
    static void start() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Thread watched = Thread.currentThread();
        Thread heart = new Thread(() -> new Heartbeat().beat(threads, watched), "jglean heartbeat");
        heart.setDaemon(true);
        heart.start();
    }

    private void beat(ThreadMXBean threads, Thread watched) {
        long id = watched.getId();
        while (true) {
            try {
                Thread.sleep(BEAT_MILLIS);
                int call = Guard.number;
                long progress = Guard.isRunning ? (long) Pipe.questions << 32 | call : -1;
                boolean hangs = hangs(progress, threads.getThreadCpuTime(id), watched.getState());
                Pipe.tell(hangs ? "hung" : "alive", call);
            } catch (InterruptedException | OutOfMemoryError ofProjectCode) {
                continue;
            }
        }
    }

    /** `progress` changes with each call and each question to jglean, and is -1 between calls. */
    boolean hangs(long progress, long cpuNanos, Thread.State state) {
        boolean isStalled = progress != -1 && progress == lastProgress;
        // A thread that is blocked in native code is runnable too, but uses no time at all.
        boolean isIdle = state != Thread.State.RUNNABLE || cpuNanos == lastCpu;
        idleBeats = isStalled && isIdle ? idleBeats + 1 : 0;
        firstCpu = isStalled ? firstCpu : cpuNanos;
        lastProgress = progress;
        lastCpu = cpuNanos;
        return idleBeats >= MAX_IDLE_BEATS || cpuNanos - firstCpu >= MAX_CPU_NANOS;
    }
}
