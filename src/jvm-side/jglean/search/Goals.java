package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Site;

import java.util.BitSet;

/**
 * Numbers what tests should do. Each site has eight goals: two ways to pass it, the same two in a
 * last call that returns, so that the test asserts what came of it, an exception out of it, and the
 * killing of its two mutants.
 */
final class Goals {
    static final int PER_SITE = 8;
    static final int RETURNING = 2;
    private static final int THROWING = 4;
    private static final int KILLING = 6;

    private Goals() {}

    static int count() {
        return Coverage.sites.length * PER_SITE;
    }

    static int killing(int mutant) {
        return (mutant >> 1) * PER_SITE + KILLING + (mutant & 1);
    }

    /** -1 for a goal that is not about a mutant. */
    static int mutant(int goal) {
        return goal % PER_SITE < KILLING ? -1 : goal / PER_SITE * 2 + goal % PER_SITE - KILLING;
    }

    static boolean isBranch(int goal) {
        return goal % PER_SITE < Coverage.sites[goal / PER_SITE].branches();
    }

    /** The goal of passing a site with an outcome. */
    static int passing(int site, int outcome) {
        Site at = Coverage.sites[site];
        return site * PER_SITE + (at.kind == Site.Kind.BRANCH && at.jumps(outcome - 1) ? 1 : 0);
    }

    /** Whether a static initializer has met a goal, as it will in every test. */
    static boolean isMetOnLoading(int goal) {
        int site = goal / PER_SITE;
        for (int outcome = 0; outcome < Coverage.OUTCOMES; outcome++) {
            if (Coverage.initialized[site * Coverage.OUTCOMES + outcome]
                    && passing(site, outcome) == goal) {
                return true;
            }
        }
        return false;
    }

    /** Whether the JVM threw this because the code did not look out, as far as one can tell. */
    static boolean isAccident(Throwable thrown) {
        Class<?> type = thrown.getClass();
        if (type == NullPointerException.class) {
            String message = thrown.getMessage();
            return message != null && message.startsWith("Cannot ");
        }
        return type == ArrayIndexOutOfBoundsException.class
                || type == StringIndexOutOfBoundsException.class
                || type == ClassCastException.class
                || type == NegativeArraySizeException.class;
    }

    /** Notes what the probes saw in the last run. */
    static void read(Runner.Outcome run, BitSet goals, BitSet infected) {
        for (int i = 0; i < Coverage.touchedCount; i++) {
            int feature = Coverage.touched[i];
            int site = feature / Coverage.OUTCOMES;
            int outcome = feature % Coverage.OUTCOMES;
            if (site >= Coverage.sites.length) {
                continue;
            }
            Site at = Coverage.sites[site];
            goals.set(passing(site, outcome));
            if (run.thrown == null && Coverage.inLastCall[feature]) {
                goals.set(passing(site, outcome) + RETURNING);
            }
            switch (at.kind) {
                case BRANCH:
                    infected.set(2 * site);
                    if (outcome == 1 && at.isOrdering()) {
                        infected.set(2 * site + 1);
                    }
                    break;
                case CALL:
                    // No probe can skip a call. But a test in which a check throws would miss it.
                    boolean isLeft =
                            outcome == 0 && Coverage.hits[feature] > Coverage.hits[feature + 1];
                    if (isLeft && run.thrown != null && !isAccident(run.thrown)) {
                        goals.set(site * PER_SITE + THROWING);
                    }
                    break;
                case CASE:
                case MARK:
                    break;
                default:
                    if (outcome == 1) {
                        infected.set(2 * site);
                    } else if (at.detail.equals("Z") || at.detail.equals("Ljava/lang/Boolean;")) {
                        infected.set(2 * site + 1);
                    }
            }
        }
    }
}
