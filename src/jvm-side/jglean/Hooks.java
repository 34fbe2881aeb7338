package jglean;

import jglean.Reporter.Subject;

import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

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
            Reporter.report(Reporter.STARTED, platform(descriptor), null);
        }
    }

    public static void platformSkipped(Object descriptor, Object reason) {
        if (!isVintage(descriptor)) {
            Reporter.report(Reporter.SKIPPED, platform(descriptor), reason);
        }
    }

    public static void platformFinished(Object descriptor, Object result) {
        String status = ((Enum<?>) call(result, "getStatus")).name();
        if (!status.equals("SUCCESSFUL") && !isVintage(descriptor)) {
            int kind = status.equals("FAILED") ? Reporter.FAILED : Reporter.SKIPPED;
            Reporter.report(kind, platform(descriptor), call(result, "getThrowable"));
        }
        if (isPlatformTest(descriptor)) {
            Reporter.report(Reporter.FINISHED, platform(descriptor), null);
        }
    }

    /** No build tool can name one overload, or a nested test of one subclass. */
    public static void platformExecuting(Object request) {
        if (!Reporter.isInsideTest()) {
            dropUnwanted(call(request, "getRootTestDescriptor"));
        }
    }

    public static void junit4Started(Object description) {
        Reporter.report(Reporter.STARTED, junit4(description), null);
    }

    public static void junit4Failed(Object failure) {
        Object thrown = call(failure, "getException");
        Reporter.report(Reporter.FAILED, junit4(call(failure, "getDescription")), thrown);
    }

    public static void junit4Assumed(Object failure) {
        Object thrown = call(failure, "getException");
        Reporter.report(Reporter.SKIPPED, junit4(call(failure, "getDescription")), thrown);
    }

    public static void junit4Ignored(Object description) {
        Reporter.report(Reporter.SKIPPED, junit4(description), "it is marked @Ignore");
    }

    public static void junit4Finished(Object description) {
        Reporter.report(Reporter.FINISHED, junit4(description), null);
    }

    public static void junit3Started(Object test) {
        Reporter.report(Reporter.STARTED, junit3(test), null);
    }

    public static void junit3Failed(Object test, Object thrown) {
        Reporter.report(Reporter.FAILED, junit3(test), thrown);
    }

    public static void junit3Finished(Object test) {
        Reporter.report(Reporter.FINISHED, junit3(test), null);
    }

    public static void testNgResult(Object result) {
        int status = (Integer) call(result, "getStatus");
        Subject test = testNg(result);
        test.method = (String) call(call(result, "getMethod"), "getMethodName");
        test.id += "#" + test.method;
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
        Reporter.report(Reporter.FAILED, testNg(result), call(result, "getThrowable"));
    }

    /** Returns whether anything wanted is left. */
    private static boolean dropUnwanted(Object descriptor) {
        Subject subject = platform(descriptor);
        if (!subject.method.isEmpty()) {
            return Reporter.isWanted(subject);
        }
        List<Object> children = new ArrayList<>((Collection<?>) call(descriptor, "getChildren"));
        boolean isAnyLeft = children.isEmpty();
        for (Object child : children) {
            if (dropUnwanted(child)) {
                isAnyLeft = true;
            } else {
                call(child, "removeFromHierarchy");
            }
        }
        return isAnyLeft;
    }

    private static boolean isPlatformTest(Object descriptor) {
        return Boolean.TRUE.equals(call(descriptor, "isTest")) && !isVintage(descriptor);
    }

    /** JUnit 4 reports on those tests itself. */
    private static boolean isVintage(Object descriptor) {
        return call(descriptor, "getUniqueId").toString().contains("[engine:junit-vintage]");
    }

    /** The outermost method counts, as a dynamic test may name any source. */
    private static Subject platform(Object descriptor) {
        Subject subject = new Subject();
        subject.id = call(descriptor, "getUniqueId").toString();
        for (Object at = descriptor; at != null; at = call(at, "getParent")) {
            Object source = call(at, "getSource");
            Object method = call(source, "getMethodName");
            if (method != null) {
                subject.classes.clear();
                subject.method = (String) method;
                subject.parameters = (String) call(source, "getMethodParameterTypes");
            }
            Object type = call(source, "getClassName");
            if (type != null) {
                subject.classes.add((String) type);
            }
        }
        return subject;
    }

    /** A display name is {@code method(class)}, and runners add arguments to the method. */
    private static Subject junit4(Object description) {
        Subject subject = new Subject();
        String name = (String) call(description, "getDisplayName");
        int open = name.endsWith(")") ? name.lastIndexOf('(') : -1;
        subject.id = name;
        subject.firstRow = 0;
        subject.classes.add(open < 0 ? name : name.substring(open + 1, name.length() - 1));
        String method = name.substring(0, Math.max(open, 0));
        if (method.startsWith("[") && method.endsWith(")")) {
            method = method.substring(method.lastIndexOf('(') + 1, method.length() - 1);
        }
        method = method.split("[\\[( ]", 2)[0];
        subject.method = method.equals("initializationError") ? "" : method;
        return subject;
    }

    private static Subject junit3(Object test) {
        Subject subject = new Subject();
        boolean wasPaused = Probes.pause(true);
        Object name = call(test, "getName");
        Probes.pause(wasPaused);
        subject.classes.add(test.getClass().getName());
        // A suite that cannot be built holds a made-up test of this name.
        subject.method = name instanceof String && !name.equals("warning") ? (String) name : "";
        subject.id = subject.method + "(" + test.getClass().getName() + ")";
        return subject;
    }

    private static Subject testNg(Object result) {
        Subject subject = new Subject();
        subject.id = String.valueOf(call(call(result, "getTestClass"), "getName"));
        subject.classes.add(subject.id);
        return subject;
    }

    /**
     * Calls a method through a supertype that we may use. Null if there is none, or if the method
     * gives an empty {@code Optional}.
     */
    private static Object call(Object target, String name) {
        Deque<Class<?>> types = new ArrayDeque<>();
        if (target != null) {
            types.add(target.getClass());
        }
        for (Class<?> type; (type = types.poll()) != null; ) {
            try {
                Method method = type.getMethod(name);
                Object result = method.invoke(target);
                return result instanceof Optional ? ((Optional<?>) result).orElse(null) : result;
            } catch (IllegalAccessException hidden) {
                types.addAll(Arrays.asList(type.getInterfaces()));
                if (type.getSuperclass() != null) {
                    types.add(type.getSuperclass());
                }
            } catch (ReflectiveOperationException missing) {
                continue;
            }
        }
        return null;
    }
}
