package jglean.search;

import jglean.runtime.Reads;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives a case what its run asked for: an answer of a mock, a property of a value, an entry of a
 * map. Objects start empty, so a test sets only what its call reads.
 */
final class Needs {
    /** Something that the object at a position was asked for. */
    static final class Need {
        final int position;

        /** The mock's method, or the step that would supply it. Null for an argument. */
        final Operation supplier;

        /** Of an entry. */
        Object key;

        /** Whether the run found nothing there. */
        boolean isMissing;

        Need(int position, Operation supplier, boolean isMissing) {
            this.position = position;
            this.supplier = supplier;
            this.isMissing = isMissing;
        }
    }

    private final Builder builder;
    private final Catalog catalog;
    private final Map<List<Object>, Operation> setters = new HashMap<>();

    Needs(Builder builder) {
        this.builder = builder;
        catalog = builder.catalog;
    }

    /** The latest come first. It reads the probes, so it must follow the run at once. */
    List<Need> of(Runner.Outcome outcome) {
        List<Need> needs = new ArrayList<>();
        if (Reads.size() == 0) {
            return needs;
        }
        List<Node.Slot> slots = outcome.root.slots();
        Map<Object, Node.Slot> owners = new IdentityHashMap<>();
        for (Node.Slot slot : slots.subList(1, slots.size())) {
            if (slot.node.isFresh() || slot.node.is(Operation.Kind.MOCK)) {
                owners.putIfAbsent(outcome.values[slot.position], slot);
            }
        }
        owners.remove(null);
        Set<List<Object>> seen = new HashSet<>();
        for (int age = 0; age < Reads.size(); age++) {
            Object object = Reads.object(age);
            Object key = Reads.key(age);
            boolean isTable = object instanceof Map || object instanceof Collection;
            Node.Slot slot =
                    owners.containsKey(object) || !isTable
                            ? owners.get(object)
                            : anyTable(slots, object);
            boolean isPlain =
                    key instanceof Operation
                            || key instanceof String
                            || Literals.numeric(key) != null;
            if (slot == null || !isPlain || !seen.add(Arrays.asList(slot.position, key))) {
                continue;
            }
            if (slot.node.is(Operation.Kind.MOCK)) {
                needs.add(key instanceof Operation ? answer(slot, (Operation) key) : null);
            } else if (isTable) {
                needs.add(entry(slot, key));
            } else if (key instanceof String) {
                needs.add(property(slot, object, (String) key));
            }
        }
        needs.removeIf(it -> it == null);
        return needs;
    }

    /** A table that the case did not make may be a copy of one that it did. */
    private Node.Slot anyTable(List<Node.Slot> slots, Object table) {
        Class<?> kind = table instanceof Map ? Map.class : Collection.class;
        List<Node.Slot> tables = new ArrayList<>(slots.subList(1, slots.size()));
        tables.removeIf(
                it ->
                        !it.node.isFresh()
                                || it.isReceiver()
                                || !kind.isAssignableFrom(it.node.type().raw));
        return tables.isEmpty() ? null : builder.pick(tables);
    }

    private static Need answer(Node.Slot mock, Operation method) {
        boolean isAnswered = Arrays.asList(mock.node.operation.answered).contains(method);
        return new Need(mock.position, method, !isAnswered && method.result.raw != void.class);
    }

    private Need entry(Node.Slot table, Object key) {
        JavaType given = Node.literal(key).type();
        for (Operation step : catalog.steps(table.node.type())) {
            if (step.member.getName().matches("put|add") && step.inputs[1].accepts(given)) {
                Need need = new Need(table.position, step, true);
                need.key = key;
                for (Node.Slot part : table.node.slots()) {
                    need.isMissing &= !key.equals(part.node.value);
                }
                return need;
            }
        }
        return null;
    }

