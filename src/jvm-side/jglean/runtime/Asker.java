package jglean.runtime;

import jglean.Gates;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Whose code has come to a gate. classes.rs knows the first three by their names. */
public enum Asker {
    /** The project's classes, the class under test wherever it lies, and the test itself. */
    PROJECT,
    LIBRARY,
    /** A logging framework. What it looks up decides what is logged, and no result. */
    LOGGING,
    /** The JDK on its own behalf, as when it loads or initializes a class. */
    JDK,
    /** The helpers that make a test's files, and that swap the standard streams. */
    FIXTURE,
    /** What runs and judges a test, such as JUnit and Mockito. */
    TOOL;

    /** As in classes.rs. */
    private static final String[] TEST_LIBRARIES = {
        "jglean.launch.",
        "junit.",
        "net.bytebuddy.",
        "org.apiguardian.",
        "org.assertj.",
        "org.hamcrest.",
        "org.junit.",
        "org.mockito.",
        "org.objenesis.",
        "org.opentest4j.",
    };

    private static final Map<String, Asker> BY_CLASS = new ConcurrentHashMap<>();

    /** These only hand a request on. */
    private static final String[] FORWARDERS = {
        "java.lang.Boolean",
        "java.lang.Integer",
        "java.lang.Long",
        "java.lang.System",
        "java.lang.invoke.DelegatingMethodHandle$Holder",
        "java.lang.invoke.DirectMethodHandle$Holder",
        "java.lang.invoke.Invokers$Holder",
        "java.lang.invoke.LambdaForm$",
        "java.lang.reflect.Constructor",
        "java.lang.reflect.Method",
        "jdk.internal.reflect.",
        "sun.reflect.",
    };

    /** These read the JDK's configuration and the class path. */
    private static final String[] HOUSEKEEPERS = {
        "java.lang.ClassLoader",
        "java.net.URLClassLoader",
        "java.util.ServiceLoader",
        "java.util.logging.",
        "javax.crypto.JceSecurity",
        "jdk.internal.loader.",
        "sun.misc.URLClassPath",
        "sun.security.",
        "sun.util.",
    };

    public void owns(String className) {
        BY_CLASS.put(className, this);
    }

    public static Asker of(String className) {
        int lambda = className.indexOf("$$Lambda");
        Asker known = BY_CLASS.get(lambda < 0 ? className : className.substring(0, lambda));
        if (known != null) {
            return known;
        }
        if (startsWithAny(className, TEST_LIBRARIES)) {
            return TOOL;
        }
        // The search calls the JDK in a test's place.
        return Gates.isOfJdk(className) ? JDK : className.startsWith("jglean.") ? PROJECT : LIBRARY;
    }

    /** Who called the method that holds the probe. */
    static Asker ofMethod() {
        return ofMethod(FORWARDERS);
    }

    static Asker ofMethod(String[] forwarders) {
        String holder = null;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (holder == null && isProbe(name)) {
                continue;
            }
            // What the JDK does to set up an object or a class is its own business.
            boolean setsUp = holder != null && frame.getMethodName().startsWith("<");
            holder = holder == null ? name : holder;
            if (of(name) != JDK) {
                return of(frame);
            }
            if (setsUp || !name.equals(holder) && !startsWithAny(name, forwarders)) {
                return JDK;
            }
        }
        return JDK;
    }

    /** For whom the JDK is at work, through however many of its classes. */
    static Asker behindJdk() {
        return behindJdk(true);
    }

    /** As {@link #behindJdk}, though the JDK were at its own work. */
    static Asker nearest() {
        return behindJdk(false);
    }

    private static Asker behindJdk(boolean hasOwnWork) {
        boolean isPastProbe = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (!isPastProbe && isProbe(name)) {
                continue;
            }
            isPastProbe = true;
            if (of(name) != JDK) {
                return of(frame);
            }
            boolean initializes = frame.getMethodName().equals("<clinit>");
            if (hasOwnWork && (initializes || startsWithAny(name, HOUSEKEEPERS))) {
                return JDK;
            }
        }
        return JDK;
    }

    private static Asker of(StackTraceElement frame) {
        return Fixtures.isHelper(frame) ? FIXTURE : of(frame.getClassName());
    }

    private static boolean isProbe(String name) {
        return name.startsWith("jglean.runtime.") || name.startsWith("jglean.Gates");
    }

    private static boolean startsWithAny(String name, String[] prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
