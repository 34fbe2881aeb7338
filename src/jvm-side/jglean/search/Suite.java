package jglean.search;

import jglean.runtime.Stubs;

import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses few cases that together meet all goals, simplifies them, and picks their assertions. */
final class Suite {
    private static final int MAX_SHRINK_TRIES = 240;

    /** An argument that costs more than this, and does not matter, reads better as null. */
    private static final int NEEDLESS_COST = 120;

    private static final int MAX_PLAIN_CHECKS = 3;
    private static final int MAX_CHECKS = 5;

    /** What a test costs beyond its expression, so that one is preferred to two. */
    private static final int TEST_COST = 120;

    private final Judge judge;
    private final Builder builder;
    private final Map<Case, BitSet> met = new IdentityHashMap<>();

    /**
     * The values that each getter gave. One that always gives the same says little about a case.
     */
    private final Map<Member, Set<Object>> answers = new HashMap<>();

    private final Set<Member> assertedGetters = new HashSet<>();

    Suite(Judge judge, Builder builder) {
        this.judge = judge;
        this.builder = builder;
    }

    List<Chosen> choose(List<Case> candidates) {
        for (Case candidate : candidates) {
            for (Check check : candidate.checks) {
                answers.computeIfAbsent(check.getter(), key -> new HashSet<>()).add(check.expected);
            }
        }
        List<Case> cases = cover(candidates);
        // The last were chosen for the least, so they have the most to lose.
        for (int i = cases.size() - 1; i >= 0; i--) {
            BitSet own = ownGoals(cases, i);
            if (own.isEmpty()) {
                cases.remove(i);
            } else {
                cases.set(i, shrink(cases.get(i), own));
            }
        }
        for (int i = cases.size() - 1; i >= 0; i--) {
            if (ownGoals(cases, i).isEmpty()) {
                cases.remove(i);
            }
        }
        List<Chosen> suite = new ArrayList<>();
        BitSet asserted = new BitSet();
        for (int i = cases.size() - 1; i >= 0; i--) {
            // A mutant falls to the last test that can kill it, unless one has done so for free.
            BitSet duty = ownGoals(cases.subList(0, i + 1), i);
            duty.andNot(asserted);
            suite.add(withChecks(cases.get(i), duty, asserted));
        }
        return suite;
    }

    private BitSet met(Case found) {
        BitSet goals = met.get(found);
        if (goals == null) {
            goals = (BitSet) found.goals.clone();
            // A test with nothing to assert is worth having only for a branch.
            if (found.isMute()) {
                found.goals.stream().filter(goal -> !Goals.isBranch(goal)).forEach(goals::clear);
            }
            for (int mutant = found.infected.nextSetBit(0);
                    mutant >= 0;
                    mutant = found.infected.nextSetBit(mutant + 1)) {
                goals.set(Goals.killing(mutant), judge.kills(found, mutant) != null);
            }
            met.put(found, goals);
        }
        return goals;
    }

    private List<Case> cover(List<Case> candidates) {
        List<Case> chosen = new ArrayList<>();
        BitSet covered = new BitSet();
        while (true) {
            Case best = null;
            double bestWorth = 0;
            for (Case candidate : candidates) {
                BitSet gained = (BitSet) met(candidate).clone();
                gained.andNot(covered);
                double worth = gained.cardinality() / (double) (TEST_COST + candidate.price());
                if (worth > bestWorth) {
                    best = candidate;
                    bestWorth = worth;
                }
            }
            if (best == null) {
                return chosen;
            }
            chosen.add(best);
            covered.or(met(best));
        }
    }

    private BitSet ownGoals(List<Case> cases, int index) {
        BitSet own = (BitSet) met(cases.get(index)).clone();
        for (int i = 0; i < cases.size(); i++) {
            if (i != index) {
                own.andNot(met(cases.get(i)));
            }
        }
        return own;
    }

