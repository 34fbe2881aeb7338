package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Guard;
import jglean.runtime.Pipe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Runs the drafted tests on one of the machines: at other times, in other places and orders, and
 * with fresh static state. What fails once is taken out.
 */
final class Verifier {
    /** After this many rounds a test that fails goes whole, and not one assertion at a time. */
    private static final int PATIENT_ROUNDS = 5;

    private final Job job;
    private final TestClass tests;
    private final int machine;
    private final Map<Draft, TestRun.Failure> failures = new LinkedHashMap<>();

    Verifier(Job job, TestClass tests) {
        this.job = job;
        this.tests = tests;
        machine = (int) job.number("machine");
    }

    void run() throws IOException, ReflectiveOperationException {
        Javac javac = null;
        for (int round = 0; tests.classes == null || !passes(round < PATIENT_ROUNDS); round++) {
            javac = javac == null ? new Javac(job) : javac;
            tests.classes = javac.compile(tests);
        }
        if (javac != null) {
            Pipe.tell("weakened");
            Pipe.send("drafted", tests.toBytes());
        }
        Pipe.tell("dropped", tests.unstable, tests.refused);
        for (String method : tests.varying) {
            Pipe.tell("stopped", Guard.Reason.MACHINE.ordinal(), method);
        }
        reportCoverage();
        Pipe.tell("source", tests.methods.size(), tests.text().source);
    }

    private boolean passes(boolean isPatient) throws IOException, ReflectiveOperationException {
        failures.clear();
        List<Draft> order = new ArrayList<>(tests.methods);
        for (int i = 0; i < Setting.PER_MACHINE; i++) {
            // Only the last setting's coverage counts. The search has fitted its calls to the
            // first.
            Coverage.open(Coverage.sites);
            Coverage.touchedCount = 0;
            int number = machine * Setting.PER_MACHINE + i;
            Setting.numbered(number).apply();
            TestRun run = new TestRun(job, tests.classes);
            // The second pass runs each test after all the others.
            Set<Draft> first = runAll(run, order);
            Set<Draft> second = runAll(run, order);
            for (Draft test : order) {
                // A run has left something behind, so a weaker assertion would not make it safe.
                if (first.contains(test) != second.contains(test)) {
                    failures.get(test).stopped = Guard.Reason.GLOBAL;
                }
            }
            if (i == 0) {
                for (Draft test : order) {
                    sweep(run, test);
                }
            }
            if (number % 2 == 0) {
                Collections.reverse(order);
            } else {
                Collections.shuffle(order, new Random(number));
            }
        }
        Setting.USUAL.apply();
        TestClass.Text text = tests.text();
        for (Draft test : failures.keySet()) {
            TestRun.Failure failure = failures.get(test);
            Draft.Line line = failure.stopped == null ? text.statements.get(failure.line) : null;
            Object why =
                    failure.stopped == null ? failure.thrown.getClass().getName() : failure.stopped;
            String where = line == null ? test.name : line.code.text;
            Pipe.tell("log", "a rerun failed at " + where + ": " + why);
            if (test.pinned != null) {
                tests.varying.add(test.pinned);
            }
            tests.weaken(test, isPatient ? line : null);
        }
        tests.unstable += failures.size();
        return failures.isEmpty();
    }

    /** Returns the tests that failed. */
    private Set<Draft> runAll(TestRun run, List<Draft> order) throws ReflectiveOperationException {
        Set<Draft> failed = new HashSet<>();
        for (Draft test : order) {
            if (fails(run, test)) {
                failed.add(test);
            }
        }
        return failed;
    }

    private boolean fails(TestRun run, Draft test) throws ReflectiveOperationException {
        TestRun.Failure failure = run.run(test.name);
        if (failure != null) {
            failures.putIfAbsent(test, failure);
        }
        return failure != null;
    }

    /** Tries many more settings on a test that looks at one. */
    private void sweep(TestRun run, Draft test) throws ReflectiveOperationException {
        Setting.USUAL.apply();
        if (failures.containsKey(test) || fails(run, test)) {
            return;
        }
        for (Setting setting : Setting.moreForLastCall(machine)) {
            setting.apply();
            if (fails(run, test)) {
                return;
            }
        }
    }

    private static void reportCoverage() {
        BitSet passed = new BitSet();
        for (int feature = 0; feature < Coverage.sites.length * Coverage.OUTCOMES; feature++) {
            if (Coverage.hits[feature] > 0) {
                passed.set(Goals.passing(feature / Coverage.OUTCOMES, feature % Coverage.OUTCOMES));
            }
        }
        Goals.report(passed, Goals.passedMarks());
    }
}
