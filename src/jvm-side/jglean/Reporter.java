package jglean;

/** Tells jglean what the test framework says about each test. */
final class Reporter {
    static final int STARTED = 0;
    static final int FINISHED = 1;
    static final int FAILED = 2;
    static final int SKIPPED = 3;

    /**
     * The test that runs on this thread. A test may run other tests, which are its own business.
     */
    private static final ThreadLocal<String> RUNNING = new ThreadLocal<>();

    private static Link link;
    private static Launch launch;
    private static int notices;

    private Reporter() {}

    static void open(Link to, Launch undescribed) {
        link = to;
        launch = undescribed;
    }

    static boolean isInsideTest() {
        return RUNNING.get() != null;
    }

    static Link link() {
        return link;
    }

    /** Tests of a lower rank are to run first. One that is not wanted has the rank 0. */
    static int rankOf(Subject test) {
        describe();
        if (Spare.isWarmingUp) {
            return Selection.FIRST;
        }
        return Mutants.IS_ON ? Mutants.rankOf(test) : link.rankOf(test.message());
    }

    private static synchronized void describe() {
        if (launch != null) {
            link.describe(launch.message());
            launch = null;
        }
    }

    /** The detail is a {@code Throwable}, a reason, or null. */
    static synchronized void report(int kind, Subject subject, Object detail) {
        String running = RUNNING.get();
        if (running != null && kind == FAILED && subject.id.startsWith(running + "/")) {
            // It is a row of the running test, as in Spock.
            subject.id = running;
        } else if (running != null && (kind == STARTED || !running.equals(subject.id))) {
            return;
        }
        describe();
        Message notice = subject.message().number(kind);
        boolean wasPaused = Probes.pause(true);
        try {
            if (kind == FAILED) {
                notice.failure(detail == null ? new AssertionError() : (Throwable) detail);
                notice.number(Probes.hasOverflowed ? 1 : 0);
            } else if (detail instanceof Throwable) {
                notice.text(Printer.message((Throwable) detail));
            } else {
                notice.text((String) detail);
            }
        } finally {
            Probes.pause(wasPaused);
        }
        if (Spare.isWarmingUp) {
            return;
        } else if (kind == STARTED) {
            RUNNING.set(subject.id);
            Probes.hasOverflowed = false;
        } else if (kind == FINISHED) {
            RUNNING.remove();
        }
        if (Mutants.IS_ON) {
            link.notice(notice);
            // JUnit 4 reports a test of JUnit 3 twice.
            if (kind == FINISHED && running != null) {
                Mutants.endTest();
            }
            return;
        }
        Probes.mark(notices++, kind == STARTED);
        Log.flush();
        Reach.cut(Reach.Cut.NOTICE);
        link.notice(notice);
    }
}
