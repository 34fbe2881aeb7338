package jglean.search;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes a case that is like another. */
final class Mutator {
    /** Enough to make most tables grow, and most trees split or rotate. */
    private static final int[] TURNS = {5, 10, 20, 20, 50, 100, 300};

    private final Builder builder;
    private final Random random;
    private final Steering steering;
    private final Needs needs;
    private final Map<String, List<Operation>> calls = new HashMap<>();

    Mutator(Builder builder, Needs needs) {
        this.needs = needs;
        this.builder = builder;
        random = builder.random;
        steering = new Steering(builder);
    }

    /** `site` is the branch that the new case should turn, or -1. */
    Node mutate(Case parent, int site) {
        Node root = parent.root;
        if (!parent.needs.isEmpty() && builder.chance(root.mocks > 0 ? 40 : 10)) {
            return needs.vary(root, parent.needs);
        }
        if (parent.compared != null && builder.chance(30)) {
            Node steered = steering.steer(root, parent.compared, site);
            if (steered != null) {
                return steered;
            }
        }
        if (root.size == 1 || builder.chance(site < 0 ? 25 : 5)) {
            root = otherCall(parent);
        }
        for (int changes = root == parent.root ? 1 : 0;
                root.size > 1 && (changes > 0 || builder.chance(35));
                changes--) {
            root = change(root);
        }
        return root;
    }

    List<Operation> calls(JavaType type, Class<?> actual) {
        String key = type + (actual.isSynthetic() ? " lambda" : actual.getName());
        return calls.computeIfAbsent(key, it -> builder.catalog.calls(type, actual));
    }

    /** Draws another expression in the place of one that failed. */
    Node without(Node root, Node failed) {
        for (Node.Slot slot : root.slots()) {
            if (slot.node == failed && slot.parent != null) {
                if (slot.isReceiver() && !failed.is(Operation.Kind.STEP)) {
                    return root.replace(
                            slot.position, builder.receiver(slot.wanted(), root.wired > 0 ? 1 : 3));
                }
                return root.replace(
                        slot.position,
                        failed.is(Operation.Kind.STEP)
                                ? failed.inputs[0]
                                : builder.value(slot.wanted(), 3));
            }
        }
        return root;
    }

    /** Goes on with the result or the receiver, or calls something else in the call's place. */
    private Node otherCall(Case parent) {
        Node root = parent.root;
        Node receiver;
        Class<?> actual;
        if (parent.resultClass != null
                && Loader.isProject(parent.resultClass)
                && root.wired == 0
                && (!root.operation.hasReceiver() || builder.chance(50))) {
            receiver = root;
            actual = parent.resultClass;
        } else if (parent.receiverClass != null) {
            boolean keepsCall =
                    !parent.threw
                            && root.operation.member instanceof Method
                            && root.inputs[0].isFresh()
                            && !(root.wired > 0 && builder.catalog.wiring.isStateless)
                            && builder.chance(60);
            receiver = keepsCall ? Node.of(root.operation.asStep(), root.inputs) : root.inputs[0];
            actual = parent.receiverClass;
        } else {
            return root;
        }
        List<Operation> methods = calls(receiver.type(), actual);
        if (methods.isEmpty()) {
            return root;
        }
        Node call = builder.call(builder.pick(methods), receiver, 0);
        // What was put in is what is worth looking for.
        for (Node.Slot slot : call.slots()) {
            if (slot.parent != null
                    && slot.parent.parent == null
                    && slot.index > 0
                    && builder.chance(40)) {
                return replace(call, slot, borrowed(slot, root.slots()));
            }
        }
        return call;
    }

