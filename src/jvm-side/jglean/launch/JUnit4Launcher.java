package jglean.launch;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;

import java.util.Arrays;
import java.util.List;

/** Runs JUnit 3 or 4 tests. Each argument is {@code Class} or {@code Class#method#method}. */
public final class JUnit4Launcher extends Filter {
    private final List<String> methods;

    private JUnit4Launcher(List<String> methods) {
        this.methods = methods;
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        for (String argument : arguments) {
            List<String> parts = Arrays.asList(argument.split("#"));
            Class<?> type = Class.forName(parts.get(0), false, ClassLoader.getSystemClassLoader());
            Request request = Request.aClass(type);
            if (parts.size() > 1) {
                request = request.filterWith(new JUnit4Launcher(parts.subList(1, parts.size())));
            }
            new JUnitCore().run(request);
        }
        System.exit(0);
    }

    @Override
    public boolean shouldRun(Description description) {
        for (Description child : description.getChildren()) {
            if (shouldRun(child)) {
                return true;
            }
        }
        // Parameterised runners add their arguments before or after the name.
        String name = description.getDisplayName();
        for (String method : methods) {
            if (name.split("[\\[( ]", 2)[0].equals(method)
                    || name.startsWith("[") && name.contains("(" + method + ")")) {
                return true;
            }
        }
        return name.startsWith("initializationError");
    }

    @Override
    public String describe() {
        return methods.toString();
    }
}
