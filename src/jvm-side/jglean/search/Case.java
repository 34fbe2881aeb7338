package jglean.search;

import jglean.runtime.Coverage;

import java.lang.reflect.Constructor;
import java.util.BitSet;
import java.util.List;

/** A call that the search has run, and what it reached. */
final class Case {
    private static final int STEPS_PER_COST = 500;
    private static final int MUTE_COST = 200;

    final Node root;
    final boolean threw;
    final boolean readClock;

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

    /** What a test of it could assert. Found on demand by {@link Judge}. */
    List<Check> checks;

    boolean isUnstable;
    Class<?> exception;

    /** Reads the probes, so it must follow the run at once. */
    Case(Node root, Runner.Outcome outcome, Target target) {
        this.root = root;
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
    }

    /** Whether it is known to leave nothing to assert. */
    boolean isMute() {
        boolean isConstructor = root.operation.member instanceof Constructor;
        return checks != null
                && !threw
                && checks.stream().allMatch(it -> isConstructor && it.kind == Check.Kind.NOT_NULL);
    }

    /** The first check of what the call returned, among those that hold. May be null. */
    Check result() {
        for (Check check : checks) {
            if (check.subject == 0 && check.kind == Check.Kind.EQUALS) {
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
     * A test is best when it calls the class itself, does not read the clock, and does not pin an
     * accident.
     */
    private static int cost(Node root, Runner.Outcome outcome, Target target) {
        int cost = root.cost + (int) (outcome.steps / STEPS_PER_COST);
        cost += target.owns(root.operation.member.getDeclaringClass()) ? 0 : 30;
        cost += outcome.readClock ? 100 : 0;
        return cost + (outcome.thrown == null ? 0 : Goals.isAccident(outcome.thrown) ? 150 : 10);
    }
}
