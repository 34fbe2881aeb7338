package jglean.search;

import jglean.runtime.Fixtures;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** An expression: an operation and the expressions for its inputs. It never changes. */
final class Node {
    private static final int CALL_COST = 20;
    private static final int MOCK_COST = 25;
    private static final int MAX_TURNS = 5000;

    final Operation operation;

    /** Of a literal. */
    final Object value;

    final Node[] inputs;

    /** How many nodes the tree has. A node's *position* is its place among them, parents first. */
    final int size;

    /** How hard it is to read. */
    final int cost;

    /** How many nulls, mocks and wired objects the tree has. */
    final int nulls;

    final int mocks;
    final int wired;

    /** A mock's method is no way to make a value, and a test has one object under test. */
    final boolean isSound;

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
        int nullCount = isNull() ? 1 : 0;
        int mockCount = is(Operation.Kind.MOCK) ? 1 : 0;
        int wiredCount = is(Operation.Kind.WIRED) ? 1 : 0;
        boolean sound =
                !(inputs.length > 0
                        && operation.hasReceiver()
                        && inputs[0].is(Operation.Kind.MOCK));
        for (int i = 0; i < inputs.length; i++) {
            Node input = inputs[i];
            nodes += input.size;
            total += costOf(i, input);
            nullCount += operation.isAmbient(i) && input.isNull() ? 0 : input.nulls;
            mockCount += input.mocks;
            wiredCount += input.wired;
            sound &= input.isSound;
        }
        size = nodes;
        cost = total + operation.cost;
        nulls = nullCount;
        mocks = mockCount;
        wired = wiredCount;
        isSound = sound && wired <= 1;
    }

    /** What is not set takes no line, and neither does a mock in a field. */
    private int costOf(int index, Node input) {
        if (operation.isAmbient(index)) {
            return input.isNull() ? 0 : CALL_COST + input.cost;
        }
        if (!input.is(Operation.Kind.MOCK) || input.operation.cost > 0) {
            return input.cost;
        }
        if (is(Operation.Kind.WIRED)) {
            return input.cost - MOCK_COST;
        }
        // Nobody wants to know what a library does with a mock.
        Class<?> user =
                operation.member == null ? Object.class : operation.member.getDeclaringClass();
        return input.cost + (Loader.isProject(user) && !Loader.isOwn(user) ? 10 * CALL_COST : 0);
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
                        ? CALL_COST + rarity()
                        : 4 * CALL_COST;
            case MOCK:
                return MOCK_COST + inputs.length * CALL_COST;
            case WIRED:
            case ECHO:
            case SELF:
                return CALL_COST / 2;
            default:
                return 2 * CALL_COST;
        }
    }

    /** Of a library's classes, those with the longer names are mostly for special uses. */
    private int rarity() {
        Class<?> type = type().raw;
        boolean isOfLibrary =
                operation.member instanceof Constructor
                        && Loader.isProject(type)
                        && !Loader.isOwn(type);
        return isOfLibrary ? type.getSimpleName().length() / 5 : 0;
    }

    Node withAnswer(Operation method, Node answer) {
        List<Operation> methods = new ArrayList<>(Arrays.asList(operation.answered));
        methods.add(method);
        Node[] answers = Arrays.copyOf(inputs, inputs.length + 1);
        answers[inputs.length] = answer;
        return of(operation.answering(methods), answers);
    }

    Node withoutAnswer(int index) {
        List<Operation> methods = new ArrayList<>(Arrays.asList(operation.answered));
        List<Node> answers = new ArrayList<>(Arrays.asList(inputs));
        methods.remove(index);
        answers.remove(index);
        return of(operation.answering(methods), answers.toArray(new Node[0]));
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
        Node origin = origin();
        boolean isMade =
                origin.is(Operation.Kind.CALL)
                        || origin.is(Operation.Kind.WIRED)
                        || origin.is(Operation.Kind.SUBCLASS);
        return (isMade || is(Operation.Kind.ARRAY)) && !type().isLiteral();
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
                        && Arrays.equals(operation.answered, other.operation.answered)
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
        for (int i = 1; i < operation.arity; i++) {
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

        boolean isAmbient() {
            return parent != null && parent.node.operation.isAmbient(index);
        }

        int costOf(Node other) {
            return parent.node.costOf(index, other);
        }

        boolean accepts(Node other) {
            Operation user = parent.node.operation;
            if (other.is(Operation.Kind.SAME) || other.operation.isReaction()) {
                return false;
            }
            if (user.wiring != null && user.wiring.mocks[index] != null) {
                return other.is(Operation.Kind.MOCK) && other.type().equals(node.type());
            }
            Wiring wiring = node.origin().operation.wiring;
            if (wiring != null && wiring.isOnlyWay && !other.origin().is(Operation.Kind.WIRED)) {
                return false;
            }
            boolean needsObject =
                    isReceiver() || wanted().raw.isPrimitive() || user.kind == Operation.Kind.RAISE;
            return wanted().accepts(other.type()) && !(other.isNull() && needsObject);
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
