package jglean.search;

import jglean.runtime.Coverage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Says what a case can be trusted to assert, and which mutants that tells from the class. */
final class Judge {
    final Runner runner;
    final Target target;

    /** The methods whose number or text was seen to vary, so that it could not be asserted. */
    final Set<Operation> varying = new LinkedHashSet<>();

    private final Observer observer;

    Judge(Runner runner, Catalog catalog) {
        this.runner = runner;
        target = catalog.target;
        observer = new Observer(runner, catalog);
    }

    /** Null if a guard stops this call, or its inputs cannot be made. */
    Case run(Node root) {
        Runner.Outcome outcome = root.isSound ? runner.runPruned(root) : null;
        return outcome != null && outcome.isUsable ? new Case(outcome, target) : null;
    }

    /** What a writer must know of a case, but for its checks. */
    Chosen describe(Case found) {
        Chosen chosen = new Chosen(found);
        Runner.Outcome first = runner.run(found.root);
        chosen.decisions = Decisions.ofLastRun();
        chosen.emptyAnswer = Decisions.emptyAnswer(first);
        chosen.usesMocksInConstructor = first.usedMocksInConstructor;
        Setting.LATER.apply();
        Runner.Outcome second = runner.run(found.root);
        Setting.USUAL.apply();
        first.mocks.forEach(
                (position, mock) -> {
                    List<Interaction> stubs = new ArrayList<>();
                    for (Operation method :
                            mock.calls.stream()
                                    .map(it -> it.method)
                                    .distinct()
                                    .toArray(Operation[]::new)) {
                        Object calls =
                                runner.guarded(
                                        () ->
                                                Interaction.of(mock.callsOf(method), first, target)
                                                        .widened(
                                                                second.mocks
                                                                        .get(position)
                                                                        .callsOf(method),
                                                                second),
                                        Interaction.never(method));
                        if (Arrays.asList(mock.node.operation.answered).contains(method)) {
                            stubs.add((Interaction) calls);
                        }
                    }
                    chosen.stubs.put(position, stubs);
                    if (mock.calls.stream().anyMatch(call -> !call.isInLastCall)) {
                        chosen.earlyMocks.add(position);
                    }
                });
        return chosen;
    }

    /** Finds the case's checks, and keeps those that also hold at another time and place. */
    boolean isStable(Case found) {
        if (found.isCrash) {
            return false;
        }
        if (found.checks == null) {
            Runner.Outcome first = runner.run(found.root);
            BitSet way = wayOf(first);
            found.isUnstable = !endsAlike(found, first);
            found.checks = found.isUnstable ? new ArrayList<>() : observer.observe(first);
            Setting.LATER.apply();
            Runner.Outcome second = runner.run(found.root);
            found.isUnstable |= !endsAlike(found, second) || !way.equals(wayOf(second));
            found.checks.replaceAll(
                    check ->
                            holds(check, second)
                                    ? check
                                    : (Check) runner.guarded(() -> check.loosened(second), null));
            found.checks.removeIf(Objects::isNull);
            Setting.USUAL.apply();
            if (!found.threw && found.root.type().isLiteral() && found.result() == null) {
                varying.add(found.source);
            }
        }
        return !found.isUnstable;
    }

    /**
     * The branches of a run that has drawn an id. A case that has guessed our made-up id takes
     * others in the next setting. It reads the probes, so it must follow the run at once.
     */
    private static BitSet wayOf(Runner.Outcome outcome) {
        BitSet goals = new BitSet();
        if (outcome.drewIdentifier) {
            Goals.read(outcome, goals, new BitSet());
        }
        return goals;
    }

    private static boolean endsAlike(Case found, Runner.Outcome outcome) {
        return outcome.isUsable
                && (found.threw
                        ? found.exception.isInstance(outcome.thrown)
                        : outcome.thrown == null);
    }

    boolean holds(Check check, Runner.Outcome outcome) {
        return (Boolean) runner.guarded(() -> check.holds(outcome), false);
    }

    /**
     * Null if the mutant lives. Else the checks that fail on it, of which there are none if the
     * call itself ends in another way.
     */
    BitSet kills(Case found, int mutant) {
        if (!isStable(found)) {
            return null;
        }
        Coverage.mutant = mutant;
        long maxSteps = Math.min(2 * Runner.MAX_STEPS, 20 * found.steps + 3000);
        Runner.Outcome outcome = runner.run(found.root, maxSteps, true);
        BitSet failing = new BitSet();
        boolean endsAlike = endsAlike(found, outcome);
        for (int i = 0; endsAlike && i < found.checks.size(); i++) {
            failing.set(i, !holds(found.checks.get(i), outcome));
        }
        Coverage.mutant = Coverage.NONE;
        return endsAlike && failing.isEmpty() ? null : failing;
    }
}
