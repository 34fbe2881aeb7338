package jglean.runtime;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The probes that say what a call reached. A site has up to four outcomes, and a *feature* is a
 * site with an outcome. Sites of other classes follow those of the class under test, and may
 * collide.
 */
public final class Coverage {
    public static final int OUTCOMES = 4;
    public static final int OTHER_SITES = 1 << 14;
    public static final int NONE = -2;
    private static final int MAX_LOG = 1000;

    /** Two values that the code compared. */
    public static final class Compared {
        public final int site;
        public final Object left;
        public final Object right;

        Compared(int site, Object left, Object right) {
            this.site = site;
            this.left = left;
            this.right = right;
        }
    }

    public static Site[] sites;
    public static int[] hits;

    /** The features with hits, in order. */
    public static int[] touched;

    public static int touchedCount;

    /** For each feature with hits, whether a case's last call made one. */
    public static boolean[] inLastCall;

    public static boolean isInLastCall;

    /** What static initializers reached, which every test reaches. */
    public static boolean[] initialized;

    /** The marks that tally.rs puts beside the sites. */
    public static boolean[] passed = {};

    /** How near each branch's operands came to each other. */
    public static double[] distances;

    /** Null unless comparisons are wanted. */
    public static List<Compared> log;

    /** The fault that is switched on: twice its site, plus 1 for the site's second fault. */
    public static int mutant = NONE;

    private static double wideDistance = -1;

    private Coverage() {}

    public static void open(Site[] ofTarget) {
        sites = ofTarget;
        hits = new int[(sites.length + OTHER_SITES) * OUTCOMES];
        touched = new int[hits.length];
        inLastCall = new boolean[hits.length];
        initialized = new boolean[hits.length];
        distances = new double[sites.length + OTHER_SITES];
        Arrays.fill(distances, Double.MAX_VALUE);
        Arrays.fill(passed, false);
    }

    public static void clear() {
        for (int i = 0; i < touchedCount; i++) {
            hits[touched[i]] = 0;
            distances[touched[i] / OUTCOMES] = Double.MAX_VALUE;
        }
        touchedCount = 0;
        isInLastCall = false;
    }

    public static void pass(int mark) {
        passed[mark] = true;
    }

    public static void hit(int site, int outcome) {
        int feature = site * OUTCOMES + outcome;
        if (Guard.initializers > 0) {
            initialized[feature] = true;
            return;
        }
        inLastCall[feature] = isInLastCall;
        if (hits[feature]++ == 0 && touchedCount < touched.length) {
            touched[touchedCount++] = feature;
        }
    }

    /** Returns what the branch is to compare with 0. */
    public static int branch(int left, int right, int site) {
        double distance = wideDistance;
        wideDistance = -1;
        if (distance < 0) {
            distance = Math.abs((double) left - right);
            if (log != null) {
                operands(left, right, site);
            }
        }
        if (distance < distances[site] && Guard.initializers == 0) {
            distances[site] = distance;
        }
        return decide(Integer.compare(left, right), site);
    }

    /** Returns what the branch is to compare with null. */
    public static Object same(Object left, Object right, int site) {
        if (right != null) {
            operands(left, right, site);
        }
        return decide(left == right ? 0 : 1, site) == 0 ? null : Boolean.TRUE;
    }

    /** A branch's first fault negates it, and its second moves its boundary. */
    private static int decide(int sign, int site) {
        hit(site, sign + 1);
        if (mutant >> 1 != site || (mutant & 1) == 1 && sign != 0) {
            return sign;
        }
        boolean jumps = sites[site].jumps(sign);
        return sites[site].jumps(0) != jumps ? 0 : sites[site].jumps(1) != jumps ? 1 : -1;
    }

    public static void compare(long left, long right, int site) {
        wideDistance = Math.abs((double) left - right);
        if (log != null) {
            operands(left, right, site);
        }
    }

    public static void compare(double left, double right, int site) {
        double distance = Math.abs(left - right);
        wideDistance = Double.isNaN(distance) ? Double.MAX_VALUE : distance;
        if (log != null) {
            operands(left, right, site);
        }
    }

    public static void compare(float left, float right, int site) {
        compare((double) left, (double) right, site);
    }

    public static void select(int key, int site) {
        if (site >= sites.length) {
            hit(sites.length + (site + key * 31 & OTHER_SITES - 1), OUTCOMES - 1);
            return;
        }
        Site first = sites[site];
        int found = Arrays.binarySearch(first.keys, key);
        hit(found < 0 ? site : site + first.offsets[found], 0);
        for (int i = 0; log != null && i < first.keys.length; i++) {
            operands(key, first.keys[i], site + first.offsets[i]);
        }
    }

    public static void operands(Object left, Object right, int site) {
        if (left instanceof Map || left instanceof Collection) {
            Reads.add(left, right);
        }
        if (log != null && log.size() < MAX_LOG && Guard.initializers == 0) {
            log.add(new Compared(site, left, right));
        }
    }

    public static void parsed(Object text, int site) {
        operands(text, "true", site);
    }

    public static void sought(Object text, int character, int site) {
        if (log != null) {
            operands(text, String.valueOf((char) character), site);
        }
    }
}