    private Case shrink(Case start, BitSet own) {
        BitSet goals = repeatable(start, own);
        Case current = start;
        int tries = 0;
        for (int position = 1;
                position < current.root.size && tries < MAX_SHRINK_TRIES;
                position++) {
            Node.Slot slot = current.root.slots().get(position);
            for (Node simpler : simpler(slot)) {
                tries++;
                Case candidate = judge.run(current.root.replace(position, simpler));
                if (candidate != null
                        && candidate.cost < current.cost
                        && meets(candidate, goals)
                        && (current.isMute() || !candidate.isMute())) {
                    current = candidate;
                    position--;
                    break;
                }
            }
        }
        return current;
    }

    /**
     * Only the first case runs the code that fills a cache. Any case that goes the same way can be
     * that one.
     */
    private BitSet repeatable(Case start, BitSet own) {
        Case again = judge.run(start.root);
        BitSet lost = (BitSet) start.goals.clone();
        lost.andNot(again == null ? start.goals : again.goals);
        if (!lost.intersects(own)) {
            return own;
        }
        BitSet goals = (BitSet) own.clone();
        goals.andNot(lost);
        goals.or(again.goals);
        return goals;
    }

    private boolean meets(Case candidate, BitSet goals) {
        for (int goal = goals.nextSetBit(0); goal >= 0; goal = goals.nextSetBit(goal + 1)) {
            int mutant = Goals.mutant(goal);
            if (!(mutant < 0 ? candidate.goals.get(goal) : candidate.infected.get(mutant))) {
                return false;
            }
        }
        for (int goal = goals.nextSetBit(0); goal >= 0; goal = goals.nextSetBit(goal + 1)) {
            if (Goals.mutant(goal) >= 0 && judge.kills(candidate, Goals.mutant(goal)) == null) {
                return false;
            }
        }
        return judge.isStable(candidate);
    }

    private List<Node> simpler(Node.Slot slot) {
        Node node = slot.node;
        List<Node> candidates = new ArrayList<>();
        if (node.value != null) {
            for (Object value : Simplicity.simpler(node.value)) {
                candidates.add(Node.literal(value));
            }
        } else {
            candidates.addAll(
                    Arrays.asList(
                            Node.literal("a"), Node.literal(1), builder.simplest(slot.wanted())));
            candidates.addAll(Arrays.asList(node.inputs));
            candidates.addAll(
                    Arrays.asList(node.repeated(1), node.repeated(node.operation.turns / 2)));
            if (node.cost > NEEDLESS_COST) {
                candidates.add(Node.nothing(slot.wanted()));
            }
        }
        if (node.is(Operation.Kind.ARRAY)) {
            List<Node> elements = Arrays.asList(node.inputs);
            candidates.add(node.withInputs(elements.subList(0, elements.size() / 2)));
            for (int i = elements.size() - 1; i >= 0; i--) {
                List<Node> fewer = new ArrayList<>(elements);
                fewer.remove(i);
                candidates.add(node.withInputs(fewer));
            }
        }
        candidates.removeIf(it -> it == null || it.cost >= node.cost || !slot.accepts(it));
        if (slot.parent.node.is(Operation.Kind.STUB) && !slot.parent.node.isImplied(slot.index)) {
            Object blank = Stubs.blank(slot.wanted().raw);
            candidates.add(0, blank == null ? Node.nothing(slot.wanted()) : Node.literal(blank));
        }
        return candidates;
    }

