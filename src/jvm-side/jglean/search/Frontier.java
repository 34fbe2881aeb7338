package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Site;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The sites that cases have reached and that still have a goal, each with cases to start from. */
final class Frontier {
    private static final int PARENTS = 6;
    private static final int PICKS_PER_SURVEY = 40;

    private final Builder builder;
    private final Case[] best;
    private final int sites = Coverage.sites.length;
    private final Case[] nearest = new Case[sites];
    private final double[] distances = new double[sites];
    private final Case[][] reaching = new Case[sites][PARENTS];
    private final Case[] infecting = new Case[2 * sites];
    private final int[] picks = new int[sites];
    private final List<Integer> open = new ArrayList<>();
    private int untilSurvey;

    Frontier(Builder builder, Case[] best) {
        this.builder = builder;
        this.best = best;
    }

    /** Reads the probes of the case's run. True if it came nearer to turning some branch. */
    boolean offer(Case found) {
        boolean isNearer = false;
        int place = builder.random.nextInt(8 * PARENTS);
        for (int i = 0; i < Coverage.touchedCount; i++) {
            int site = Coverage.touched[i] / Coverage.OUTCOMES;
            if (site >= sites) {
                continue;
            }
            double distance = Coverage.distances[site];
            if (nearest[site] == null) {
                Arrays.fill(reaching[site], found);
            }
            if (nearest[site] == null
                    || distance < distances[site]
                    || distance == distances[site] && found.cost < nearest[site].cost) {
                isNearer |= distance < distances[site];
                nearest[site] = found;
                distances[site] = distance;
            }
            // A changing sample, so that the search can drift where no distance guides it.
            if (place < PARENTS && found.cost < 3 * nearest[site].cost + 150) {
                reaching[site][place] = found;
            }
        }
        return isNearer;
    }

    void infects(Case found, int mutant) {
        if (infecting[mutant] == null || builder.chance(found.threw ? 2 : 15)) {
            infecting[mutant] = found;
        }
    }

    /** An open site, or -1. Those that were tried less come first. */
    int next(boolean isKilling) {
        if (untilSurvey-- == 0) {
            untilSurvey = PICKS_PER_SURVEY;
            survey(isKilling);
        }
        if (open.isEmpty()) {
            return -1;
        }
        int one = builder.pick(open);
        int other = builder.pick(open);
        int site = picks[other] < picks[one] ? other : one;
        picks[site]++;
        return site;
    }

    private void survey(boolean isKilling) {
        open.clear();
        int firstCase = 0;
        for (int site = 0; site < sites; site++) {
            Site at = Coverage.sites[site];
            int goal = site * Goals.PER_SITE;
            firstCase = at.keys.length > 0 ? site : firstCase;
            if (at.kind == Site.Kind.CASE && isOpen(goal)) {
                adoptSibling(site, firstCase);
            }
            if (nearest[site] == null) {
                continue;
            }
            boolean lacksSide = isOpen(goal) || at.kind == Site.Kind.BRANCH && isOpen(goal + 1);
            boolean lacksBoundary =
                    at.isOrdering()
                            && distances[site] > 0
                            && !Goals.isGiven(Goals.killing(2 * site + 1));
            boolean isNeutral =
                    at.kind == Site.Kind.MATH
                            || at.kind == Site.Kind.NEGATION
                            || at.kind == Site.Kind.RETURN;
            // A change that has been run may still need other values to show.
            if (lacksSide || at.kind == Site.Kind.CHANGE) {
                open.addAll(Collections.nCopies(isKilling ? 2 : 4, site));
            }
            if (lacksBoundary
                    || isOnlyPassed(goal)
                    || isOnlyPassed(goal + 1)
                    || isKilling
                            && (living(site) != null
                                    || isNeutral && isOpen(Goals.killing(2 * site)))) {
                open.add(site);
            }
        }
    }

    private boolean isOpen(int goal) {
        return best[goal] == null && !Goals.isGiven(goal);
    }

    /** Whether only the calls that set up a case meet a goal. */
    private boolean isOnlyPassed(int goal) {
        return best[goal] != null && !best[goal].threw && isOpen(goal + Goals.RETURNING);
    }

    /** A case of a switch that nothing has reached starts from those that reach another. */
    private void adoptSibling(int site, int first) {
        int sibling = first;
        while (sibling < sites
                && Coverage.sites[sibling].kind == Site.Kind.CASE
                && isOpen(sibling * Goals.PER_SITE)) {
            sibling++;
        }
        if (sibling < sites
                && Coverage.sites[sibling].kind == Site.Kind.CASE
                && nearest[sibling] != null) {
            nearest[site] = nearest[sibling];
            reaching[site] = reaching[sibling].clone();
        }
    }

    private Case living(int site) {
        for (int mutant = 2 * site; mutant < 2 * site + 2; mutant++) {
            if (infecting[mutant] != null && best[Goals.killing(mutant)] == null) {
                return infecting[mutant];
            }
        }
        return null;
    }

    Case parent(int site) {
        if (living(site) != null && builder.chance(60)) {
            return living(site);
        }
        return builder.chance(45) ? nearest[site] : reaching[site][builder.random.nextInt(PARENTS)];
    }
}
