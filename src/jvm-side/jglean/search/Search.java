package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Guard;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Evolves calls: first to reach branches, then to tell the class from its mutants or its twin. */
final class Search {
    static final int MAX_NODES = 90;

    /** In units of {@link Runner#work}, for each phase. */
    private static final int BASE_BUDGET = 20_000;

    private static final int BUDGET_PER_SITE = 100;
    private static final int MAX_BUDGET = 70_000;

    /** A phase ends early once this part of its budget has brought nothing. */
    private static final double PATIENCE = 0.5;

    private static final int CHILDREN = 6;
    private static final int MAX_ENTRIES = 1500;
    private static final int EAGER_KILL_TRIES = 12;

    /**
     * While more than this share of the branches is missed, a phase that gained one is followed by
     * another.
     */
    private static final double TOLERATED_MISSES = 0.08;

    private static final int MAX_EXTRA_PHASES = 3;
    private static final int TRIES_PER_CALLER = 6;

    /** How many missing things a new call is given, one at a time, and a changed one. */
    private static final int MENDS = 16;

    private static final int MENDS_OF_CHILD = 4;

    final Builder builder;
    final Judge judge;
    final Obstacles obstacles = new Obstacles();

    final Crashes crashes = new Crashes();

    /** Null unless two versions are compared. */
    final Differences differences;

    private final Runner runner;
    private final Needs needs;
    private final Target target;
    private final Mutator mutator;
    private final long budget;
    private final long lastCall;

    /** A method to call, and for one of a hidden class the expression that gives such an object. */
    private static final class Entry {
        final Operation operation;
        final Node receiver;
        int returns;

        Entry(Operation operation, Node receiver) {
            this.operation = operation;
            this.receiver = receiver;
        }
    }

    private final List<Entry> entries = new ArrayList<>();

    /** Methods of other classes that are known to call this one. */
    private final List<Entry> callers = new ArrayList<>();

    /** The entries that have led into a changed method. */
    private final List<Entry> aimed = new ArrayList<>();

    private final Set<String> followed = new HashSet<>();
    private final List<Case> corpus = new ArrayList<>();

    /** Cases that make no test, or are new only to other classes. They lead to valid arguments. */
    private final List<Case> detours = new ArrayList<>();

    /** For each feature, the orders of magnitude of its hits so far. */
    private final byte[] seen = new byte[Coverage.hits.length];

    private final Case[] best = new Case[Goals.count()];
    private final Frontier frontier;
    private final int[] killTries = new int[2 * Coverage.sites.length];
    private boolean isKilling;
    private long lastGain;

    /** Whether the last call that was considered ran code that the search is after. */
    private boolean hasMetGoal;

    Search(Job job, Catalog catalog, Runner runner) {
        this.runner = runner;
        target = catalog.target;
        builder = new Builder(job, catalog, new Random(job.number("seed")));
        needs = new Needs(builder);
        mutator = new Mutator(builder, needs);
        judge = new Judge(runner, catalog);
        frontier = new Frontier(builder, best);
        differences =
                runner.twin == null
                        ? null
                        : new Differences(target, new Comparison(judge, catalog, runner.twin));
        budget =
                job.number("effort")
                        * Math.min(MAX_BUDGET, BASE_BUDGET + BUDGET_PER_SITE * Goals.wantedSites());
        lastCall = job.number("lastCall");
        for (Operation entry : catalog.entries()) {
            entries.add(new Entry(entry, null));
        }
    }

    /** The simplest case for each goal. */
    List<Case> run() {
        for (int i = 0; i < 3 * entries.size() && Guard.calls() < lastCall; i++) {
            attempt(entries.get(i % entries.size()));
        }
        evolve();
        double before = 2;
        for (int phase = 0;
                phase < MAX_EXTRA_PHASES && missed() > TOLERATED_MISSES && missed() < before;
                phase++) {
            before = missed();
            // Whoever lifts the guards has vouched for the class, and not for all that use it.
            if (phase == 0 && target.job.is("guarded") && !builder.catalog.wiring.isOnlyWay) {
                addCallers();
            }
            builder.stubsFreely = true;
            evolve();
        }
        if (differences == null) {
            isKilling = true;
            List<Case> found = new ArrayList<>(corpus);
            found.sort(Comparator.comparingInt(it -> it.cost));
            found.forEach(each -> hunt(each, -1));
        }
        evolve();
        for (int phase = 0;
                differences != null && phase < MAX_EXTRA_PHASES && differences.hasSilentChange();
                phase++) {
            evolve();
        }
        Set<Case> winners = new LinkedHashSet<>(Arrays.asList(best));
        winners.remove(null);
        return new ArrayList<>(winners);
    }

