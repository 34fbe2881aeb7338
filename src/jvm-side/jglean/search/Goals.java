package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Pipe;
import jglean.runtime.Site;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Numbers what tests should do. Each site has eight goals: two ways to pass it, the same two in a
 * last call that returns, so that the test asserts what came of it, an exception out of it, and the
 * killing of its two mutants.
 */
final class Goals {
    static final int PER_SITE = 8;
    static final int RETURNING = 2;
    static final int THROWING = 4;
    private static final int KILLING = 6;

    /** Those that need no test. */
    private static final BitSet GIVEN = new BitSet();

    private static boolean isAimed;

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

    /** The goals of the project's own tests, and all in members that nobody wrote. */
    static void takeAsGiven(Job job) {
        job.all("met").forEach(goal -> GIVEN.set(Integer.parseInt(goal)));
        Set<String> unwritten = new HashSet<>(job.all("unwritten"));
        for (int site = 0; site < Coverage.sites.length; site++) {
            if (unwritten.contains(Coverage.sites[site].method)) {
                GIVEN.set(site * PER_SITE, (site + 1) * PER_SITE);
            }
        }
    }

    /** Takes all but the methods with a changed line as given, if a call can run any of those. */
    static void aimAtChanges() {
        Set<String> changed = new HashSet<>();
        for (Site site : Coverage.sites) {
            if (site.kind == Site.Kind.CHANGE && !site.method.endsWith("<clinit>")) {
                changed.add(site.method);
            }
        }
        isAimed = !changed.isEmpty();
        for (int site = 0; isAimed && site < Coverage.sites.length; site++) {
            GIVEN.set(
                    site * PER_SITE,
                    (site + 1) * PER_SITE,
                    !changed.contains(Coverage.sites[site].method));
        }
    }

    static boolean isAimed() {
        return isAimed;
    }

    /** How many sites the search is after. */
    static int wantedSites() {
        return Coverage.sites.length - (isAimed ? GIVEN.cardinality() / PER_SITE : 0);
    }

    static boolean isGiven(int goal) {
        return GIVEN.get(goal);
    }

    /** Whether the last run came to the class under test. */
    static boolean hasReachedTarget() {
        for (int i = 0; i < Coverage.touchedCount; i++) {
            if (Coverage.touched[i] < Coverage.sites.length * Coverage.OUTCOMES) {
                return true;
            }
        }
        return false;
    }

    static BitSet passedMarks() {
        BitSet marks = new BitSet();
        for (int mark = 0; mark < Coverage.passed.length; mark++) {
            marks.set(mark, Coverage.passed[mark]);
        }
        return marks;
    }

    /** Tells tally.rs what some tests have covered. */
    static void report(BitSet goals, BitSet marks) {
        StringJoiner sides = new StringJoiner(" ");
        for (int goal = 0; goal < count(); goal++) {
            if (isBranch(goal) && (goals.get(goal) || isMetOnLoading(goal))) {
                sides.add(Integer.toString(goal / PER_SITE * 2 + goal % PER_SITE));
            }
        }
        Pipe.tell("taken", sides);
        Pipe.tell(
                "passed",
                marks.stream().mapToObj(Integer::toString).collect(Collectors.joining(" ")));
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
                    infected.set(2 * site, at.idleReceiver != null);
                    // Not every call can be dropped. But a test in which a check throws would miss
                    // it.
                    boolean isLeft =
                            outcome == 0 && Coverage.hits[feature] > Coverage.hits[feature + 1];
                    if (isLeft
                            && run.thrown != null
                            && run.thrown != run.raised
                            && run.root.wired == 0) {
                        goals.set(site * PER_SITE + THROWING);
                    }
                    break;
                case CASE:
                case MARK:
                case CHANGE:
                    break;
                default:
                    if (outcome == 1) {
                        infected.set(2 * site);
                    } else if (at.detail.equals("Z") || at.detail.equals("Ljava/lang/Boolean;")) {
                        infected.set(2 * site + 1);
                    }
            }
        }
        goals.andNot(GIVEN);
        for (int mutant = infected.nextSetBit(0);
                mutant >= 0;
                mutant = infected.nextSetBit(mutant + 1)) {
            infected.set(mutant, !GIVEN.get(killing(mutant)));
        }
    }
}
