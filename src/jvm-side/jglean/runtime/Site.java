package jglean.runtime;

import java.util.function.Supplier;

/** An instruction of the class under test that has a probe. */
public final class Site {
    /** The order is that of `SiteKind` in sites.rs. */
    public enum Kind {
        BRANCH,
        CASE,
        MATH,
        NEGATION,
        INCREMENT,
        RETURN,
        CALL,
        MARK,
        /** The start of a changed line. Its detail is the number of the change. */
        CHANGE
    }

    public final Kind kind;

    /**
     * A branch's comparison, an operator, an increment, the descriptor of what is returned, or the
     * class and the name of a virtual method.
     */
    public final String detail;

    public final int line;

    /** With its class, as in `demo.Gate.open`. */
    public final String method;

    /** For a test's name: what holds if a branch does not jump, and if it does. May be empty. */
    public final String[] conditions;

    /** For a call: gives a receiver that does nothing. Null if the call cannot be dropped. */
    public Supplier<Object> idleReceiver;

    /** The first case of a switch, its default, has the keys and how far on each one's site is. */
    public final int[] keys;

    public final int[] offsets;

    final char operator;

    public Site(String[] fields) {
        kind = Kind.values()[Integer.parseInt(fields[0])];
        line = Integer.parseInt(fields[1]);
        detail = fields[2];
        operator = detail.isEmpty() ? ' ' : detail.charAt(0);
        method = fields[3];
        conditions = new String[] {fields[4], fields[5]};
        keys = new int[(fields.length - 6) / 2];
        offsets = new int[keys.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = Integer.parseInt(fields[6 + 2 * i]);
            offsets[i] = Integer.parseInt(fields[7 + 2 * i]);
        }
    }

    /** Whether a branch jumps, given the sign of its left operand less its right one. */
    public boolean jumps(int sign) {
        boolean orEqual = detail.length() == 2;
        switch (operator) {
            case '=':
                return sign == 0;
            case '!':
                return sign != 0;
            case '<':
                return sign < 0 || orEqual && sign == 0;
            default:
                return sign > 0 || orEqual && sign == 0;
        }
    }

    /** How many ways out of it count as branches. */
    public int branches() {
        return kind == Kind.BRANCH ? 2 : kind == Kind.CASE ? 1 : 0;
    }

    public boolean isOrdering() {
        return kind == Kind.BRANCH && (operator == '<' || operator == '>');
    }
}
