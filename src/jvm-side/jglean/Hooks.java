package jglean;

import static jglean.Reflection.call;

/**
 * What the test frameworks call, where {@code hooks.rs} says. They are not on the agent's class
 * path, and come in many releases, so their objects are read by reflection.
 */
public final class Hooks {
    private static final int TESTNG_SKIP = 3;
    private static final int TESTNG_FAILURE = 2;
    private static final int TESTNG_STARTED = 16;

    private Hooks() {}

    public static void platformStarted(Object descriptor) {
        if (isPlatformTest(descriptor)) {
            Reporter.report(Reporter.STARTED, Subject.ofPlatform(descriptor), null);
        }
    }

    public static void platformSkipped(Object descriptor, Object reason) {
        if (!isVintage(descriptor)) {
            Reporter.report(Reporter.SKIPPED, Subject.ofPlatform(descriptor), reason);
        }
    }

    public static void platformFinished(Object descriptor, Object result) {
        String status = ((Enum<?>) call(result, "getStatus")).name();
        if (!status.equals("SUCCESSFUL") && !isVintage(descriptor)) {
            int kind = status.equals("FAILED") ? Reporter.FAILED : Reporter.SKIPPED;
            Reporter.report(kind, Subject.ofPlatform(descriptor), call(result, "getThrowable"));
        }
        if (isPlatformTest(descriptor)) {
            Reporter.report(Reporter.FINISHED, Subject.ofPlatform(descriptor), null);
        } else if (!Reporter.isInsideTest() && !Boolean.TRUE.equals(call(descriptor, "isTest"))) {
            Reach.cut(Reach.Cut.CLASS_ENDED);
        }
    }

    public static void platformExecuting(Object request) {
        Reach.cut(Reach.Cut.DISCOVERED);
        prune(() -> Selection.prunePlatform(call(request, "getRootTestDescriptor")));
    }

    public static void junit4Running(Object runner) {
        prune(() -> Selection.pruneJUnit4(runner));
    }

    public static void junit3Running(Object suite) {
        prune(() -> Selection.pruneJUnit3(suite));
    }

    public static void testNgRunning(Object runner) {
        prune(() -> Selection.pruneTestNg(runner));
    }

    public static void junit4Started(Object description) {
        Reporter.report(Reporter.STARTED, Subject.ofJUnit4(description), null);
    }

    public static void junit4Failed(Object failure) {
        Object thrown = call(failure, "getException");
        Reporter.report(Reporter.FAILED, Subject.ofJUnit4(call(failure, "getDescription")), thrown);
    }

    public static void junit4Assumed(Object failure) {
        Object thrown = call(failure, "getException");
        Reporter.report(
                Reporter.SKIPPED, Subject.ofJUnit4(call(failure, "getDescription")), thrown);
    }

    public static void junit4Ignored(Object description) {
        Reporter.report(Reporter.SKIPPED, Subject.ofJUnit4(description), "it is marked @Ignore");
    }

    public static void junit4Finished(Object description) {
        Reporter.report(Reporter.FINISHED, Subject.ofJUnit4(description), null);
    }

    public static void junit3Started(Object test) {
        Reporter.report(Reporter.STARTED, Subject.ofJUnit3(test), null);
    }

    public static void junit3Failed(Object test, Object thrown) {
        Reporter.report(Reporter.FAILED, Subject.ofJUnit3(test), thrown);
    }

    public static void junit3Finished(Object test) {
        Reporter.report(Reporter.FINISHED, Subject.ofJUnit3(test), null);
    }

    public static void testNgResult(Object result) {
        int status = (Integer) call(result, "getStatus");
        Subject test = Subject.ofTestNg(call(result, "getMethod"));
        if (status == TESTNG_STARTED) {
            Reporter.report(Reporter.STARTED, test, null);
            return;
        } else if (status == TESTNG_FAILURE || status == TESTNG_SKIP) {
            int kind = status == TESTNG_SKIP ? Reporter.SKIPPED : Reporter.FAILED;
            Reporter.report(kind, test, call(result, "getThrowable"));
        }
        Reporter.report(Reporter.FINISHED, test, null);
    }

    public static void testNgFixtureFailed(Object result) {
        Reporter.report(
                Reporter.FAILED, Subject.ofTestNgClass(result), call(result, "getThrowable"));
    }

    private interface Pruning {
        void run() throws ReflectiveOperationException;
    }

    /** What a test runs by itself stays whole. So does what an unknown release keeps otherwise. */
    private static void prune(Pruning pruning) {
        try {
            if (!Reporter.isInsideTest()) {
                pruning.run();
            }
        } catch (ReflectiveOperationException | RuntimeException unknownRelease) {
            System.err.println("jglean runs more tests than it needs: " + unknownRelease);
        }
    }

    private static boolean isPlatformTest(Object descriptor) {
        return Boolean.TRUE.equals(call(descriptor, "isTest")) && !isVintage(descriptor);
    }

    /** JUnit 4 reports on those tests itself. */
    private static boolean isVintage(Object descriptor) {
        return call(descriptor, "getUniqueId").toString().contains("[engine:junit-vintage]");
    }
}
