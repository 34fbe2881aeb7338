package jglean;

import static jglean.Reflection.call;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Drops the tests that jglean does not want from those that a framework has found. So tests are
 * chosen by one rule under every build tool, and none of those need know their names.
 */
public final class Selection {
    /**
     * The classes of which a test has been kept. Tests are looked at from the last to the first.
     */
    private final Set<String> begun = new HashSet<>();

    private Selection() {}

    private boolean keeps(Subject test) {
        String type = test.classes.isEmpty() ? "" : test.classes.get(0);
        boolean isKept = Reporter.isWanted(test) || test.isOrdered && begun.contains(type);
        if (isKept) {
            begun.add(type);
        }
        return isKept;
    }

    private static <T> List<T> backwards(Collection<T> items) {
        List<T> reversed = new ArrayList<>(items);
        Collections.reverse(reversed);
        return reversed;
    }

    static void prunePlatform(Object root) {
        new Selection().keepsPlatform(root);
    }

    private boolean keepsPlatform(Object descriptor) {
        Subject subject = Subject.ofPlatform(descriptor);
        if (!subject.method.isEmpty()) {
            return keeps(subject);
        }
        List<Object> children = Reflection.list(descriptor, "getChildren");
        boolean isAnyLeft = children.isEmpty();
        for (Object child : backwards(children)) {
            if (keepsPlatform(child)) {
                isAnyLeft = true;
            } else {
                call(child, "removeFromHierarchy");
            }
        }
        return isAnyLeft;
    }

    /** For a filter, which sees one test at a time and so cannot tell which come first. */
    public static boolean mayRun(Object description, Class<?> runner) {
        Subject.RUNNER.set(runner.getName());
        return Subject.isOrdered(runner) || new Selection().keepsJUnit4(description);
    }

    /** The runner is a {@code ParentRunner}. */
    static void pruneJUnit4(Object runner) throws ReflectiveOperationException {
        Class<?> type = (Class<?>) call(call(runner, "getTestClass"), "getJavaClass");
        if (type != null) {
            Subject.RUNNER.set(type.getName());
        }
        Class<?> parent = runner.getClass();
        while (!parent.getName().equals("org.junit.runners.ParentRunner")) {
            parent = parent.getSuperclass();
        }
        Object children = Reflection.method(parent, "getFilteredChildren").invoke(runner);
        Method describe = Reflection.method(parent, "describeChild");
        Selection selection = new Selection();
        List<Object> kept = new ArrayList<>();
        for (Object child : backwards((Collection<?>) children)) {
            if (selection.keepsJUnit4(describe.invoke(runner, child))) {
                kept.add(0, child);
            }
        }
        Reflection.field(parent, "filteredChildren", "fFilteredChildren").set(runner, kept);
    }

    private boolean keepsJUnit4(Object description) {
        List<Object> children = Reflection.list(description, "getChildren");
        if (children.isEmpty()) {
            Subject subject = Subject.ofJUnit4(description);
            return subject.method.isEmpty() || keeps(subject);
        }
        return backwards(children).stream().anyMatch(this::keepsJUnit4);
    }

    /** A suite also holds suites, which are pruned when they run. */
    static void pruneJUnit3(Object suite) throws ReflectiveOperationException {
        Class<?> type = suite.getClass();
        while (!type.getName().equals("junit.framework.TestSuite")) {
            type = type.getSuperclass();
        }
        Class<?> testCase = Class.forName("junit.framework.TestCase", false, type.getClassLoader());
        List<?> tests = (List<?>) Reflection.field(type, "fTests").get(suite);
        for (Object test : new ArrayList<>(tests)) {
            Subject subject = Subject.ofJUnit3(test);
            if (testCase.isInstance(test)
                    && !subject.method.isEmpty()
                    && !Reporter.isWanted(subject)) {
                tests.remove(test);
            }
        }
    }

    static void pruneTestNg(Object runner) throws ReflectiveOperationException {
        Method add = Reflection.method(runner.getClass(), "addMethodInterceptor");
        Class<?> type = add.getParameterTypes()[0];
        Selection selection = new Selection();
        InvocationHandler interceptor =
                (proxy, method, arguments) -> {
                    if (method.getName().equals("intercept")) {
                        return selection.keptOfTestNg((List<?>) arguments[0]);
                    }
                    // The only other method of a listener asks whether it is enabled.
                    boolean isOfObject = method.getDeclaringClass() == Object.class;
                    return isOfObject ? method.invoke(selection, arguments) : Boolean.TRUE;
                };
        Class<?>[] types = {type};
        add.invoke(runner, Proxy.newProxyInstance(type.getClassLoader(), types, interceptor));
    }

    private List<Object> keptOfTestNg(List<?> instances) {
        List<Object> sorted = new ArrayList<>(instances);
        sorted.sort(Comparator.comparing(it -> Subject.priority(call(it, "getMethod"))));
        List<Object> kept = new ArrayList<>();
        for (Object instance : backwards(sorted)) {
            if (keeps(Subject.ofTestNg(call(instance, "getMethod")))) {
                kept.add(0, instance);
            }
        }
        return kept;
    }
}