    /** The share of the branches that no case takes. */
    private double missed() {
        int all = 0;
        int missed = 0;
        for (int site = 0; site < Coverage.sites.length; site++) {
            for (int side = 0; side < Coverage.sites[site].branches(); side++) {
                int goal = site * Goals.PER_SITE + side;
                all += Goals.isAimed() && Goals.isGiven(goal) ? 0 : 1;
                missed +=
                        best[goal] == null && !Goals.isGiven(goal) && !Goals.isMetOnLoading(goal)
                                ? 1
                                : 0;
            }
        }
        return missed / (double) Math.max(all, 1);
    }

    /** Tries the methods of the classes that use this one, and keeps those that get here. */
    private void addCallers() {
        List<Entry> untried = new ArrayList<>();
        for (Operation method : builder.catalog.entries(target.callers())) {
            untried.add(new Entry(method, null));
        }
        long end = runner.work + budget / 2;
        for (int round = 0; round < TRIES_PER_CALLER; round++) {
            for (Iterator<Entry> each = untried.iterator();
                    each.hasNext() && runner.work < end && Guard.calls() < lastCall; ) {
                Entry entry = each.next();
                attempt(entry);
                if (entry.returns > 0 && Goals.hasReachedTarget()) {
                    callers.add(entry);
                    each.remove();
                }
            }
        }
    }

    private void evolve() {
        long end = runner.work + budget;
        lastGain = runner.work;
        while (runner.work < Math.min(end, lastGain + PATIENCE * budget)
                && Guard.calls() < lastCall) {
            int draw = builder.random.nextInt(100);
            int site = draw < 50 ? frontier.next(isKilling) : -1;
            if (site >= 0) {
                breed(frontier.parent(site), site);
            } else if (draw < 68 && !corpus.isEmpty()) {
                breed(recent(corpus), -1);
            } else if (draw < 78 && !detours.isEmpty()) {
                breed(recent(detours), -1);
            } else {
                List<Entry> choices = draw >= 92 && !callers.isEmpty() ? callers : entries;
                if (!aimed.isEmpty() && builder.chance(70)) {
                    choices = aimed;
                }
                for (int i = 0; i < CHILDREN; i++) {
                    Entry one = builder.pick(choices);
                    Entry other = builder.pick(choices);
                    attempt(other.returns < one.returns ? other : one);
                }
            }
        }
    }

    private Case recent(List<Case> cases) {
        return cases.get(
                Math.max(
                        builder.random.nextInt(cases.size()),
                        builder.random.nextInt(cases.size())));
    }

    private void attempt(Entry entry) {
        Node call = builder.call(entry.operation, entry.receiver, 0);
        Runner.Outcome outcome = consider(call, -1);
        // With many inputs, one or another nearly always fails. So keep those that worked.
        for (int repairs = 2;
                repairs < call.inputs.length
                        && outcome != null
                        && outcome.failed != null
                        && outcome.failed != call;
                repairs++) {
            call = mutator.without(call, outcome.failed);
            outcome = consider(call, -1);
        }
        outcome = mended(outcome, MENDS);
        if (Goals.isAimed() && hasMetGoal && !aimed.contains(entry)) {
            aimed.add(entry);
        }
        entry.returns += outcome != null && outcome.isUsable && outcome.thrown == null ? 1 : 0;
    }

    private Runner.Outcome mended(Runner.Outcome wrong, int rounds) {
        Runner.Outcome outcome = wrong;
        for (int round = 0; round < rounds && outcome != null && outcome.needs != null; round++) {
            Node root = needs.mend(outcome.root, outcome.needs);
            if (root == null) {
                break;
            }
            outcome = consider(root, -1);
        }
        return outcome;
    }

