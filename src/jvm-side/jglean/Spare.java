package jglean;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;

/** Lets a JVM start, and warm its framework up, before jglean knows which tests it is to run. */
public final class Spare {
    /** While this is set, jglean hears of no test. */
    static volatile boolean isWarmingUp;

    private Spare() {}

    /**
     * Waits for the names of the classes. A launcher's only argument is a class to warm up with.
     */
    public static String[] awaitClasses(String[] arguments) {
        if (arguments.length > 0) {
            warmUp(arguments[0]);
        }
        return Reporter.link().awaitClasses();
    }

    private static void warmUp(String runnable) {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(new WithoutPlugIns(usual));
        isWarmingUp = true;
        try {
            ((Runnable) usual.loadClass(runnable).getConstructor().newInstance()).run();
        } catch (ReflectiveOperationException | LinkageError | RuntimeException otherRelease) {
            // The tests only start more slowly.
        } finally {
            isWarmingUp = false;
            thread.setContextClassLoader(usual);
        }
    }

    /** Hides the project's listeners, extensions and settings, which must not run twice. */
    private static final class WithoutPlugIns extends ClassLoader {
        WithoutPlugIns(ClassLoader parent) {
            super(parent);
        }

        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            boolean isShown = name.endsWith(".TestEngine");
            return isShown ? super.getResources(name) : Collections.emptyEnumeration();
        }

        @Override
        public URL getResource(String name) {
            return null;
        }
    }
}
