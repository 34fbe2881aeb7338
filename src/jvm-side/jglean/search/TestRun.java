package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Statics;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;

/** A class of compiled tests with fresh static state, to be run under the guards. */
final class TestRun {
    private static final int MAX_STEPS = 20 * Runner.MAX_STEPS;

    /** How a test has failed. It has thrown, been stopped, or both. */
    static final class Failure {
        Throwable thrown;
        Guard.Reason stopped;

        /** 0 if it failed at no line of its own. */
        int line;
    }

    private final Class<?> compiled;
    private final Set<Integer> hung;

    /** Null unless the tests use Mockito. */
    private final Tools mockito;

    TestRun(Job job, Map<String, byte[]> classes) throws IOException, ReflectiveOperationException {
        Loader loader = Loader.open(job, classes);
        String name = job.qualified(job.text("name"));
        compiled = loader.loadClass(name);
        hung = job.hung();
        // The names of all classes that it uses stand in its class file.
        boolean mocks =
                new String(classes.get(name), StandardCharsets.ISO_8859_1).contains("org/mockito/");
        mockito = mocks && loader.tools.hasMockito() ? loader.tools : null;
        if (mockito != null) {
            mockito.warmUp();
        }
    }

    /** Null if the test passes. */
    Failure run(String name) throws ReflectiveOperationException {
        Constructor<?> constructor = compiled.getDeclaredConstructor();
        Method test = compiled.getDeclaredMethod(name);
        AccessibleObject.setAccessible(new AccessibleObject[] {constructor, test}, true);
        Failure failure = new Failure();
        try {
            if (hung.contains(Guard.begin(MAX_STEPS))) {
                Guard.reason = Guard.Reason.HANG;
            } else {
                Statics.beginCase();
                runAsFramework(constructor.newInstance(), test);
            }
        } catch (InvocationTargetException failed) {
            failure.thrown = failed.getCause();
            failure.line = lineOf(failure.thrown);
        } finally {
            Guard.end();
        }
        failure.stopped = Guard.reason == null ? Statics.whyBroken(failure.thrown) : Guard.reason;
        return failure.thrown == null && failure.stopped == null ? null : failure;
    }

    private void runAsFramework(Object instance, Method test) throws ReflectiveOperationException {
        Tools.Session session = mockito == null ? null : mockito.startMocking(instance);
        InvocationTargetException failure = null;
        try {
            runHooks(instance, "Before");
            test.invoke(instance);
        } catch (InvocationTargetException failed) {
            failure = failed;
        }
        try {
            try {
                runHooks(instance, "After");
            } finally {
                if (session != null) {
                    session.finish();
                }
            }
        } catch (InvocationTargetException failed) {
            // A test that fails leaves stubs unused, which is not its first fault.
            failure = failure == null ? failed : failure;
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void runHooks(Object instance, String when) throws ReflectiveOperationException {
        for (Member member : Members.declared(compiled)) {
            for (Annotation annotation : ((AnnotatedElement) member).getAnnotations()) {
                if (annotation.annotationType().getSimpleName().startsWith(when)) {
                    ((Method) member).setAccessible(true);
                    ((Method) member).invoke(instance);
                }
            }
        }
    }

    private int lineOf(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getClassName().equals(compiled.getName())) {
                return Math.max(0, frame.getLineNumber());
            }
        }
        return 0;
    }
}
