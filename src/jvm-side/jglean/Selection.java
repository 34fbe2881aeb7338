package jglean;

import static jglean.Reflection.call;

import static java.util.stream.Collectors.toList;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;

/**
 * Drops the tests that jglean does not want from those that a framework has found, and puts the
 * others in order. So tests are chosen by one rule under every build tool, and none of those need
 * know their names. Unless jglean asks for an order, all tests have one rank and stay in place.
 */
public final class Selection {
    static final int DROPPED = 0;
    static final int FIRST = 1;

    /**
     * The rank of the test that was last kept of each class. Tests are looked at from the last to
     * the first.
     */
    private final Map<String, Integer> begun = new HashMap<>();

    private Selection() {}

    private int rank(Subject test) {
        String type = test.classes.isEmpty() ? "" : test.classes.get(0);
        int rank = Reporter.rankOf(test);
        if (rank == DROPPED && test.isOrdered) {
            return begun.getOrDefault(type, DROPPED);
        } else if (rank != DROPPED) {
            begun.put(type, rank);
        }
        return rank;
    }

    private interface Ranking {
        int rank(Object item) throws ReflectiveOperationException;
    }

    /** Some tests, or what holds them, in the order in which they are to run. */
    private static final class Kept {
        final List<Object> items = new ArrayList<>();

        /** That of the first. */
        int rank = DROPPED;

        Kept(Collection<?> all, Ranking ranking) {
            List<Object> backwards = new ArrayList<>(all);
            Collections.reverse(backwards);
            Map<Object, Integer> ranks = new IdentityHashMap<>();
            for (Object item : backwards) {
                int own;
                try {
                    own = ranking.rank(item);
                } catch (ReflectiveOperationException unknownRelease) {
                    throw new IllegalStateException(unknownRelease);
                }
                if (own != DROPPED) {
                    ranks.put(item, own);
                    items.add(item);
                    rank = rank == DROPPED ? own : Math.min(rank, own);
                }
            }
            Collections.reverse(items);
            items.sort(Comparator.comparing(ranks::get));
        }
    }

    static void prunePlatform(Object root) throws ReflectiveOperationException {
        new Selection().rankPlatform(root);
    }

    private int rankPlatform(Object descriptor) throws ReflectiveOperationException {
        Subject subject = Subject.ofPlatform(descriptor);
        if (!subject.method.isEmpty()) {
            return rank(subject);
        }
        List<Object> children = new ArrayList<>(Reflection.list(descriptor, "getChildren"));
        Kept kept = new Kept(children, this::rankPlatform);
        Set<Object> left = new HashSet<>(kept.items);
        for (Object child : children) {
            if (!left.contains(child)) {
                call(child, "removeFromHierarchy");
            }
        }
        if (!children.stream().filter(left::contains).collect(toList()).equals(kept.items)) {
            for (Object child : kept.items) {
                Reflection.method(descriptor.getClass(), "removeChild").invoke(descriptor, child);
                Reflection.method(descriptor.getClass(), "addChild").invoke(descriptor, child);
            }
        }
        return children.isEmpty() ? FIRST : kept.rank;
    }

    /** For a filter, which sees one test at a time and so cannot tell which come first. */
    public static boolean mayRun(Object description, Class<?> runner) {
        Subject.RUNNER.set(runner.getName());
        return Subject.isOrdered(runner) || new Selection().rankJUnit4(description) != DROPPED;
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
        Ranking ranking = child -> selection.rankJUnit4(describe.invoke(runner, child));
        List<Object> kept = new Kept((Collection<?>) children, ranking).items;
        Reflection.field(parent, "filteredChildren", "fFilteredChildren").set(runner, kept);
    }

    private int rankJUnit4(Object description) {
        List<Object> children = Reflection.list(description, "getChildren");
        if (children.isEmpty()) {
            Subject subject = Subject.ofJUnit4(description);
            return subject.method.isEmpty() ? FIRST : rank(subject);
        }
        return new Kept(children, this::rankJUnit4).rank;
    }

    /** A suite also holds suites, which are pruned when they run. */
    static void pruneJUnit3(Object suite) throws ReflectiveOperationException {
        Class<?> type = suite.getClass();
        while (!type.getName().equals("junit.framework.TestSuite")) {
            type = type.getSuperclass();
        }
        Class<?> testCase = Class.forName("junit.framework.TestCase", false, type.getClassLoader());
        Ranking ranking =
                test -> {
                    Subject subject = Subject.ofJUnit3(test);
                    boolean isTest = testCase.isInstance(test) && !subject.method.isEmpty();
                    return isTest ? Reporter.rankOf(subject) : FIRST;
                };
        Field tests = Reflection.field(type, "fTests");
        tests.set(suite, new Vector<>(new Kept((List<?>) tests.get(suite), ranking).items));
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
        return new Kept(sorted, it -> rank(Subject.ofTestNg(call(it, "getMethod")))).items;
    }
}
