package jglean.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Makes a case as simple as its purpose allows, and then its values as a person would choose. */
final class Shrinker {
    private static final int MAX_TRIES = 240;
    private static final int MAX_FILL_TRIES = 30;

    /** After so many, a property is filled only if it would reach a mock as null. */
    private static final int MAX_FILLED = 3;

    /** An argument that costs more than this, and does not matter, reads better as null. */
    private static final int NEEDLESS_COST = 120;

    interface Purpose {
        boolean isServedBy(Case candidate);
    }

    private final Judge judge;
    private final Builder builder;
    private final Needs needs;

    Shrinker(Judge judge, Builder builder) {
        this.judge = judge;
        this.builder = builder;
        needs = new Needs(builder);
    }

    Case shrink(Case start, Purpose purpose) {
        Case simplest = simplified(start, purpose);
        if (!PlausibleValues.suit(simplest.root, builder.catalog)) {
            return simplest;
        }
        return polished(simplest.isCrash ? simplest : filled(simplest, purpose), purpose);
    }

    private Case simplified(Case start, Purpose purpose) {
        Case current = start;
        int tries = 0;
        int limit = start.root.mocks > 0 ? 3 * MAX_TRIES : MAX_TRIES;
        for (int position = 1; position < current.root.size && tries < limit; position++) {
            Node.Slot slot = current.root.slots().get(position);
            for (Node simpler : simpler(slot)) {
                tries++;
                Case candidate = judge.run(current.root.replace(position, simpler));
                if (candidate != null
                        && candidate.cost < current.cost
                        && purpose.isServedBy(candidate)) {
                    current = candidate;
                    position--;
                    break;
                }
            }
        }
        return current;
    }

    /** A null that is only passed on shows nothing, and would stand in stubs and messages. */
    private Case filled(Case start, Purpose purpose) {
        Case current = start;
        for (int filled = 0, passed = 0; filled + passed < MAX_FILL_TRIES; ) {
            Node root = current.root;
            Runner.Outcome outcome = judge.runner.run(root);
            List<Needs.Need> open = needs.of(outcome);
            open.removeIf(it -> !needs.isWorthFilling(root, it));
            if (passed >= open.size()) {
                break;
            }
            Case candidate =
                    judge.run(needs.supply(root, open.get(open.size() - 1 - passed), false));
            boolean isBetter =
                    candidate != null
                            && candidate.threw == current.threw
                            && (filled < MAX_FILLED
                                    || nullArguments(judge.runner.run(candidate.root))
                                            < nullArguments(outcome));
            if (isBetter && purpose.isServedBy(candidate)) {
                current = candidate;
                filled++;
            } else {
                passed++;
            }
        }
        return current;
    }

    private static int nullArguments(Runner.Outcome outcome) {
        int count = 0;
        for (Mock mock : outcome.mocks.values()) {
            for (Mock.Call call : mock.calls) {
                count += Collections.frequency(call.arguments, null);
            }
        }
        return count;
    }

    private Case polished(Case start, Purpose purpose) {
        Case current = start;
        PlausibleValues values = new PlausibleValues(start.root, judge.target);
        for (int position = 1; position < current.root.size; position++) {
            Node.Slot slot = current.root.slots().get(position);
            for (Node root : values.choices(current.root, slot)) {
                Case candidate = judge.run(root);
                if (candidate != null
                        && candidate.root.size == root.size
                        && purpose.isServedBy(candidate)) {
                    current = candidate;
                    break;
                }
            }
        }
        return current;
    }

    /** A new collection with one `add` or `put`, as one call. Null for anything else. */
    private Node asSingleton(Node.Slot slot) {
        Node node = slot.node;
        if (!node.is(Operation.Kind.STEP)
                || node.inputs[0].size > 1
                || Loader.isProject(node.type().raw)
                || slot.isReceiver()) {
            return null;
        }
        Node[] contents = Arrays.copyOfRange(node.inputs, 1, node.inputs.length);
        for (Operation maker : builder.catalog.makers(slot.wanted()).direct) {
            if (maker.member.getName().equals("asList")
                    && contents.length == 1
                    && maker.inputs[0].arguments[0].accepts(contents[0].type())) {
                Operation array =
                        new Operation(
                                Operation.Kind.ARRAY,
                                null,
                                maker.inputs[0],
                                maker.inputs[0].arguments[0]);
                return Node.of(maker, Node.of(array, contents));
            }
            boolean fits =
                    maker.member.getName().startsWith("singleton")
                            && maker.inputs.length == contents.length;
            for (int i = 0; fits && i < contents.length; i++) {
                fits = maker.inputs[i].accepts(contents[i].type());
            }
            if (fits) {
                return Node.of(maker, contents);
            }
        }
        return null;
    }

    private List<Node> simpler(Node.Slot slot) {
        Node node = slot.node;
        List<Node> candidates = new ArrayList<>();
        if (slot.isAmbient()) {
            candidates.add(Node.nothing(slot.wanted()));
        }
        if (node.value != null) {
            for (Object value : Simplicity.simpler(node.value)) {
                candidates.add(Node.literal(value));
            }
        } else if (node.is(Operation.Kind.MOCK)) {
            for (int i = 0; i < node.inputs.length; i++) {
                candidates.add(node.withoutAnswer(i));
            }
            candidates.add(builder.simplest(slot.wanted()));
        } else {
            // Dropping a step keeps the rest, and so is the likeliest to work.
            candidates.add(node.is(Operation.Kind.STEP) ? node.inputs[0] : null);
            candidates.add(asSingleton(slot));
            candidates.addAll(
                    Arrays.asList(
                            Node.literal("a"), Node.literal(1), builder.simplest(slot.wanted())));
            candidates.addAll(
                    Arrays.asList(node.inputs)
                            .subList(node.is(Operation.Kind.STEP) ? 1 : 0, node.inputs.length));
            candidates.addAll(
                    Arrays.asList(node.repeated(1), node.repeated(node.operation.turns / 2)));
            if (node.cost > NEEDLESS_COST) {
                candidates.add(Node.nothing(slot.wanted()));
            }
        }
        if (node.is(Operation.Kind.ARRAY)) {
            List<Node> elements = Arrays.asList(node.inputs);
            candidates.add(node.withInputs(elements.subList(0, elements.size() / 2)));
            for (int i = elements.size() - 1; i >= 0; i--) {
                List<Node> fewer = new ArrayList<>(elements);
                fewer.remove(i);
                candidates.add(node.withInputs(fewer));
            }
        }
        candidates.removeIf(
                it -> it == null || slot.costOf(it) >= slot.costOf(node) || !slot.accepts(it));
        return candidates;
    }
}
