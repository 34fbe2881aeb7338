package jglean;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs one test round after round, each time with a small change at one site. The probes that call
 * this are in {@code mutants/probes.rs}, and {@code mutants/mod.rs} plans the rounds.
 */
public final class Mutants {
    static final boolean IS_ON = Boolean.getBoolean("jglean.mutants");

    private static final int MAX_SITES = 32768;
    private static final int NO_SITE = -1;

    private static final int EQUAL = 0;
    private static final int NOT_EQUAL = 1;
    private static final int LESS = 2;
    private static final int GREATER_OR_EQUAL = 3;
    private static final int GREATER = 4;

    /** What a branch is made to do. For a number, the change is what is added to it. */
    private static final int FLIP = 0;

    private static final int JUMP = 1;

    /** Two for each site: a branch counts its jumps in the second. */
    private static final int[] VISITS = new int[IS_ON ? 2 * MAX_SITES : 0];

    /** jglean's choice of tests is the same in every round, so it is asked once. */
    private static final Map<String, Integer> RANKS = new HashMap<>();

    private static int highestSite;
    private static boolean runsAllTests;
    private static int site = NO_SITE;
    private static int change;

    /** Counted from 1. With 0, every visit is changed. */
    private static int chosenVisit;

    private static int visitsSoFar;
    private static int maxSteps = Integer.MAX_VALUE;
    private static int steps;
    private static boolean hasOverrun;
    private static boolean hasForced;
    private static boolean hasJumped;

    private Mutants() {}

    /** Reports on the round that has ended, and says whether the launcher is to run another. */
    public static boolean nextRound() {
        if (!IS_ON) {
            return false;
        }
        // A mutant may have left the flag set.
        Thread.interrupted();
        ByteBuffer plan = ByteBuffer.wrap(Reporter.link().nextRound());
        runsAllTests = plan.getInt() != 0;
        site = plan.getInt();
        change = plan.getInt();
        chosenVisit = plan.getInt();
        maxSteps = plan.getInt();
        visitsSoFar = 0;
        return true;
    }

    static int rankOf(Subject test) {
        if (runsAllTests) {
            return Selection.FIRST;
        }
        Integer rank = RANKS.get(test.id);
        if (rank == null) {
            rank = Reporter.link().rankOf(test.message());
            RANKS.put(test.id, rank);
        }
        return rank;
    }

    /** Sends what a test has visited, with the set-up before it. */
    static void endTest() {
        Message visited = new Message().number(steps).number(hasOverrun ? 1 : 0);
        visited.number(hasForced ? 1 : 0).number(hasJumped ? 1 : 0);
        for (int at = 0; at < 2 * highestSite + 2; at++) {
            if (VISITS[at] != 0 && site == NO_SITE) {
                visited.number(at).number(VISITS[at]);
            }
            VISITS[at] = 0;
        }
        steps = 0;
        hasOverrun = false;
        hasForced = false;
        Reporter.link().visited(visited);
    }

    /** Ends a mutant that would run for ever. The test's tear-down then runs unchanged. */
    public static void step() {
        if (++steps > maxSteps) {
            steps = 0;
            hasOverrun = true;
            chosenVisit = Integer.MAX_VALUE;
            throw new Error("jglean has stopped this run, as it takes too many steps");
        }
    }

    public static void line(int at) {
        count(at, false);
    }

    public static boolean skips(int at) {
        count(at, false);
        return isChanged(at);
    }

    public static int number(int value, int at) {
        count(at, false);
        return isChanged(at) ? value + change : value;
    }

    /** Returns a number that compares with 0 as the branch is to see it. */
    public static int compare(int left, int right, int comparison, int at) {
        boolean jumps = decide(holds(Integer.compare(left, right), comparison), at);
        int order = -1;
        while (holds(order, comparison) != jumps) {
            order++;
        }
        return order;
    }

    /** Returns null if the branch is to see the two as the same. */
    public static Object compare(Object left, Object right, int comparison, int at) {
        boolean jumps = decide(holds(left == right ? 0 : 1, comparison), at);
        return jumps == (comparison == EQUAL) ? null : RANKS;
    }

    private static boolean decide(boolean jumps, int at) {
        count(at, jumps);
        if (!isChanged(at)) {
            return jumps;
        }
        hasForced = true;
        hasJumped = change == FLIP ? !jumps : change == JUMP;
        return hasJumped;
    }

    private static boolean holds(int order, int comparison) {
        switch (comparison) {
            case EQUAL:
                return order == 0;
            case NOT_EQUAL:
                return order != 0;
            case LESS:
                return order < 0;
            case GREATER_OR_EQUAL:
                return order >= 0;
            case GREATER:
                return order > 0;
            default:
                return order <= 0;
        }
    }

    private static void count(int at, boolean jumps) {
        VISITS[2 * at + (jumps ? 1 : 0)]++;
        highestSite = Math.max(highestSite, at);
    }

    private static boolean isChanged(int at) {
        return at == site && (++visitsSoFar == chosenVisit || chosenVisit == 0);
    }
}
