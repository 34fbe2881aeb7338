package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Guard;
import jglean.runtime.Pipe;
import jglean.runtime.Site;

import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Compiles the drafted tests and runs them in a JVM of their own: at other times, in other places
 * and orders, and with fresh static state. What fails once is taken out.
 */
final class Verifier {
    /** After this many rounds a test that fails goes whole, and not one assertion at a time. */
    private static final int PATIENT_ROUNDS = 5;

    private static final int MAX_STEPS = 20 * Runner.MAX_STEPS;

    private final Job job;
    private final TestClass tests;
    private final Set<Integer> hung;
    private int unstable;

    Verifier(Job job, TestClass tests) {
        this.job = job;
        this.tests = tests;
        hung = job.hung();
    }

    void run() throws IOException, ReflectiveOperationException {
        Javac javac = new Javac(job);
        int round = 0;
        while (!passes(javac.compile(tests), round < PATIENT_ROUNDS)) {
            round++;
        }
        Pipe.tell("dropped", unstable, javac.refused);
        reportCoverage();
        Pipe.tell("source", tests.methods.size(), tests.text().source);
    }

    private boolean passes(Map<String, byte[]> classes, boolean isPatient)
            throws IOException, ReflectiveOperationException {
        TestClass.Text text = tests.text();
        Map<Draft, Draft.Line> failures = new LinkedHashMap<>();
        List<Draft> order = new ArrayList<>(tests.methods);
        Coverage.open(Coverage.sites);
        Coverage.touchedCount = 0;
        for (Setting setting : Setting.values()) {
            setting.apply();
            Class<?> compiled = new Loader(job, classes).loadClass(tests.qualifiedName());
            // The second pass runs each test after all the others.
            for (int pass = 0; pass < 2; pass++) {
                for (Draft test : order) {
                    int line = failingLine(compiled, test.name);
                    if (line >= 0) {
                        failures.putIfAbsent(test, text.statements.get(line));
                    }
                }
            }
            if (setting.ordinal() % 2 == 0) {
                Collections.reverse(order);
            } else {
                Collections.shuffle(order, new Random(setting.ordinal()));
            }
        }
        Setting.USUAL.apply();
        for (Map.Entry<Draft, Draft.Line> failure : failures.entrySet()) {
            Pipe.tell(
                    "log",
                    "a rerun failed at "
                            + (failure.getValue() == null
                                    ? failure.getKey().name
                                    : failure.getValue().text));
            tests.weaken(failure.getKey(), isPatient ? failure.getValue() : null);
        }
        unstable += failures.size();
        return failures.isEmpty();
    }

    /** -1 if the test passes, and 0 if it fails at no line of its own. */
    private int failingLine(Class<?> compiled, String name) throws ReflectiveOperationException {
        Constructor<?> constructor = compiled.getDeclaredConstructor();
        Method test = compiled.getDeclaredMethod(name);
        AccessibleObject.setAccessible(new AccessibleObject[] {constructor, test}, true);
        try {
            if (hung.contains(Guard.begin(MAX_STEPS))) {
                return 0;
            }
            test.invoke(constructor.newInstance());
            return Guard.reason == null ? -1 : 0;
        } catch (InvocationTargetException failure) {
            for (StackTraceElement frame : failure.getCause().getStackTrace()) {
                if (frame.getClassName().equals(compiled.getName())) {
                    return frame.getLineNumber();
                }
            }
            return 0;
        } finally {
            Guard.end();
        }
    }

    private static void reportCoverage() {
        BitSet passed = new BitSet();
        for (int feature = 0; feature < Coverage.sites.length * Coverage.OUTCOMES; feature++) {
            if (Coverage.hits[feature] > 0 || Coverage.initialized[feature]) {
                passed.set(Goals.passing(feature / Coverage.OUTCOMES, feature % Coverage.OUTCOMES));
            }
        }
        for (int site = 0; site < Coverage.sites.length; site++) {
            Site at = Coverage.sites[site];
            for (int side = 0; side < at.branches(); side++) {
                Pipe.tell("branch", passed.get(site * Goals.PER_SITE + side), at.line);
            }
        }
    }
}
