package jglean.launch;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;

/** Runs one JUnit 3 or 4 test, given its class and its method. Exits with 1 if it fails. */
public final class JUnit4Launcher extends Filter {
    private final String method;

    private JUnit4Launcher(String method) {
        this.method = method;
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        Class<?> type = Class.forName(arguments[0], false, ClassLoader.getSystemClassLoader());
        Request request = Request.aClass(type).filterWith(new JUnit4Launcher(arguments[1]));
        Result result = new JUnitCore().run(request);
        for (Failure failure : result.getFailures()) {
            System.err.println(failure.getException());
        }
        System.exit(result.wasSuccessful() ? 0 : 1);
    }

    @Override
    public boolean shouldRun(Description description) {
        for (Description child : description.getChildren()) {
            if (shouldRun(child)) {
                return true;
            }
        }
        // Parameterised runners append their arguments to the name.
        String name = description.getMethodName();
        return name != null && name.split("[\\[( ]", 2)[0].equals(method);
    }

    @Override
    public String describe() {
        return method;
    }
}
