package jglean;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;

/** Logs where each thread stands when jglean stops a test. */
final class Threads {
    private static final int MAX_THREADS = 500;
    private static final int MAX_FRAMES = 200;

    private Threads() {}

    static void log() {
        ThreadInfo[] threads = ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
        synchronized (Log.LOCK) {
            for (int i = 0; i < Math.min(threads.length, MAX_THREADS); i++) {
                log(threads[i]);
            }
        }
    }

    private static void log(ThreadInfo thread) {
        Log.begin(Log.STOPPED);
        Log.text(thread.getThreadName());
        Log.unsigned(thread.getThreadState() == Thread.State.RUNNABLE ? 0 : waiting(thread));
        Log.text(thread.getLockOwnerName() == null ? "" : thread.getLockOwnerName());
        StackTraceElement[] frames = thread.getStackTrace();
        int count = Math.min(frames.length, MAX_FRAMES);
        Log.unsigned(count);
        for (int i = 0; i < count; i++) {
            Log.text(frames[i].getClassName());
            Log.text(frames[i].getMethodName());
            Log.unsigned(Math.max(frames[i].getLineNumber(), 0));
        }
        Log.commit();
    }

    private static int waiting(ThreadInfo thread) {
        return thread.getThreadState() == Thread.State.TIMED_WAITING ? 1 : 2;
    }
}
