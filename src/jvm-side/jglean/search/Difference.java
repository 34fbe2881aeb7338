package jglean.search;

import java.util.ArrayList;
import java.util.List;

/** A call that the two versions answer differently. */
final class Difference {
    /** The most telling comes first. The order is that of `DifferenceKind` in differences.rs. */
    enum Kind {
        /** A result, a visible state, or a call on a collaborator. */
        RESULT,
        /** One version returns, and the other throws. */
        EXCEPTION,
        /** The call has a null, or both versions refuse it. */
        INVALID_INPUT,
        MESSAGE
    }

    final Case found;
    final Kind kind;

    /** In words, or as a literal. */
    final String before;

    final String after;

    /** What its test asserts of the old version. The last is the one that shows the difference. */
    final List<Check> checks = new ArrayList<>();

    Difference(Case found, Kind kind, String before, String after) {
        this.found = found;
        this.kind = kind != Kind.MESSAGE && found.root.nulls > 0 ? Kind.INVALID_INPUT : kind;
        this.before = before;
        this.after = after;
    }

    boolean saysTheSameAs(Difference other) {
        return other != null && before.equals(other.before) && after.equals(other.after);
    }
}
