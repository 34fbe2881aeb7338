package jglean.search;

import jglean.runtime.Coverage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds the condition that sets a test apart from the others of its method. */
final class Decisions {
    private Decisions() {}

    /**
     * The branches that the last call took one way only, in order. It must follow the run at once.
     */
    static List<Integer> ofLastRun() {
        List<Integer> sides = new ArrayList<>();
        for (int i = 0; i < Coverage.touchedCount; i++) {
            int feature = Coverage.touched[i];
            int site = feature / Coverage.OUTCOMES;
            if (site < Coverage.sites.length
                    && Coverage.sites[site].branches() > 0
                    && Coverage.inLastCall[feature]) {
                sides.add(Goals.passing(site, feature % Coverage.OUTCOMES));
            }
        }
        List<Integer> both = new ArrayList<>(sides);
        sides.removeIf(side -> both.contains(side ^ 1));
        return sides;
    }

    /** The last method of a mock that found nothing. Null if none did. */
    static String emptyAnswer(Runner.Outcome outcome) {
        String empty = null;
        for (Mock mock : outcome.mocks.values()) {
            List<Operation> answered = Arrays.asList(mock.node.operation.answered);
            for (Mock.Call call : mock.calls) {
                if (call.method.result.raw == Optional.class && !answered.contains(call.method)) {
                    empty = Spelling.capitalized(call.method.member.getName()) + "IsEmpty";
                }
            }
        }
        return empty;
    }

    /** Such as `BalanceIsZero`. Null if it has no words. */
    static String deciding(Chosen test, List<Chosen> suite) {
        for (Node.Slot slot : test.found.root.slots()) {
            if (slot.node.is(Operation.Kind.RAISE)) {
                return Spelling.capitalized(
                                slot.parent.node.operation.answered[slot.index].member.getName())
                        + "Fails";
            }
        }
        int best = -1;
        long fewest = Long.MAX_VALUE;
        for (int side : test.decisions) {
            long count =
                    suite.stream()
                            .filter(
                                    it ->
                                            it.found.root.operation.member.equals(
                                                            test.found.root.operation.member)
                                                    && it.decisions.contains(side))
                            .count();
            if (count <= fewest) {
                best = side;
                fewest = count;
            }
        }
        if (test.emptyAnswer != null && (best < 0 || fewest > 1)) {
            return test.emptyAnswer;
        }
        return best < 0 || words(best).isEmpty() ? null : words(best);
    }

    /** May be empty. */
    static String words(int side) {
        return Coverage.sites[side / Goals.PER_SITE].conditions[side % Goals.PER_SITE];
    }
}
