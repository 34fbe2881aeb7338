package jglean.launch;

import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Gives the search each JUnit 3 or 4 test of a class, as a way to run it and see if it passes. */
public final class JUnit4Finder implements Function<Class<?>, Map<String, BooleanSupplier>> {
    @Override
    public Map<String, BooleanSupplier> apply(Class<?> type) {
        Map<String, BooleanSupplier> tests = new LinkedHashMap<>();
        boolean hasTests = junit.framework.TestCase.class.isAssignableFrom(type);
        for (Method method : type.getMethods()) {
            hasTests |= method.isAnnotationPresent(Test.class);
        }
        if (hasTests) {
            collect(type, Request.aClass(type).getRunner().getDescription(), tests);
        }
        return tests;
    }

    private static void collect(
            Class<?> type, Description part, Map<String, BooleanSupplier> tests) {
        if (part.isTest()) {
            tests.put(part.getMethodName(), () -> passes(Request.aClass(type).filterWith(part)));
        }
        for (Description child : part.getChildren()) {
            collect(type, child, tests);
        }
    }

    private static boolean passes(Request test) {
        Result result = new JUnitCore().run(test);
        return result.wasSuccessful() && result.getRunCount() > 0;
    }
}