    /** Its setter may be that of the object, or of the builder that made it. */
    private Need property(Node.Slot slot, Object object, String name) {
        Field field = field(object.getClass(), name);
        Object held = field == null ? object : valueOf(field, object);
        boolean isEmpty =
                held instanceof Collection
                        && !Loader.isProject(held.getClass())
                        && isEmpty((Collection<?>) held);
        boolean isMissing = held == null || isEmpty;
        Node.Slot origin = slot;
        while (origin.node.is(Operation.Kind.STEP)) {
            origin = origin.children().get(0);
        }
        for (Node.Slot input : origin.children()) {
            if (name.equals(catalog.target.parameterName(input))) {
                return new Need(input.position, null, input.node.isNull());
            }
            if (input.isReceiver()
                    && input.node.isFresh()
                    && setter(input.node.type(), name) != null) {
                return new Need(input.position, setter(input.node.type(), name), isMissing);
            }
        }
        Operation setter = setter(slot.node.type(), name);
        if (isEmpty
                && (setter == null
                        || setter.member.getName().startsWith("add") && builder.chance(50))) {
            setter = adder(slot.node.type(), name, setter);
        }
        // A database or a generator gives an id.
        boolean isOfDatabase = field != null && name.equals("id");
        if (setter == null && isOfDatabase && catalog.target.writesTests()) {
            setter = catalog.members.setting(field, slot.node.type());
        }
        return setter == null ? null : new Need(slot.position, setter, isMissing);
    }

    private static Field field(Class<?> type, String name) {
        for (Class<?> owner = type; Loader.isProject(owner); owner = owner.getSuperclass()) {
            for (Member member : Members.declared(owner)) {
                if (member instanceof Field && member.getName().equals(name)) {
                    return (Field) member;
                }
            }
        }
        return null;
    }

    /** A view of the JDK may lead to project code, which must not run here. */
    private static boolean isEmpty(Collection<?> held) {
        return held.getClass().getDeclaringClass() == null && held.isEmpty();
    }

