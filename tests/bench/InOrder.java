import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the JUnit 4 tests that one file lists, in that order, and lists the failures in another. */
public final class InOrder extends Filter {
    private final List<String> methods = new ArrayList<>();

    public static void main(String[] files) throws Exception {
        Map<String, InOrder> classes = new LinkedHashMap<>();
        for (String test : Files.readAllLines(Paths.get(files[0]))) {
            String[] parts = test.split("#");
            classes.computeIfAbsent(parts[0], it -> new InOrder()).methods.add(parts[1]);
        }
        try (PrintWriter out = new PrintWriter(files[1], "UTF-8")) {
            for (Map.Entry<String, InOrder> entry : classes.entrySet()) {
                InOrder order = entry.getValue();
                Request request = Request.aClass(Class.forName(entry.getKey())).filterWith(order);
                request = request.sortWith(Comparator.comparing(order::positionOf));
                for (Failure failure : new JUnitCore().run(request).getFailures()) {
                    String test = entry.getKey() + "#" + failure.getDescription().getMethodName();
                    String message = String.valueOf(failure.getMessage()).replaceAll("\\s", " ");
                    out.printf(
                            "%s\t%s\t%s%n",
                            test, failure.getException().getClass().getName(), message);
                }
            }
        }
        System.exit(0);
    }

    private int positionOf(Description test) {
        return methods.indexOf(test.getMethodName());
    }

    @Override
    public boolean shouldRun(Description test) {
        return test.isSuite() || positionOf(test) >= 0;
    }

    @Override
    public String describe() {
        return methods.toString();
    }
}
