package jglean.search;

import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A case that is to become a test. */
final class Chosen {
    final Case found;
    final List<Check> checks = new ArrayList<>();

    /** The checks among those that hold only because of the last call. */
    final List<Check> changes = new ArrayList<>();

    /** For the mock at each position, the calls that its answers are for. */
    final Map<Integer, List<Interaction>> stubs = new HashMap<>();

    /** The positions of the mocks that are used before the last call. */
    final Set<Integer> earlyMocks = new HashSet<>();

    boolean usesMocksInConstructor;

    /** See {@link Decisions}. */
    List<Integer> decisions = new ArrayList<>();

    String emptyAnswer;

    Chosen(Case found) {
        this.found = found;
    }

    Set<Integer> objectsInStubs() {
        Set<Integer> positions = new HashSet<>();
        stubs.values().forEach(all -> all.forEach(calls -> positions.addAll(calls.objects())));
        return positions;
    }

    /** The methods of mocks that it checks were called. */
    List<Member> commands() {
        List<Member> commands = new ArrayList<>();
        for (Check check : checks) {
            if (check.kind == Check.Kind.CALLED && check.calls().times > 0 && !check.isLastResort) {
                commands.add(check.calls().method.member);
            }
        }
        return commands;
    }

    /** Null unless it checks the message of an exception. */
    Check message() {
        return checks.stream().filter(it -> it.startsAt(Check.MESSAGE)).findFirst().orElse(null);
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
                    && other.getter() != null
                    && !other.isSummary()
                    && !checks.contains(other)) {
                return other;
            }
        }
        return null;
    }
}