    private void breed(Case parent, int site) {
        if (parent.compared == null) {
            parent.compared = new ArrayList<>();
            Coverage.log = parent.compared;
            parent.needs = needs.of(runner.run(parent.root));
            Coverage.log = null;
        }
        for (int i = 0; i < CHILDREN; i++) {
            Runner.Outcome outcome = consider(mutator.mutate(parent, site), site);
            if (outcome != null && outcome.needs != null && builder.chance(50)) {
                mended(outcome, MENDS_OF_CHILD);
            }
        }
    }

    /** Runs a call, and keeps it if it brings something. Null if it was not run. */
    private Runner.Outcome consider(Node call, int site) {
        hasMetGoal = false;
        if (call.size > MAX_NODES
                || !call.isSound
                || runner.twin != null && runner.twin.find(call) == null
                || bypassesWiring(call)
                || obstacles.bars(call)) {
            runner.work++;
            return null;
        }
        Runner.Outcome outcome = runner.runPruned(call);
        Node root = outcome.root;
        obstacles.note(root, outcome);
        // A service also throws on purpose when a mock finds nothing.
        boolean lacksSomething =
                outcome.isCrash
                        || outcome.hasCaughtAccident
                        || outcome.thrown != null && root.mocks > 0;
        boolean mayGoFurther = root.mocks > 0 && site < 0 && builder.chance(30);
        if ((lacksSomething || mayGoFurther) && outcome.stopped == null) {
            outcome.needs = needs.of(outcome);
        }
        if (!outcome.isUsable) {
            // An input that threw is a case by itself.
            Node failed = outcome.failed;
            if (outcome.stopped == null
                    && outcome.thrown instanceof Exception
                    && failed.operation.member instanceof Executable
                    && (failed.is(Operation.Kind.CALL) || failed.is(Operation.Kind.STEP))
                    && Loader.isProject(failed.operation.member.getDeclaringClass())
                    && novelty(false) > 0) {
                consider(failed.is(Operation.Kind.STEP) ? asCall(failed) : failed, -1);
            } else if (failed == root
                    && !Obstacles.isCostly(outcome.stopped)
                    && novelty(true) == 2) {
                // No test can make this call, but one much like it may get past the guard or the
                // error.
                detours.add(new Case(outcome, target));
            }
            return outcome;
        }
        Case found = new Case(outcome, target);
        int novelty = novelty(true);
        boolean isNearer = frontier.offer(found);
        crashes.note(found);
        hasMetGoal = !found.goals.isEmpty();
        if (differences != null) {
            differences.noteReach();
            if (differences.note(found, outcome, novelty > 0)) {
                lastGain = runner.work;
            }
        }
        if (found.isCrash) {
            if (novelty > 0) {
                detours.add(found);
            }
            return outcome;
        }
        BitSet first = new BitSet();
        if (novelty == 2) {
            found.goals.stream().filter(goal -> best[goal] == null).forEach(first::set);
        }
        boolean isSimpler = claim(found);
        if (novelty > 0 || isSimpler) {
            (novelty == 1 && !isSimpler ? detours : corpus).add(found);
        }
        if (novelty > 0 || isSimpler || isNearer || root.operation.successes <= 2) {
            learn(found, outcome);
        }
        if (isKilling) {
            hunt(found, site);
        }
        for (Node.Slot slot : first.isEmpty() ? Collections.<Node.Slot>emptyList() : root.slots()) {
            if (slot.node.operation.turns > 1
                    && target.owns(slot.node.operation.member.getDeclaringClass())) {
                unroll(slot.node, first);
            }
        }
        return outcome;
    }

    /** A class with collaborators is tested as itself, and not through whatever else makes one. */
    private boolean bypassesWiring(Node call) {
        return builder.catalog.wiring.isOnlyWay
                && call.wired == 0
                && call.operation.hasReceiver()
                && !call.inputs[0].type().raw.getName().startsWith(target.type.getName() + "$");
    }

