package jglean;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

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
    private static boolean undescribed;
    private static int notices;

    /** A test, or a class or a method that holds tests. */
    static final class Subject {
        /** Tells it from the others that run at the same time. */
        String id = "";

        /** Its class, then the classes through which the framework came to it. */
        final List<String> classes = new ArrayList<>();

        String method = "";

        /** Null where the framework does not say. */
        String parameters;

        int firstRow = 1;

        Message message() {
            Message message = new Message().text(id).texts(classes).text(method);
            return message.text(parameters == null ? "?" : parameters).number(firstRow);
        }
    }

    private Reporter() {}

    static void open(Link to, boolean describe) {
        link = to;
        undescribed = describe;
    }

    static boolean isInsideTest() {
        return RUNNING.get() != null;
    }

    static boolean isWanted(Subject test) {
        return link.wants(test.message());
    }

    /** The detail is a {@code Throwable}, a reason, or null. */
    static synchronized void report(int kind, Subject subject, Object detail) {
        String running = RUNNING.get();
        if (running != null && (kind == STARTED || !running.equals(subject.id))) {
            return;
        }
        if (undescribed) {
            undescribed = false;
            link.describe(describeJvm());
        }
        Message notice = subject.message().number(kind);
        boolean wasPaused = Probes.pause(true);
        try {
            if (kind == FAILED) {
                notice.failure(detail == null ? new AssertionError() : (Throwable) detail);
            } else if (detail instanceof Throwable) {
                notice.text(Printer.message((Throwable) detail));
            } else {
                notice.text((String) detail);
            }
        } finally {
            Probes.pause(wasPaused);
        }
        if (kind == STARTED) {
            RUNNING.set(subject.id);
        } else if (kind == FINISHED) {
            RUNNING.remove();
        }
        Probes.mark(notices++, kind == STARTED);
        Log.flush();
        link.notice(notice);
    }

    /** What it takes to start a JVM like this one without the build tool. */
    private static Message describeJvm() {
        List<String> options =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        for (String key : System.getProperties().stringPropertyNames()) {
            options.add("-D" + key + "=" + System.getProperty(key));
        }
        String classPath =
                System.getProperty(
                                "surefire.test.class.path", System.getProperty("java.class.path"))
                        + File.pathSeparator
                        + System.getProperty("jdk.module.path", "");
        return new Message()
                .text(System.getProperty("java.home"))
                .text(System.getProperty("user.dir"))
                .text(classPath)
                .texts(options);
    }
}
