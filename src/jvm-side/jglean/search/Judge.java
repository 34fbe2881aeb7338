package jglean.search;

import jglean.runtime.Coverage;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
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

    /** Null if a test cannot make this call. */
    Case run(Node root) {
        Runner.Outcome outcome = runner.run(root);
        return outcome.isUsable ? new Case(root, outcome, target) : null;
    }

    /** Finds the case's checks, and keeps those that also hold at another time and place. */
    boolean isStable(Case found) {
        if (found.checks == null) {
            Runner.Outcome first = runner.run(found.root);
            found.isUnstable = !endsAlike(found, first);
            found.checks =
                    found.isUnstable ? new ArrayList<>() : observer.observe(found.root, first);
            Setting.LATER.apply();
            Runner.Outcome second = runner.run(found.root);
            found.isUnstable |= !endsAlike(found, second);
            found.checks.removeIf(check -> !holds(check, second));
            Setting.USUAL.apply();
            if (!found.threw && found.root.type().isLiteral() && found.result() == null) {
                varying.add(found.source);
            }
        }
        return !found.isUnstable;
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
