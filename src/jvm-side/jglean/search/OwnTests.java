package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Guard;
import jglean.runtime.Machine;
import jglean.runtime.Pipe;
import jglean.runtime.Statics;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Runs the project's tests of the class under the guards, also on its mutants, and says what they
 * meet.
 */
final class OwnTests {
    private static final int MAX_STEPS = 20 * Runner.MAX_STEPS;
    private static final int MAX_TESTS = 400;
    private static final int TRIES_PER_MUTANT = 8;
    private static final int MAX_TRIES = 2000;

    /** One that has passed. */
    private static final class Passing {
        final BooleanSupplier test;
        final BitSet infected = new BitSet();
        final long steps = Guard.steps;

        Passing(BooleanSupplier test) {
            this.test = test;
        }
    }

    private final Job job;
    private final Set<Integer> hung;
    private final List<Passing> passing = new ArrayList<>();
    private final BitSet met = new BitSet();
    private final BitSet marks = new BitSet();

    OwnTests(Job job) {
        this.job = job;
        hung = job.hung();
    }

    void run() throws IOException, ReflectiveOperationException {
        Map<String, byte[]> classes = new HashMap<>();
        List<String> compiled = compile(classes);
        Setting.USUAL.apply();
        // These tests were written for a real clock.
        Machine.epoch = 0;
        Loader loader = Loader.open(job, classes);
        Collaborators.letCallsBeDropped(loader);
        if (loader.tools.hasMockito()) {
            loader.tools.warmUp();
        }
        for (String name : compiled) {
            Map<String, BooleanSupplier> tests = find(loader, name);
            tests.forEach((method, test) -> attempt(name + "#" + method, test));
        }
        Goals.report(met, marks);
        hunt();
        // The ways in which a site was passed make no difference to a branch.
        for (int site = 0; site < Coverage.sites.length; site++) {
            if (met.get(site * Goals.PER_SITE)) {
                met.set(site * Goals.PER_SITE + Goals.THROWING);
            }
        }
        met.stream().forEach(goal -> Pipe.tell("met", goal));
    }

    /** Gives the names of the test classes that compile. */
    private List<String> compile(Map<String, byte[]> classes) {
        Javac javac = new Javac(job);
        List<String> compiled = new ArrayList<>();
        for (String[] row : job.rows("own")) {
            Map<String, byte[]> own = javac.compile(new File(row[1]));
            if (own == null) {
                Pipe.tell("uncounted", row[0] + " (it does not compile without the build)");
            } else {
                classes.putAll(own);
                compiled.add(row[0]);
            }
        }
        // Where tests lie beside the code, javac may have compiled that too.
        String tested = job.text("class");
        classes.keySet().removeIf(it -> it.equals(tested) || it.startsWith(tested + "$"));
        return compiled;
    }

    @SuppressWarnings("unchecked")
    private Map<String, BooleanSupplier> find(Loader loader, String name)
            throws ReflectiveOperationException {
        Map<String, BooleanSupplier> tests = new TreeMap<>();
        for (String finder : job.all("finder")) {
            Function<Class<?>, Map<String, BooleanSupplier>> function =
                    (Function<Class<?>, Map<String, BooleanSupplier>>)
                            loader.tools.find(finder).getConstructor().newInstance();
            passes(
                    () -> {
                        tests.putAll(function.apply(loader.find(name)));
                        return true;
                    },
                    MAX_STEPS);
        }
        return tests;
    }

    /** A change of static state is undone, and does not keep a test from counting. */
    private boolean passes(BooleanSupplier test, long maxSteps) {
        Coverage.clear();
        Coverage.isInLastCall = true;
        boolean hasPassed = false;
        try {
            if (hung.contains(Guard.begin(maxSteps))) {
                Guard.reason = Guard.Reason.HANG;
            } else {
                Statics.beginCase();
                hasPassed = test.getAsBoolean();
            }
        } catch (RuntimeException | Error failed) {
            Pipe.tell("log", "a test of the project failed with " + failed);
        } finally {
            Guard.end();
            StandardStreams.replace();
        }
        return hasPassed && (Guard.reason == null || Guard.reason == Guard.Reason.GLOBAL);
    }

    private void attempt(String name, BooleanSupplier test) {
        Arrays.fill(Coverage.passed, false);
        if (passing.size() == MAX_TESTS) {
            Pipe.tell("uncounted", name + " (there are too many)");
        } else if (!passes(test, MAX_STEPS)) {
            Pipe.tell(
                    "uncounted",
                    name
                            + (Guard.reason == null
                                    ? " (it does not pass here)"
                                    : " (a guard stopped it)"));
        } else if (Goals.hasReachedTarget()) {
            Passing found = new Passing(test);
            Goals.read(new Runner.Outcome(), met, found.infected);
            marks.or(Goals.passedMarks());
            passing.add(found);
            Pipe.tell("counted");
        }
    }

    private void hunt() {
        int[] tries = new int[2 * Coverage.sites.length];
        int left = MAX_TRIES;
        // A test that reaches little is mostly about just that.
        passing.sort((one, other) -> one.infected.cardinality() - other.infected.cardinality());
        for (Passing each : passing) {
            for (int mutant : each.infected.stream().toArray()) {
                if (!met.get(Goals.killing(mutant))
                        && tries[mutant]++ < TRIES_PER_MUTANT
                        && left-- > 0) {
                    Coverage.mutant = mutant;
                    met.set(Goals.killing(mutant), !passes(each.test, 20 * each.steps + 3000));
                    Coverage.mutant = Coverage.NONE;
                }
            }
        }
    }
}
