package jglean.search;

import java.util.ArrayList;
import java.util.List;

/** A case that is to become a test. */
final class Chosen {
    final Case found;
    final List<Check> checks = new ArrayList<>();

    /** The checks among those that hold only because of the last call. */
    final List<Check> changes = new ArrayList<>();

    Chosen(Case found) {
        this.found = found;
    }

    /**
     * Something else to assert about an object if a rerun shows that its `toString` varies. May be
     * null.
     */
    Check spareFor(Check summary) {
        for (Check other : found.checks) {
            if (summary.isSummary()
                    && other.subject == summary.subject
                    && other.kind == Check.Kind.EQUALS
                    && !other.isSummary()
                    && !checks.contains(other)) {
                return other;
            }
        }
        return null;
    }
}
