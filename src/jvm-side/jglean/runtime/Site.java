package jglean.runtime;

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
        MARK
    }

    public final Kind kind;

    /** A branch's comparison, an operator, an increment, or the descriptor of what is returned. */
    public final String detail;

    public final int line;

    /** The first case of a switch, its default, has the keys and how far on each one's site is. */
    public final int[] keys;

    public final int[] offsets;

    final char operator;

    public Site(String[] fields) {
        kind = Kind.values()[Integer.parseInt(fields[0])];
        line = Integer.parseInt(fields[1]);
        detail = fields[2];
        operator = detail.isEmpty() ? ' ' : detail.charAt(0);
        keys = new int[(fields.length - 3) / 2];
        offsets = new int[keys.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = Integer.parseInt(fields[3 + 2 * i]);
            offsets[i] = Integer.parseInt(fields[4 + 2 * i]);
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
