package jglean.runtime;

import java.util.Collections;
import java.util.Optional;

/**
 * The probes that can each switch on a small fault, so that one copy of a class is all its mutants.
 * Outcome 1 of a site means that its first fault would change the value.
 */
public final class Faults {
    private Faults() {}

    private static boolean strikes(int site, boolean wouldDiffer) {
        Coverage.hit(site, wouldDiffer ? 1 : 0);
        return Coverage.mutant == 2 * site;
    }

    public static int math(int result, int left, int right, int site) {
        char operator = Coverage.sites[site].operator;
        if (operator == '*' && right == 0) {
            return strikes(site, true) ? left / right : result;
        }
        int shift = right & 31;
        int other =
                (int) swapped(operator, left, operator == '<' || operator == '>' ? shift : right);
        return strikes(site, other != result) ? other : result;
    }

    public static long math(long result, long left, long right, int site) {
        char operator = Coverage.sites[site].operator;
        if (operator == '*' && right == 0) {
            return strikes(site, true) ? left / right : result;
        }
        long other = swapped(operator, left, right);
        return strikes(site, other != result) ? other : result;
    }

    public static long math(long result, long left, int shift, int site) {
        return math(result, left, (long) shift, site);
    }

    public static double math(double result, double left, double right, int site) {
        char operator = Coverage.sites[site].operator;
        double other =
                operator == '+'
                        ? left - right
                        : operator == '-'
                                ? left + right
                                : operator == '*' ? left / right : left * right;
        return strikes(site, Double.compare(other, result) != 0) ? other : result;
    }

    public static float math(float result, float left, float right, int site) {
        return (float) math((double) result, (double) left, (double) right, site);
    }

    private static long swapped(char operator, long left, long right) {
        switch (operator) {
            case '+':
                return left - right;
            case '-':
                return left + right;
            case '*':
                return left / right;
            case '&':
                return left | right;
            case '|':
            case '^':
                return left & right;
            case '<':
                return left >> right;
            case '>':
                return left << right;
            default:
                return left * right;
        }
    }

    public static int negated(int value, int site) {
        return strikes(site, value != 0) ? -value : value;
    }

    public static long negated(long value, int site) {
        return strikes(site, value != 0) ? -value : value;
    }

    public static float negated(float value, int site) {
        return strikes(site, value != 0) ? -value : value;
    }

    public static double negated(double value, int site) {
        return strikes(site, value != 0) ? -value : value;
    }

    public static int incremented(int value, int site) {
        return strikes(site, true)
                ? value - 2 * Integer.parseInt(Coverage.sites[site].detail)
                : value;
    }

    /** A probe cannot skip a call, so it hands the call to an object that does nothing. */
    public static Object receiver(Object real, int site) {
        boolean isDropped = strikes(site, false) && real != null;
        return isDropped ? Coverage.sites[site].idleReceiver.get() : real;
    }

    /** The second fault of a boolean makes it true. */
    public static int returned(int value, int site) {
        return strikes(site, value != 0) ? 0 : Coverage.mutant == 2 * site + 1 ? 1 : value;
    }

    public static long returned(long value, int site) {
        return strikes(site, value != 0) ? 0 : value;
    }

    public static float returned(float value, int site) {
        return strikes(site, value != 0) ? 0 : value;
    }

    public static double returned(double value, int site) {
        return strikes(site, value != 0) ? 0 : value;
    }

    public static Object returned(Object value, int site) {
        Object empty = empty(Coverage.sites[site].detail);
        // Asking a project's collection whether it is empty would run project code.
        boolean isPlain =
                value instanceof String || value instanceof Number || value instanceof Boolean;
        boolean isEmpty = value == empty || isPlain && empty != null && empty.equals(value);
        return strikes(site, !isEmpty)
                ? empty
                : Coverage.mutant == 2 * site + 1 ? Boolean.TRUE : value;
    }

    private static Object empty(String descriptor) {
        switch (descriptor) {
            case "Ljava/lang/String;":
                return "";
            case "Ljava/lang/Boolean;":
                return false;
            case "Ljava/lang/Integer;":
                return 0;
            case "Ljava/lang/Long;":
                return 0L;
            case "Ljava/lang/Double;":
                return 0.0;
            case "Ljava/util/Optional;":
                return Optional.empty();
            case "Ljava/util/Set;":
                return Collections.emptySet();
            case "Ljava/util/Map;":
                return Collections.emptyMap();
            case "Ljava/util/List;":
            case "Ljava/util/Collection;":
            case "Ljava/lang/Iterable;":
                return Collections.emptyList();
            default:
                return null;
        }
    }
}
