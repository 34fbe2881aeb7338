package jglean.search;

import jglean.runtime.Guard;
import jglean.runtime.Statics;

import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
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

    TestRun(Job job, Map<String, byte[]> classes) throws IOException, ClassNotFoundException {
        compiled = Loader.open(job, classes).loadClass(job.qualified(job.text("name")));
        hung = job.hung();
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
                test.invoke(constructor.newInstance());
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

    private int lineOf(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getClassName().equals(compiled.getName())) {
                return Math.max(0, frame.getLineNumber());
            }
        }
        return 0;
    }
}