    /** Asserts the result and what changed, and whatever else kills the mutants in `duty`. */
    private Chosen withChecks(Case found, BitSet duty, BitSet asserted) {
        Chosen chosen = new Chosen(found);
        List<Check> all = found.checks;
        BitSet changed = new BitSet();
        Runner.Outcome before = judge.runner.run(found.root, Runner.MAX_STEPS, false);
        BitSet ofResult = new BitSet();
        for (int i = 0; i < all.size(); i++) {
            ofResult.set(i, all.get(i).subject == 0 && !found.threw);
            changed.set(i, all.get(i).subject > 0 && !judge.holds(all.get(i), before));
        }
        BitSet picked = telling(all, ofResult);
        picked.or(telling(all, changed));
        changed.stream().forEach(index -> pickIfFirst(all.get(index), index, picked));
        ofResult.stream().forEach(index -> pickIfFirst(all.get(index), index, picked));
        if (picked.isEmpty()
                && !found.threw
                && !all.isEmpty()
                && found.root.operation.hasReceiver()) {
            picked.set(nearest(all, found.root.operation.member.getName()));
        }
        List<BitSet> open = new ArrayList<>();
        for (int mutant = found.infected.nextSetBit(0);
                mutant >= 0;
                mutant = found.infected.nextSetBit(mutant + 1)) {
            BitSet failing =
                    met(found).get(Goals.killing(mutant)) ? judge.kills(found, mutant) : null;
            if (failing != null && (failing.isEmpty() || failing.intersects(picked))) {
                asserted.set(Goals.killing(mutant));
            } else if (failing != null && duty.get(Goals.killing(mutant))) {
                open.add(failing);
            }
        }
        for (BitSet failing : open) {
            if (!failing.intersects(picked)) {
                picked.set(failing.nextSetBit(0));
            }
        }
        // A getter may have changed what a later one gives, so try the picked ones by themselves.
        Runner.Outcome after = judge.runner.run(found.root);
        for (int i = picked.nextSetBit(0); i >= 0; i = picked.nextSetBit(i + 1)) {
            // If later cases changed what this one needs, the rerun in a fresh JVM is left to
            // judge.
            if (!after.isUsable || judge.holds(all.get(i), after)) {
                chosen.checks.add(all.get(i));
                if (changed.get(i)) {
                    chosen.changes.add(all.get(i));
                }
            }
        }
        for (int i = 0; chosen.checks.isEmpty() && i < all.size(); i++) {
            if (ofResult.get(i) && judge.holds(all.get(i), judge.runner.run(found.root))) {
                chosen.checks.add(all.get(i));
            }
        }
        return chosen;
    }

    /**
     * No mutant leaves out a setter's call. So some test asserts each property that the class has
     * set.
     */
    private void pickIfFirst(Check check, int index, BitSet picked) {
        boolean isSet =
                check.path.size() == 1
                        && dullness(check) == 0
                        && check.getter() != null
                        && !Objects.equals(check.expected, Stubs.blank(check.type.raw));
        if (isSet
                && (picked.get(index) || picked.cardinality() < MAX_CHECKS)
                && assertedGetters.add(check.getter())) {
            picked.set(index);
        }
    }

    /** The check of the property that a method is named after, or else the first. */
    private static int nearest(List<Check> all, String method) {
        for (int i = 0; i < all.size(); i++) {
            Member getter = all.get(i).getter();
            if (getter != null && getter.getName().endsWith(method.replaceFirst("^set", ""))) {
                return i;
            }
        }
        return 0;
    }

    /** One check that tells of a whole object, or else the few that say most. */
    private BitSet telling(List<Check> all, BitSet among) {
        List<Integer> order = among.stream().boxed().collect(Collectors.toList());
        order.sort(Comparator.comparingInt(it -> dullness(all.get(it))));
        BitSet picked = new BitSet();
        for (int index : order.subList(0, Math.min(order.size(), MAX_PLAIN_CHECKS))) {
            if (all.get(index).kind != Check.Kind.NOT_NULL || picked.isEmpty()) {
                picked.set(index);
            }
            if (all.get(index).isSummary()) {
                break;
            }
        }
        return picked;
    }

    private int dullness(Check check) {
        if (check.kind != Check.Kind.EQUALS || check.isSummary()) {
            return check.kind == Check.Kind.NOT_NULL ? 4 : 0;
        }
        boolean varies = answers.getOrDefault(check.getter(), Collections.emptySet()).size() > 1;
        return (varies ? 0 : 2) + (check.expected == null ? 1 : 0);
    }
}