    private static Object valueOf(Field field, Object object) {
        try {
            field.setAccessible(true);
            return field.get(object);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Null if there is none. One that adds an element will do. */
    private Operation setter(JavaType type, String property) {
        List<Object> key = Arrays.asList(type, property);
        if (!setters.containsKey(key)) {
            Operation found = null;
            for (Operation step : catalog.steps(type)) {
                String own = Roles.property(step.member);
                if (step.inputs.length == 2
                        && (own.equalsIgnoreCase(property)
                                || ("is" + own).equalsIgnoreCase(property))) {
                    found = step;
                    break;
                }
                if (own.matches("add[A-Z].*")
                        && property.regionMatches(true, 0, own, 3, own.length() - 4)) {
                    found = step;
                }
            }
            setters.put(key, found);
        }
        return setters.get(key);
    }

    /** The step that adds to the collection that a getter gives. */
    private Operation adder(JavaType type, String property, Operation otherwise) {
        for (Operation getter : catalog.members.of(type)) {
            if (getter.member instanceof Method
                    && Roles.isGetter(getter)
                    && Roles.property(getter.member).equals(property)) {
                for (Operation add : catalog.steps(getter.result)) {
                    if (add.member.getName().equals("add")) {
                        Operation step =
                                new Operation(
                                        Operation.Kind.STEP, add.member, type, type, add.inputs[1]);
                        step.through = (Method) getter.member;
                        return step;
                    }
                }
            }
        }
        return otherwise;
    }

    /** Supplies what a run most likely went wrong for. Null if nothing was missing. */
    Node mend(Node root, List<Need> needs) {
        List<Need> missing = new ArrayList<>(needs);
        missing.removeIf(it -> !it.isMissing);
        if (missing.isEmpty()) {
            return null;
        }
        return supply(root, builder.chance(75) ? missing.get(0) : builder.pick(missing), false);
    }

    /** Supplies or changes any one of them. */
    Node vary(Node root, List<Need> needs) {
        int first = builder.random.nextInt(needs.size());
        return supply(
                root, needs.get(Math.min(first, builder.random.nextInt(2 * needs.size()))), true);
    }

    /** Whether a person would not leave it null, though the call gets by without. */
    boolean isWorthFilling(Node root, Need need) {
        if (!need.isMissing || need.key != null) {
            return false;
        }
        Node.Slot slot = root.slots().get(need.position);
        if (slot.node.is(Operation.Kind.MOCK) && need.supplier != null) {
            return need.supplier.result.raw == String.class || canEcho(need.supplier);
        }
        return Values.isScalar(
                (need.supplier == null ? slot.wanted() : need.supplier.inputs[1]).raw);
    }

    Node supply(Node root, Need need, boolean mayRaise) {
        Node.Slot slot = root.slots().get(need.position);
        Node node = slot.node;
        int depth = 1 + builder.random.nextInt(2);
        if (need.supplier == null) {
            return root.replace(need.position, builder.value(slot.wanted(), depth));
        }
        if (node.is(Operation.Kind.MOCK)) {
            return root.replace(need.position, answered(node, need.supplier, mayRaise));
        }
        Node[] inputs = new Node[need.supplier.inputs.length];
        inputs[0] = without(node, need);
        for (int i = 1; i < inputs.length; i++) {
            inputs[i] =
                    i == 1 && need.key != null
                            ? Node.literal(need.key)
                            : builder.value(need.supplier.inputs[i], depth);
        }
        if (need.key != null
                && !inputs[0].is(Operation.Kind.STEP)
                && !(inputs[0].operation.member instanceof Constructor)) {
            return root.replace(need.position, growable(slot, need, inputs));
        }
        return root.replace(need.position, Node.of(need.supplier, inputs));
    }

    /** The JDK's factories make tables that take no more entries. */
    private Node growable(Node.Slot table, Need need, Node[] inputs) {
        for (Operation maker : catalog.makers(table.wanted()).direct) {
            if (maker.member instanceof Constructor && maker.inputs.length == 0) {
                for (Operation step : catalog.steps(maker.result)) {
                    boolean isSame =
                            step.member.getName().equals(need.supplier.member.getName())
                                    && step.inputs.length == inputs.length;
                    if (isSame
                            && step.inputs[1].accepts(inputs[1].type())
                            && step.inputs[inputs.length - 1].accepts(
                                    inputs[inputs.length - 1].type())) {
                        inputs[0] = Node.of(maker);
                        return Node.of(step, inputs);
                    }
                }
            }
        }
        return table.node;
    }

    /** An object without the step that the new one would undo. */
    private static Node without(Node object, Need need) {
        if (!object.is(Operation.Kind.STEP)) {
            return object;
        }
        boolean isUndone =
                object.operation.member.equals(need.supplier.member)
                        && (need.key == null
                                ? !need.supplier.member.getName().startsWith("add")
                                : need.key.equals(object.inputs[1].value));
        return isUndone ? object.inputs[0] : object.replace(1, without(object.inputs[0], need));
    }

    /** As `save` returns what it is given. */
    private boolean canEcho(Operation method) {
        return catalog.collaborators.hasMockito
                && method.inputs.length > 1
                && Loader.isProject(method.result.raw)
                && method.result.accepts(method.inputs[1]);
    }

    private Node answered(Node mock, Operation method, boolean mayRaise) {
        boolean isVoid = method.result.raw == void.class;
        Node answer = mayRaise && builder.chance(isVoid ? 100 : 20) ? raising(method) : null;
        if (answer == null && isVoid) {
            return mock;
        }
        boolean isFluent =
                catalog.collaborators.hasMockito
                        && Loader.isProject(method.result.raw)
                        && method.result.accepts(mock.type());
        if (answer == null && isFluent && builder.chance(80)) {
            answer = Node.of(new Operation(Operation.Kind.SELF, null, method.result));
        } else if (answer == null && canEcho(method) && builder.chance(mayRaise ? 70 : 100)) {
            answer = Node.of(new Operation(Operation.Kind.ECHO, null, method.result));
        } else if (answer == null
                && mayRaise
                && !method.result.raw.isPrimitive()
                && builder.chance(8)) {
            answer = Node.nothing(method.result);
        } else if (answer == null) {
            answer = builder.value(method.result, 1 + builder.random.nextInt(3));
        }
        // A further answer is for a further call. Mostly the first is to be another.
        int old = Arrays.asList(mock.operation.answered).lastIndexOf(method);
        return (old >= 0 && builder.chance(60) ? mock.withoutAnswer(old) : mock)
                .withAnswer(method, answer);
    }

    /** Only an exception that the class under test catches can lead anywhere. Null if none fits. */
    private Node raising(Operation method) {
        List<Class<?>> types = new ArrayList<>();
        List<Class<?>> possible =
                new ArrayList<>(Arrays.asList(((Method) method.member).getExceptionTypes()));
        possible.add(RuntimeException.class);
        for (Class<?> caught : catalog.target.caught) {
            for (Class<?> thrown : possible) {
                if (thrown.isAssignableFrom(caught)) {
                    types.add(caught);
                } else if (caught.isAssignableFrom(thrown)) {
                    types.add(thrown);
                }
            }
        }
        if (types.isEmpty()) {
            return null;
        }
        JavaType type = JavaType.of(builder.pick(types));
        Node exception = builder.value(type, 3);
        return exception.isNull()
                ? null
                : Node.of(
                        new Operation(Operation.Kind.RAISE, null, method.result, type), exception);
    }
}
