package jglean.search;

import java.lang.reflect.Member;
import java.util.ArrayList;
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
    private static final int MAX_PLAIN_CHECKS = 3;
    private static final int MAX_CHECKS = 6;

    /** A check that is this dull is asserted only if there is no other. */
    private static final int DULL = 4;

    /** What a test costs beyond its expression, so that one is preferred to two. */
    private static final int TEST_COST = 120;

    private final Judge judge;
    private final Shrinker shrinker;
    private final Map<Case, BitSet> met = new IdentityHashMap<>();

    /**
     * The values that each getter gave. One that always gives the same says little about a case.
     */
    private final Map<Member, Set<Object>> answers = new HashMap<>();

    private final Set<Member> assertedGetters = new HashSet<>();

    /** The commands that each method gives in some case. */
    private final Map<Member, Set<Member>> commands = new HashMap<>();

    Suite(Judge judge, Shrinker shrinker) {
        this.judge = judge;
        this.shrinker = shrinker;
    }

    List<Chosen> choose(List<Case> candidates) {
        for (Case candidate : candidates) {
            for (Check check : candidate.checks) {
                if (check.kind != Check.Kind.CALLED) {
                    answers.computeIfAbsent(property(check), key -> new HashSet<>())
                            .add(check.expected);
                } else if (check.calls().times > 0 && !check.isLastResort) {
                    commandsOf(candidate).add(check.calls().method.member);
                }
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
            Chosen test = withChecks(cases.get(i), duty, asserted);
            boolean saysNothing =
                    test.checks.isEmpty() && !test.found.threw && test.found.root.wired > 0;
            if (!saysNothing || duty.stream().anyMatch(Goals::isBranch)) {
                suite.add(test);
            }
        }
        return suite;
    }

    private static Member property(Check check) {
        return check.lastGetter() == null ? null : check.lastGetter().member;
    }

    private Set<Member> commandsOf(Case found) {
        return commands.computeIfAbsent(found.root.operation.member, key -> new HashSet<>());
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
        return shrinker.shrink(start, it -> meets(it, goals) && (start.isMute() || !it.isMute()));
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
        if (candidate.isCrash) {
            return false;
        }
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

    /** Asserts the result and what changed, and whatever else kills the mutants in `duty`. */
    private Chosen withChecks(Case found, BitSet duty, BitSet asserted) {
        Chosen chosen = judge.describe(found);
        List<Check> all = found.checks;
        BitSet changed = new BitSet();
        BitSet ofResult = new BitSet();
        BitSet captured = new BitSet();
        BitSet picked = new BitSet();
        Runner.Outcome before = judge.runner.run(found.root, Runner.MAX_STEPS, false);
        for (int i = 0; i < all.size(); i++) {
            Check check = all.get(i);
            if (check.isOfResult()) {
                ofResult.set(i);
            } else if (check.captured() != null) {
                captured.set(i, dullness(check) < DULL);
            } else if (!(check.kind == Check.Kind.CALLED && check.isLastResort)
                    && !judge.holds(check, before)) {
                // What a call said, printed or commanded is always its result.
                (check.kind == Check.Kind.CALLED || check.subject == 0 ? picked : changed).set(i);
            }
        }
        picked.or(telling(all, ofResult));
        picked.or(telling(all, changed));
        picked.or(telling(all, captured));
        for (BitSet group : new BitSet[] {changed, ofResult, captured}) {
            group.stream().forEach(index -> pickIfFirst(all.get(index), index, picked));
        }
        if (picked.isEmpty() && !found.threw) {
            pickWhatStayed(found, picked);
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
                picked.set(plainest(all, failing));
            }
        }
        for (int index : picked.stream().filter(it -> all.get(it).captured() != null).toArray()) {
            picked.set(callOf(all, index));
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
     * No mutant leaves out an assignment. So some test asserts each property that the class has
     * set.
     */
    private void pickIfFirst(Check check, int index, BitSet picked) {
        boolean isSet =
                property(check) != null
                        && (check.path.size() == 1
                                || Loader.isProject(property(check).getDeclaringClass())
                                        && judge.target.sets(property(check)))
                        && dullness(check) == 0;
        if (isSet
                && (picked.get(index) || picked.cardinality() < MAX_CHECKS)
                && assertedGetters.add(property(check))) {
            picked.set(index);
        }
    }

    private static int plainest(List<Check> all, BitSet among) {
        return among.stream()
                .filter(it -> !all.get(it).isLastResort)
                .findFirst()
                .orElse(among.nextSetBit(0));
    }

    /** The check of the call that an argument was captured from. It comes before the argument's. */
    private static int callOf(List<Check> all, int captured) {
        int index = captured;
        while (index > 0 && all.get(index).kind != Check.Kind.CALLED) {
            index--;
        }
        return index;
    }

    /**
     * For a call that did nothing: the commands that it gives at other times, or else a property.
     */
    private void pickWhatStayed(Case found, BitSet picked) {
        List<Check> all = found.checks;
        for (int i = 0; i < all.size() && picked.cardinality() < 2; i++) {
            Check check = all.get(i);
            picked.set(
                    i,
                    check.kind == Check.Kind.CALLED
                            && commandsOf(found).contains(check.calls().method.member));
        }
        if (picked.isEmpty() && found.root.operation.hasReceiver()) {
            int nearest = nearest(all, found.root.operation.member.getName());
            if (nearest < all.size() && all.get(nearest).kind != Check.Kind.CALLED) {
                picked.set(nearest);
            }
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
            if (dullness(all.get(index)) < DULL || picked.isEmpty()) {
                picked.set(index);
            }
            if (all.get(index).isSummary()) {
                break;
            }
        }
        return picked;
    }

    private int dullness(Check check) {
        if (check.kind == Check.Kind.NOT_NULL || check.isLastResort) {
            return check.isLastResort ? DULL + 1 : DULL + 2;
        }
        if (check.kind != Check.Kind.EQUALS || check.isSummary() || property(check) == null) {
            return 0;
        }
        boolean varies = answers.getOrDefault(property(check), Collections.emptySet()).size() > 1;
        boolean isBlank = Objects.equals(check.expected, Mock.blank(check.type.raw));
        // That a value's other properties were left alone is no news.
        if (isBlank
                && !judge.target.owns(property(check).getDeclaringClass())
                && Loader.isProject(property(check).getDeclaringClass())
                && !judge.target.sets(property(check))) {
            return DULL;
        }
        return (varies || judge.target.sets(property(check)) ? 0 : 2) + (isBlank ? 1 : 0);
    }
}
