package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Guard;
import jglean.runtime.Pipe;
import jglean.runtime.Site;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Collects the differences that the search meets, and picks those that likely have different
 * causes. Which of them really do is left to the trials.
 */
final class Differences {
    private static final int MAX_KEPT = 600;

    /** How many get a test: one for each likely cause, and then others that may hide behind it. */
    private static final int MAX_LEADING = 20;

    private static final int MAX_FURTHER = 6;

    /** How often the differences of one sort may turn out to be chance, before they are let be. */
    private static final int MAX_UNSTEADY = 20;

    private final Target target;
    private final Comparison comparison;
    private final Map<List<Object>, Difference> kept = new LinkedHashMap<>();
    private final Map<List<Object>, Integer> unsteady = new HashMap<>();
    private final BitSet reached = new BitSet();

    /** For each change, how many cases ran it, and how many of those differed in each kind. */
    private final Map<Integer, Integer> runs = new HashMap<>();

    private final Map<List<Object>, Integer> differing = new HashMap<>();

    /** The calls that a guard has stopped on today's version alone, as rows. */
    private final Set<String> newlyStopped = new TreeSet<>();

    Differences(Target target, Comparison comparison) {
        this.target = target;
        this.comparison = comparison;
    }

    /** The numbers of the changes that a case ran, in either version. */
    private static BitSet changesOf(Case found) {
        BitSet changes = new BitSet();
        for (int goal : found.goals.stream().toArray()) {
            Site site = Coverage.sites[goal / Goals.PER_SITE];
            if (site.kind == Site.Kind.CHANGE) {
                changes.set(Integer.parseInt(site.detail));
            }
        }
        return changes;
    }

    /**
     * Whether it calls the class itself. Another class that has changed gets a search of its own.
     */
    private boolean isOwn(Case found) {
        return target.owns(found.root.operation.member.getDeclaringClass())
                || found.receiverClass != null && target.owns(found.receiverClass);
    }

    /** It reads the probes, so it must follow the run at once. */
    void noteReach() {
        for (int i = 0; i < Coverage.touchedCount; i++) {
            reached.set(Coverage.touched[i] / Coverage.OUTCOMES);
        }
    }

    /**
     * A case that ran no changed line may still meet a changed table or another class, so it is
     * compared if it is new. True if it differs in a way that no earlier one did.
     */
    boolean note(Case found, Runner.Outcome outcome, boolean isNew) {
        BitSet changes = changesOf(found);
        if (changes.isEmpty() && !(isOwn(found) && (isNew || !Goals.isAimed()))) {
            return false;
        }
        noteStop(outcome);
        Difference seen = comparison.of(found, outcome);
        for (int change : changes.stream().toArray()) {
            runs.merge(change, 1, Integer::sum);
            if (seen != null) {
                differing.merge(Arrays.asList(change, seen.kind), 1, Integer::sum);
            }
        }
        if (seen == null) {
            return false;
        }
        List<Object> sort = Arrays.asList(changes, seen.kind, found.root.operation.member);
        Difference old = kept.get(sort);
        boolean isWanted = old == null ? kept.size() < MAX_KEPT : found.cost < 0.9 * old.found.cost;
        if (!isWanted || unsteady.getOrDefault(sort, 0) >= MAX_UNSTEADY) {
            return false;
        }
        Difference steady = comparison.steady(found);
        if (steady == null) {
            unsteady.merge(sort, 1, Integer::sum);
            return false;
        }
        kept.put(sort, steady);
        return old == null;
    }

    /**
     * A call that was already long may pass the limit for no better reason than a few more steps.
     */
    private void noteStop(Runner.Outcome old) {
        boolean isInInput =
                old.twin == null || old.twin.failed != null && old.twin.failed != old.twin.root;
        Guard.Reason reason = isInInput ? null : old.twin.stopped;
        boolean wasLong = Obstacles.isCostly(reason) && old.steps > Runner.MAX_STEPS / 100;
        if (reason != null && !wasLong && !(old.twin.thrown instanceof StackOverflowError)) {
            Member member = old.root.operation.member;
            String name =
                    member instanceof Constructor
                            ? "new " + member.getDeclaringClass().getSimpleName()
                            : member.getName();
            newlyStopped.add(reason.ordinal() + "\t" + name);
        }
    }

    /** Whether some change has been run, and is the likely cause of nothing so far. */
    boolean hasSilentChange() {
        Set<Integer> silent = new HashSet<>(runs.keySet());
        kept.values().forEach(it -> silent.remove(likelyCause(it)));
        return !silent.isEmpty();
    }

