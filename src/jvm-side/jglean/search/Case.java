package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Site;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;

/** A call that the search has run, and what it reached. */
final class Case {
    private static final int STEPS_PER_COST = 500;
    private static final int MUTE_COST = 200;

    final Node root;
    final boolean threw;
    final boolean readClock;

    /** Such a case makes no test. */
    final boolean isCrash;

    /** Null unless the program is to blame for the crash. */
    final Crashes.Crash finding;

    /** Null if the call gave no object. */
    final Class<?> resultClass;

    final Class<?> receiverClass;

    /** What is to blame if its result varies: the call that read the clock, or else the last. */
    final Operation source;

    final long steps;
    final int cost;

    /** The goals that it meets by running. See {@link Goals}. */
    final BitSet goals = new BitSet();

    /** The mutants that would change some value in it, though maybe none that it can see. */
    final BitSet infected = new BitSet();

    /** What it compared. Recorded when it is first mutated. */
    List<Coverage.Compared> compared;

    /** What it asked for. Recorded then too. */
    List<Needs.Need> needs;

    /** What a test of it could assert. Found on demand by {@link Judge}. */
    List<Check> checks;

    boolean isUnstable;
    Class<?> exception;

    /** Reads the probes, so it must follow the run at once. */
    Case(Runner.Outcome outcome, Target target) {
        root = outcome.root;
        isCrash = outcome.isCrash;
        finding = isCrash && outcome.isUsable ? Crashes.finding(outcome, target) : null;
        threw = outcome.thrown != null;
        resultClass = outcome.values[0] == null ? null : outcome.values[0].getClass();
        receiverClass =
                root.operation.hasReceiver() && outcome.values[1] != null
                        ? outcome.values[1].getClass()
                        : null;
        source = outcome.clockReader == null ? root.operation : outcome.clockReader;
        readClock = outcome.readClock;
        steps = outcome.steps;
        if (threw) {
            exception = target.visible(JavaType.of(outcome.thrown.getClass())).raw;
        }
        cost = cost(root, outcome, target);
        Goals.read(outcome, goals, infected);
        // Nobody would stub a null, or another kind of empty collection, to show that it comes
        // back.
        if (root.wired > 0 && !threw && isBlankCollection(outcome.values[0])) {
            for (int mutant : infected.stream().toArray()) {
                infected.set(mutant, Coverage.sites[mutant / 2].kind != Site.Kind.RETURN);
            }
        }
    }

    private boolean isBlankCollection(Object result) {
        boolean isPlain = result instanceof ArrayList || result instanceof HashSet;
        return result == null
                ? Collection.class.isAssignableFrom(root.type().raw)
                : isPlain
                        && !Loader.isProject(result.getClass())
                        && ((Collection<?>) result).isEmpty();
    }

    /** Whether it is known to leave nothing to assert. */
    boolean isMute() {
        boolean isConstructor = root.operation.member instanceof Constructor;
        return checks != null
                && !threw
                && checks.stream()
                        .allMatch(
                                it ->
                                        isConstructor
                                                && (it.kind == Check.Kind.NOT_NULL
                                                        || it.kind == Check.Kind.CALLED
                                                                && it.calls().times == 0));
    }

    /** The first check of what the call returned, among those that hold. May be null. */
    Check result() {
        for (Check check : checks) {
            if (check.isOfResult() && check.kind == Check.Kind.EQUALS) {
                return check;
            }
        }
        return null;
    }

    /** Its cost, with what is known of its checks. */
    int price() {
        return cost + (isMute() ? MUTE_COST : 0);
    }

    /**
     * A test is best when it calls the class itself, does not read the clock, and meets no
     * accident.
     */
    private static int cost(Node root, Runner.Outcome outcome, Target target) {
        int cost = root.cost + (int) (outcome.steps / STEPS_PER_COST);
        cost += target.owns(root.operation.member.getDeclaringClass()) ? 0 : 30;
        cost += outcome.readClock ? 100 : 0;
        // Nobody gives a service null or an extreme number, or lets it stumble into a handler,
        // without a reason.
        cost += root.mocks > 0 ? 100 * root.nulls : 0;
        cost +=
                root.wired > 0
                                && Arrays.stream(root.inputs)
                                        .anyMatch(it -> Spelling.named(it.value) != null)
                        ? 200
                        : 0;
        cost += outcome.hasCaughtAccident ? 300 : 0;
        // A test that goes on to the end checks more.
        cost += root.wired > 0 && outcome.thrown != null ? 150 : 0;
        return cost + (outcome.thrown == null ? 0 : outcome.isCrash ? 1000 : 10);
    }
}
