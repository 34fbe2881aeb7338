package jglean.search;

import jglean.runtime.Fixtures;
import jglean.runtime.Stubs;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** An expression: an operation and the expressions for its inputs. It never changes. */
final class Node {
    private static final int CALL_COST = 20;
    private static final int MAX_TURNS = 5000;

    final Operation operation;

    /** Of a literal. */
    final Object value;

    final Node[] inputs;

    /** How many nodes the tree has. A node's *position* is its place among them, parents first. */
    final int size;

    /** How hard it is to read. */
    final int cost;

    private Node(Operation operation, Object value, Node[] inputs) {
        this.operation = operation;
        this.value = value;
        this.inputs = inputs;
        int nodes = 1;
        int total =
                ownCost()
                        + (operation.turns > 1
                                ? 2 * CALL_COST + (int) Math.sqrt(operation.turns)
                                : 0);
        for (int i = 0; i < inputs.length; i++) {
            nodes += inputs[i].size;
            total += isImplied(i) ? 0 : inputs[i].cost;
        }
        size = nodes;
        cost = total;
    }

    static Node of(Operation operation, Node... inputs) {
        return new Node(operation, null, inputs);
    }

    static Node literal(Object value) {
        JavaType type =
                value instanceof Class
                        ? JavaType.classOf((Class<?>) value)
                        : JavaType.of(JavaType.unbox(value.getClass()));
        return new Node(new Operation(Operation.Kind.LITERAL, null, type), value, new Node[0]);
    }

    static Node nothing(JavaType type) {
        return of(new Operation(Operation.Kind.LITERAL, null, type));
    }

    private int ownCost() {
        switch (operation.kind) {
            case LITERAL:
                return Simplicity.cost(value);
            case SAME:
            case ARRAY:
            case CONSTANT:
                return CALL_COST / 2;
            case CALL:
            case STEP: // An array from a constant may be shared with the project's other tests.
                boolean mayBeShared =
                        operation.hasReceiver()
                                && inputs[0].is(Operation.Kind.CONSTANT)
                                && type().raw.isArray();
                return Modifier.isPublic(operation.member.getModifiers())
                                && !mayBeShared
                                && operation.member.getDeclaringClass() != Fixtures.class
                        ? CALL_COST
                        : 4 * CALL_COST;
            case STUB:
                return 6 * CALL_COST;
            default:
                return 2 * CALL_COST;
        }
    }

    /** Whether this is a stub that would give an input without being told to. */
    boolean isImplied(int index) {
        if (!is(Operation.Kind.STUB) || !inputs[index].is(Operation.Kind.LITERAL)) {
            return false;
        }
        String[] names = operation.answered;
        if (index > 0 && names[index].equals(names[index - 1])) {
            return inputs[index].isLike(inputs[index - 1]);
        }
        boolean isFollowed =
                index + 1 < names.length
                        && names[index].equals(names[index + 1])
                        && !isImplied(index + 1);
        return !isFollowed
                && Objects.equals(inputs[index].value, Stubs.blank(operation.inputs[index].raw));
    }

    JavaType type() {
        return operation.result;
    }

    boolean is(Operation.Kind kind) {
        return operation.kind == kind;
    }

    boolean isNull() {
        return is(Operation.Kind.LITERAL) && value == null;
    }

    /** The node that makes the object which steps then change. */
    Node origin() {
        return is(Operation.Kind.STEP) ? inputs[0].origin() : this;
    }

    /** Whether this is an object of the test's own, which it may change. */
    boolean isFresh() {
        return (origin().is(Operation.Kind.CALL) || is(Operation.Kind.ARRAY))
                && !type().isLiteral();
    }

    Node replace(int position, Node replacement) {
        if (position == 0) {
            return replacement;
        }
        Node[] changed = inputs.clone();
        int index = 0;
        int rest = position - 1;
        while (rest >= inputs[index].size) {
            rest -= inputs[index++].size;
        }
        changed[index] = inputs[index].replace(rest, replacement);
        return of(operation, changed);
    }

    /** Replaces a node and all that are like it, so that values which were equal stay so. */
    Node replaceAll(Slot slot, Node replacement) {
        Node changed = this;
        List<Slot> slots = slots();
        for (int position = size - 1; position > 0; position--) {
            Slot other = slots.get(position);
            if (other.position == slot.position
                    || other.node.isLike(slot.node) && other.accepts(replacement)) {
                changed = changed.replace(position, replacement);
            }
        }
        return changed;
    }

    private boolean isLike(Node other) {
        boolean isLike =
                size == other.size
                        && inputs.length == other.inputs.length
                        && is(other.operation.kind)
                        && operation.member == other.operation.member
                        && type().equals(other.type())
                        && Objects.equals(value, other.value);
        for (int i = 0; isLike && i < inputs.length; i++) {
            isLike = inputs[i].isLike(other.inputs[i]);
        }
        return isLike;
    }

    /** This step as a loop. Null if it cannot be one. */
    Node repeated(long turns) {
        boolean isCall = is(Operation.Kind.STEP) && operation.member instanceof Method;
        return isCall && turns > 0 && turns <= MAX_TURNS && turns != operation.turns
                ? of(operation.repeated((int) turns), inputs)
                : null;
    }

    /** One turn of this loop, without the others. */
    Node turn(int number) {
        Node[] values = inputs.clone();
        for (int i = 1; i < values.length; i++) {
            values[i] = inputs[i].counts() ? literal(inputs[i].valueInTurn(number)) : inputs[i];
        }
        return of(operation.asStep(), values);
    }

    /** Whether a loop counts this argument up. */
    boolean counts() {
        return value instanceof Integer
                || value instanceof Long
                || value instanceof Double
                || value instanceof String;
    }

    Object valueInTurn(int turn) {
        if (value instanceof String) {
            return (String) value + turn;
        }
        return value instanceof Double
                ? (Object) ((Double) value + turn)
                : Literals.convert(((Number) value).longValue() + turn, value.getClass());
    }

    Node withInputs(List<Node> changed) {
        return of(operation, changed.toArray(new Node[0]));
    }

    /** A node in its place. */
    static final class Slot {
        final Node node;
        final int position;

        /** Null for the root. */
        final Slot parent;

        final int index;

        Slot(Node node, int position, Slot parent, int index) {
            this.node = node;
            this.position = position;
            this.parent = parent;
            this.index = index;
        }

        List<Slot> children() {
            List<Slot> children = new ArrayList<>();
            int next = position + 1;
            for (Node input : node.inputs) {
                children.add(new Slot(input, next, this, children.size()));
                next += input.size;
            }
            return children;
        }

        JavaType wanted() {
            return parent.node.operation.input(index);
        }

        boolean isReceiver() {
            return index == 0 && parent != null && parent.node.operation.hasReceiver();
        }

        boolean accepts(Node other) {
            return !other.is(Operation.Kind.SAME)
                    && wanted().accepts(other.type())
                    && !(other.isNull() && (isReceiver() || wanted().raw.isPrimitive()));
        }
    }

    /** All nodes by position. */
    List<Slot> slots() {
        List<Slot> slots = new ArrayList<>(size);
        collect(null, 0, slots);
        return slots;
    }

    private void collect(Slot parent, int index, List<Slot> slots) {
        Slot slot = new Slot(this, slots.size(), parent, index);
        slots.add(slot);
        for (int i = 0; i < inputs.length; i++) {
            inputs[i].collect(slot, i, slots);
        }
    }
}