    private Node change(Node root) {
        List<Node.Slot> slots = root.slots();
        Node.Slot slot = slots.get(1 + random.nextInt(slots.size() - 1));
        if (root.inputs.length > 1 && builder.chance(25)) {
            // The call's own arguments would drown among the nodes of a large receiver.
            int start = 1 + root.inputs[0].size;
            slot = slots.get(start + random.nextInt(root.size - start));
        }
        int draw = random.nextInt(100);
        if (slot.parent.node.is(Operation.Kind.MOCK)
                && (slot.node.operation.isReaction() || draw < 10)) {
            return root.replace(slot.parent.position, slot.parent.node.withoutAnswer(slot.index));
        }
        if (draw < 4 && slot.index > 0) {
            List<Node> swapped = new ArrayList<>(Arrays.asList(slot.parent.node.inputs));
            int other = random.nextInt(slot.index);
            boolean fits =
                    slot.accepts(swapped.get(other))
                            && new Node.Slot(swapped.get(other), 0, slot.parent, other)
                                    .accepts(slot.node);
            if (fits) {
                Collections.swap(swapped, other, slot.index);
                return root.replace(slot.parent.position, slot.parent.node.withInputs(swapped));
            }
        }
        if (draw >= 80) {
            Node changed = changed(slot);
            return slot.accepts(changed) ? root.replaceAll(slot, changed) : root;
        }
        return replace(root, slot, draw < 18 ? borrowed(slot, slots) : changed(slot));
    }

    private static Node replace(Node root, Node.Slot slot, Node other) {
        return other.is(Operation.Kind.SAME) || slot.accepts(other)
                ? root.replace(slot.position, other)
                : root;
    }

    /** Another node of the case that fits here, so that two values become equal. */
    private Node borrowed(Node.Slot slot, List<Node.Slot> slots) {
        Node first = slot.parent.node.inputs[0];
        if (slot.index > 0
                && !slot.isAmbient()
                && slot.parent.node.is(Operation.Kind.CALL)
                && first.isFresh()
                && slot.accepts(first)
                && builder.chance(30)) {
            return Node.of(new Operation(Operation.Kind.SAME, null, first.type()));
        }
        for (int tries = 0; tries < 8; tries++) {
            Node.Slot other = builder.pick(slots);
            if (other.parent != null && other.node != slot.node && slot.accepts(other.node)) {
                return other.node;
            }
        }
        return changed(slot);
    }

    private Node changed(Node.Slot slot) {
        Node node = slot.node;
        int draw = random.nextInt(100);
        if (node.is(Operation.Kind.LITERAL)) {
            if (node.value != null && !(node.value instanceof Class) && draw < 60) {
                return Node.literal(builder.literals.nudge(node.value));
            }
        } else if (node.is(Operation.Kind.ARRAY)) {
            if (draw < 75) {
                return resized(node);
            }
        } else if (node.is(Operation.Kind.STEP) && draw < 40) {
            Node loop = draw < 33 ? null : node.repeated(TURNS[random.nextInt(TURNS.length)]);
            if (loop != null) {
                return loop;
            }
            return draw < 15 ? node.inputs[0] : builder.call(node.operation, node, 1);
        } else if (draw < 65 && node.isFresh() && !builder.catalog.steps(node.type()).isEmpty()) {
            return builder.withSteps(node, builder.chance(75) ? 1 : 2 + random.nextInt(6), 1);
        } else if (draw < 20 && node.is(Operation.Kind.CALL)) {
            return builder.call(node.operation, null, 1);
        } else if (draw < 30 && node.isFresh()) {
            // An immutable object or a builder changes by giving another.
            List<Operation> derived = builder.catalog.makers(slot.wanted()).derived;
            Operation method = derived.isEmpty() ? null : builder.pick(derived);
            if (method != null && method.hasReceiver() && method.inputs[0].accepts(node.type())) {
                return builder.call(method, node, 1);
            }
        }
        if (slot.isReceiver()) {
            return builder.receiver(slot.wanted(), 1);
        }
        if (slot.isAmbient()) {
            Operation call = slot.parent.node.operation;
            return builder.ambient(call.ambient[slot.index - call.arity], slot.wanted());
        }
        return draw >= 94 && !slot.wanted().raw.isPrimitive()
                ? Node.nothing(slot.wanted())
                : builder.value(slot.wanted(), 1);
    }

    private Node resized(Node array) {
        List<Node> elements = new ArrayList<>(Arrays.asList(array.inputs));
        int draw = elements.isEmpty() ? 0 : random.nextInt(10);
        if (draw < 4) {
            elements.add(
                    random.nextInt(elements.size() + 1),
                    builder.argument(array.operation.input(0), 2));
        } else if (draw < 6) {
            elements.add(builder.chance(50) ? elements.get(0) : builder.pick(elements));
        } else if (draw < 9) {
            elements.remove(random.nextInt(elements.size()));
        } else {
            elements.addAll(Arrays.asList(array.inputs));
        }
        return array.withInputs(elements);
    }
}