    /** Of the changes that it ran, the one whose cases most often differ so. -1 if it ran none. */
    private int likelyCause(Difference difference) {
        return changesOf(difference.found).stream()
                .boxed()
                .max(Comparator.comparingDouble(it -> suspicion(it, difference.kind)))
                .orElse(-1);
    }

    private double suspicion(int change, Difference.Kind kind) {
        return differing.getOrDefault(Arrays.asList(change, kind), 0)
                / (runs.getOrDefault(change, 0) + 1.0);
    }

    private List<Difference> choose() {
        List<Difference> all = new ArrayList<>(kept.values());
        all.sort(
                Comparator.comparing((Difference it) -> !isOwn(it.found))
                        .thenComparing(it -> it.kind)
                        .thenComparing(it -> it.found.cost));
        List<Difference> leading = new ArrayList<>();
        List<Difference> further = new ArrayList<>();
        Set<Object> taken = new HashSet<>();
        for (Difference each : all) {
            int cause = likelyCause(each);
            String name = each.found.root.operation.member.getName();
            BitSet changes = changesOf(each.found);
            boolean isOtherCall = taken.add(Arrays.asList(cause, name, each.kind));
            // All that ran just one change have that as their cause.
            boolean mayHaveOtherCause = changes.cardinality() != 1 || taken.add(changes);
            if (taken.add(cause)) {
                leading.add(each);
            } else if (isOtherCall && mayHaveOtherCause) {
                further.add(each);
            }
        }
        List<Difference> chosen = new ArrayList<>();
        leading.stream().limit(MAX_LEADING).forEach(chosen::add);
        further.stream().limit(MAX_FURTHER).forEach(chosen::add);
        return chosen;
    }

    /** Null if it turns out to need nothing of this class. */
    private Difference shrink(Difference start, Shrinker shrinker) {
        int cause = likelyCause(start);
        Shrinker.Purpose differs =
                candidate -> {
                    boolean runsCause = cause < 0 || changesOf(candidate).get(cause);
                    Difference other = runsCause ? comparison.steady(candidate) : null;
                    return other != null && other.kind.compareTo(start.kind) <= 0;
                };
        Difference smallest = comparison.steady(shrinker.shrink(start.found, differs));
        if (smallest == null || isOwn(smallest.found)) {
            return smallest == null ? start : smallest;
        }
        Case bare =
                shrinker.shrink(
                        smallest.found, it -> smallest.saysTheSameAs(comparison.steady(it)));
        return changesOf(bare).isEmpty() ? null : smallest;
    }

    /** Tells of each difference, and drafts a test of it that passes on the old version. */
    void report(Job job, Search search) throws IOException {
        Catalog catalog = search.builder.catalog;
        Shrinker shrinker = new Shrinker(search.judge, search.builder);
        List<Chosen> suite = new ArrayList<>();
        List<Difference> differences = new ArrayList<>();
        for (Difference each : choose()) {
            Difference smallest = shrink(each, shrinker);
            if (smallest == null) {
                continue;
            }
            smallest.found.checks = Collections.emptyList();
            Chosen test = search.judge.describe(smallest.found);
            test.checks.addAll(smallest.checks);
            suite.add(test);
            differences.add(smallest);
        }
        TestWriter writer = new TestWriter(job, catalog, suite);
        TestClass drafted = new TestClass(job, writer.framework);
        Set<List<String>> calls = new HashSet<>();
        for (int i = 0; i < suite.size(); i++) {
            Difference each = differences.get(i);
            List<String> call = writer.expression(suite.get(i));
            if (!calls.add(call)) {
                continue;
            }
            Draft draft = writer.write(suite.get(i));
            TestName name = new TestName(suite.get(i), suite, catalog.target);
            draft.name = name.action + name.outcome + name.condition;
            drafted.add(draft);
            Pipe.tell(
                    "difference",
                    draft.name,
                    each.kind.ordinal(),
                    likelyCause(each),
                    each.before,
                    each.after,
                    call.get(0),
                    call.get(1));
        }
        drafted.addMembers(writer);
        newlyStopped.forEach(it -> Pipe.tell("newlyStopped", it));
        if (!suite.isEmpty()) {
            Pipe.send("drafted", drafted.toBytes());
        }
        for (int site = 0; site < Coverage.sites.length; site++) {
            if (reached.get(site) || Goals.isMetOnLoading(site * Goals.PER_SITE)) {
                Pipe.tell("reached", site);
            }
        }
    }
}