    /**
     * A loop may have counted its way to a value that one call can be given. Tries the turn that
     * first meets a goal.
     */
    private void unroll(Node loop, BitSet goals) {
        int enough = loop.operation.turns;
        for (int tooFew = 0; tooFew + 1 < enough; ) {
            int turns = (tooFew + enough) / 2;
            Case shorter = judge.run(loop.repeated(turns));
            if (shorter != null && shorter.goals.intersects(goals)) {
                enough = turns;
            } else {
                tooFew = turns;
            }
        }
        consider(asCall(loop.turn(enough - 1)), -1);
    }

    private Node asCall(Node step) {
        Operation call = step.operation;
        JavaType[] inputs = Arrays.copyOf(call.inputs, call.arity);
        Operation found =
                new Operation(Operation.Kind.CALL, call.member, JavaType.of(void.class), inputs);
        for (Operation method : builder.catalog.members.of(inputs[0])) {
            if (method.member.equals(call.member) && Arrays.equals(method.inputs, inputs)) {
                found = method;
                break;
            }
        }
        return Node.of(found.with(call.ambient, target.loader), step.inputs);
    }

    /** 2 if the last run was new to the class under test, 1 if only to another class, else 0. */
    private int novelty(boolean remembers) {
        int novelty = 0;
        for (int i = 0; i < Coverage.touchedCount; i++) {
            int feature = Coverage.touched[i];
            boolean isOwn = feature < Coverage.sites.length * Coverage.OUTCOMES;
            int hits = Coverage.hits[feature];
            int magnitude = !isOwn || hits == 1 ? 1 : hits == 2 ? 2 : hits < 5 ? 4 : 8;
            if ((seen[feature] & magnitude) == 0) {
                novelty = Math.max(novelty, isOwn ? 2 : 1);
                seen[feature] |= (byte) (remembers ? magnitude : 0);
            }
        }
        return novelty;
    }

    /** Makes a case the best for the goals that it meets more simply. True if it does by far. */
    private boolean claim(Case found) {
        boolean isMuchSimpler = false;
        for (int goal = found.goals.nextSetBit(0);
                goal >= 0;
                goal = found.goals.nextSetBit(goal + 1)) {
            Case old = best[goal];
            double limit = old == null ? Double.MAX_VALUE : old.price() * 0.9;
            if (found.cost < limit && judge.isStable(found) && found.price() < limit) {
                lastGain = old == null ? runner.work : lastGain;
                isMuchSimpler |= old == null || found.price() < old.price() * 0.7;
                best[goal] = found;
            }
        }
        return isMuchSimpler;
    }

    private void learn(Case found, Runner.Outcome outcome) {
        Node root = found.root;
        // A text that holds our made-up time or id would mean nothing in a real run.
        if (!outcome.readClock && !outcome.drewIdentifier) {
            builder.literals.learn(outcome.values[0]);
        }
        if (found.resultClass == null) {
            for (Node input : root.inputs) {
                builder.prove(input);
            }
            return;
        }
        builder.prove(root);
        // Iterators, views and the like are reached only through the method that returns them.
        boolean isHidden = target.owns(found.resultClass) && found.resultClass != root.type().raw;
        String key =
                root.type()
                        + (found.resultClass.isSynthetic()
                                ? root.operation.member.toString()
                                : found.resultClass.getName());
        if (isHidden && entries.size() < MAX_ENTRIES && followed.add(key)) {
            for (Operation method : mutator.calls(root.type(), found.resultClass)) {
                entries.add(new Entry(method, root));
            }
        }
    }

    /** Tries a case on the living mutants that it infects. Those that resist get fewer tries. */
    private void hunt(Case found, int site) {
        boolean hasKilled = false;
        for (int mutant = found.infected.nextSetBit(0);
                mutant >= 0;
                mutant = found.infected.nextSetBit(mutant + 1)) {
            if (best[Goals.killing(mutant)] != null) {
                continue;
            }
            frontier.infects(found, mutant);
            int tries = ++killTries[mutant];
            boolean isWorthIt =
                    tries <= EAGER_KILL_TRIES
                            || mutant >> 1 == site
                            || builder.random.nextInt(tries) < EAGER_KILL_TRIES;
            if (isWorthIt && judge.kills(found, mutant) != null) {
                best[Goals.killing(mutant)] = found;
                lastGain = runner.work;
                hasKilled = true;
            }
        }
        if (hasKilled) {
            corpus.add(found);
        }
    }
}
