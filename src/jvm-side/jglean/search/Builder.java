package jglean.search;

import java.awt.Point;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Draws expressions of a wanted type. */
final class Builder {
    private static final int MAX_DEPTH = 6;
    private static final int MAX_REUSED_SIZE = 25;
    private static final Class<?>[] LITERAL_TYPES = {
        String.class,
        Integer.class,
        Long.class,
        Double.class,
        Boolean.class,
        Character.class,
        Float.class,
        Short.class,
        Byte.class
    };
    private static final Class<?>[] CLASSES = {
        String.class,
        Integer.class,
        Object.class,
        int.class,
        Long.class,
        Double.class,
        Boolean.class,
        Number.class,
        List.class,
        ArrayList.class,
        Map.class,
        int[].class,
        String[].class,
        Thread.State.class,
        RuntimeException.class,
        long.class,
        double.class,
        boolean.class,
        char.class,
        void.class,
        byte.class,
        short.class,
        float.class,
        Character.class,
        Object[].class,
        Date.class,
        BigDecimal.class,
        Deprecated.class,
        Point.class
    };

    final Catalog catalog;
    final Literals literals;
    final Random random;

    /** Whether to stub also the interfaces that have implementations. */
    boolean stubsFreely;

    /** Expressions that are known to work, and for each wanted type those among them that fit. */
    private final List<Node> proven = new ArrayList<>();

    private final Map<JavaType, Fitting> fitting = new HashMap<>();
    private final Set<Node> isProven = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Enum<?>, Node> enumConstants = new IdentityHashMap<>();

    private static final class Fitting {
        final List<Node> nodes = new ArrayList<>();
        Node simplest;
        int seen;
    }

    Builder(Job job, Catalog catalog, Random random) {
        this.catalog = catalog;
        this.random = random;
        literals = new Literals(job, random);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Remembers the objects of an expression that ran. */
    void prove(Node node) {
        if (node.isFresh()
                && node.wired == 0
                && node.type().raw != void.class
                && node.size <= MAX_REUSED_SIZE
                && isProven.add(node)) {
            proven.add(node);
        }
        for (Node input : node.inputs) {
            prove(input);
        }
    }

    private Fitting fitting(JavaType wanted) {
        Fitting known = fitting.computeIfAbsent(wanted, key -> new Fitting());
        for (; known.seen < proven.size(); known.seen++) {
            Node node = proven.get(known.seen);
            boolean isOdd =
                    catalog.wiring.isOfApplication()
                            && !Loader.isProject(wanted.raw)
                            && !Catalog.isVague(wanted)
                            && Loader.isProject(node.type().raw);
            if (wanted.accepts(node.type()) && !isOdd) {
                known.nodes.add(node);
                known.simplest =
                        known.simplest == null || node.cost < known.simplest.cost
                                ? node
                                : known.simplest;
            }
        }
        return known;
    }

    /** Null if nothing of the type has been built. */
    Node simplest(JavaType wanted) {
        return Catalog.isVague(wanted) ? null : fitting(wanted).simplest;
    }

    /** Null if a test cannot name the constant. */
    Node constant(Enum<?> value) {
        if (!enumConstants.containsKey(value) && catalog.target.sees(value.getDeclaringClass())) {
            for (Member member : Members.declared(value.getDeclaringClass())) {
                if (member instanceof Field && member.getName().equals(value.name())) {
                    enumConstants.put(
                            value,
                            Node.of(catalog.members.bind(member, null, null, JavaType.STRING)));
                }
            }
        }
        return enumConstants.get(value);
    }

    /** Applies an operation to a given first input, if there is one, and to drawn others. */
    Node call(Operation operation, Node first, int depth) {
        Node[] inputs = new Node[operation.inputs.length];
        for (int i = 0; i < inputs.length; i++) {
            JavaType wanted = operation.inputs[i];
            if (i == 0 && first != null) {
                inputs[i] = first;
            } else if (operation.isAmbient(i)) {
                inputs[i] = ambient(operation.ambient[i - operation.arity], wanted);
            } else if (isCollaborator(operation, i) && (operation.wiring != null || chance(85))) {
                inputs[i] = Node.of(catalog.wiring.mocks[i]);
            } else if (operation.samples != null && operation.samples[i] != null) {
                inputs[i] = sample(pick(Arrays.asList(operation.samples[i])), wanted, depth);
            } else if (i == 0 && operation.hasReceiver()) {
                inputs[i] = receiver(wanted, depth + 1);
            } else if (i > 0
                    && wanted.raw == Object.class
                    && operation.member != null
                    && operation.member.getName().equals("equals")
                    && chance(70)) {
                inputs[i] = chance(40) ? inputs[0] : value(operation.inputs[0], depth + 1);
            } else if (wanted.isLiteral() && isElement(operation, i) && chance(70)) {
                inputs[i] = Node.literal(literals.common(wanted.raw));
            } else {
                inputs[i] = argument(wanted, depth + 1);
            }
        }
        return Node.of(operation, inputs);
    }

    private boolean isCollaborator(Operation operation, int index) {
        Wiring wiring = catalog.wiring;
        boolean isOfConstructor =
                wiring.isOnlyWay
                        && wiring.operation.member.equals(operation.member)
                        && index < operation.arity;
        return (operation.wiring != null || isOfConstructor)
                && wiring.mocks[index] != null
                && operation.inputs[index].accepts(wiring.mocks[index].result);
    }

    Node ambient(Ambient ambient, JavaType type) {
        if (ambient == Ambient.INPUT) {
            return Node.literal(literals.typed());
        }
        return chance(70) ? value(type, 1) : Node.nothing(type);
    }

    /** An object to call. The class under test gets what a container would give it. */
    Node receiver(JavaType wanted, int depth) {
        Wiring wiring = catalog.wiring;
        boolean isTarget = wanted.raw == catalog.target.type && depth <= 1;
        boolean isWired =
                isTarget
                        && wiring.operation != null
                        && wanted.accepts(wiring.operation.result)
                        && (wiring.isOnlyWay || chance(60));
        Node object = isWired ? call(wiring.operation, null, depth) : real(wanted, depth);
        if (isTarget && object.isFresh()) {
            for (Operation setting : wiring.settings) {
                object = Node.of(setting, object, value(setting.inputs[1], depth + 1));
            }
        }
        return isWired && !wiring.isStateless && chance(40)
                ? withSteps(object, 1 + random.nextInt(3), depth)
                : object;
    }

    private Node sample(Object value, JavaType wanted, int depth) {
        if (value == JdkSamples.NO_ELEMENTS) {
            return Node.of(new Operation(Operation.Kind.ARRAY, null, wanted, wanted.arguments[0]));
        }
        if (!(value instanceof JdkSamples.Sample)) {
            return Node.literal(value);
        }
        JdkSamples.Sample recipe = (JdkSamples.Sample) value;
        return call(
                recipe.fill(catalog.members.bind(recipe.member(), null, null, JavaType.STRING)),
                null,
                depth + 1);
    }

    private static boolean isElement(Operation operation, int index) {
        int parameter = operation.hasReceiver() ? index - 1 : index;
        return operation.member instanceof Executable
                && index < operation.arity
                && ((Executable) operation.member).getParameterTypes()[parameter]
                        != operation.inputs[index].raw;
    }

    Node argument(JavaType wanted, int depth) {
        return !wanted.raw.isPrimitive() && chance(depth <= 1 ? 4 : 2)
                ? Node.nothing(wanted)
                : value(wanted, depth);
    }

    /** Gives `null` only for a type that it cannot build. */
    Node value(JavaType wanted, int depth) {
        boolean isObject =
                !wanted.isLiteral() && wanted.raw != Class.class && !wanted.raw.isArray();
        Catalog.Makers makers = isObject && depth <= MAX_DEPTH ? catalog.makers(wanted) : null;
        if (makers != null && makers.mock != null) {
            boolean isUsual = catalog.collaborators.hasMockito || !makers.functions.isEmpty();
            if (makers.isEmpty()
                    || makers.isService
                    || chance(
                            catalog.wiring.isOfApplication()
                                    ? 75
                                    : isUsual ? 50 : stubsFreely ? 20 : 0)) {
                return Node.of(makers.mock);
            }
        }
        return real(wanted, depth);
    }

    private Node real(JavaType wanted, int depth) {
        if (wanted.isLiteral()) {
            return Node.literal(literals.draw(wanted.raw));
        }
        if (wanted.raw == Class.class
                || !Catalog.isVague(wanted)
                        && wanted.raw.isAssignableFrom(Class.class)
                        && chance(70)) {
            return classLiteral(wanted);
        }
        if (depth > MAX_DEPTH) {
            return simplest(wanted) == null ? Node.nothing(wanted) : simplest(wanted);
        }
        Node special = special(wanted, depth);
        if (special != null) {
            return special;
        }
        List<Node> known = fitting(wanted).nodes;
        if (!known.isEmpty() && chance(depth > 2 ? 75 : 35)) {
            return pick(known);
        }
        if (wanted.kind == JavaType.Kind.ARRAY
                && (wanted.raw != byte[].class && wanted.raw != char[].class || chance(60))) {
            return array(wanted, depth);
        }
        Operation maker = maker(catalog.makers(wanted), depth);
        if (maker == null) {
            return known.isEmpty() ? Node.nothing(wanted) : pick(known);
        }
        Node made = call(maker, null, depth);
        boolean isEmptyContainer =
                made.inputs.length == 0
                        && (Map.class.isAssignableFrom(made.type().raw)
                                || Collection.class.isAssignableFrom(made.type().raw));
        return chance(isEmptyContainer ? 70 : depth <= 1 ? 40 : 20)
                ? withSteps(made, 1 + random.nextInt(3), depth)
                : made;
    }

    /** A literal for a supertype of literals, or a subtype that the code asks about. Else null. */
    private Node special(JavaType wanted, int depth) {
        List<Class<?>> tested = catalog.target.testedBelow(wanted.raw);
        if (!tested.isEmpty() && chance(30)) {
            Node node =
                    value(
                            catalog.members.instantiate(
                                    pick(tested), pick(Arrays.asList(Members.ELEMENTS))),
                            depth + 1);
            if (wanted.accepts(node.type())) {
                return node;
            }
        }
        if (Loader.isProject(wanted.raw)) {
            return null;
        }
        for (int tries = 0; tries < 4 && chance(90); tries++) {
            Class<?> type = LITERAL_TYPES[random.nextInt(chance(80) ? 2 : LITERAL_TYPES.length)];
            type =
                    wanted.raw == CharSequence.class
                            ? String.class
                            : wanted.raw == Number.class && chance(50) ? Double.class : type;
            if (wanted.accepts(JavaType.of(type))) {
                return Node.literal(
                        Catalog.isVague(wanted) && chance(60)
                                ? literals.common(type)
                                : literals.draw(type));
            }
        }
        if (wanted.raw == Object.class && chance(50)) {
            return value(
                    catalog.members.instantiate(
                            pick(Arrays.asList(List.class, Map.class, int[].class, String[].class)),
                            JavaType.STRING),
                    depth + 1);
        }
        return null;
    }

    private Node classLiteral(JavaType wanted) {
        List<Class<?>> choices = new ArrayList<>(Arrays.asList(CLASSES));
        choices.addAll(catalog.target.family);
        choices.addAll(catalog.target.tested);
        choices.addAll(catalog.target.mentioned);
        if (wanted.isGeneric()) {
            choices.add(wanted.arguments[0].bound().raw);
        }
        choices.removeIf(it -> !wanted.accepts(JavaType.classOf(it)) || !catalog.target.sees(it));
        return choices.isEmpty() ? Node.nothing(wanted) : Node.literal(pick(choices));
    }

    private Node array(JavaType wanted, int depth) {
        JavaType component = wanted.arguments[0];
        int length =
                chance(10)
                        ? 0
                        : component.raw.isPrimitive() && chance(20)
                                ? 4 << random.nextInt(3)
                                : 1 + random.nextInt(depth > 3 ? 2 : 4);
        Node[] elements = new Node[length];
        boolean isCommon = component.isLiteral() && !component.raw.isPrimitive() && chance(60);
        for (int i = 0; i < length; i++) {
            boolean isRow =
                    i > 0
                            && component.kind == JavaType.Kind.ARRAY
                            && elements[0].is(Operation.Kind.ARRAY)
                            && chance(85);
            elements[i] =
                    isRow
                            ? sameShape(elements[0], depth)
                            : isCommon
                                    ? Node.literal(literals.common(component.raw))
                                    : argument(component, depth + 1);
        }
        return Node.of(new Operation(Operation.Kind.ARRAY, null, wanted, component), elements);
    }

    /** Another row of a matrix. */
    private Node sameShape(Node row, int depth) {
        Node[] elements = new Node[row.inputs.length];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = value(row.operation.input(0), depth + 2);
        }
        return Node.of(row.operation, elements);
    }

    private Operation maker(Catalog.Makers makers, int depth) {
        List<List<Operation>> groups =
                Arrays.asList(makers.direct, makers.constants, makers.functions, makers.derived);
        int[] weights = {12, 5, 8, depth > 2 ? 1 : 3};
        int total = 0;
        for (int i = 0; i < weights.length; i++) {
            total += groups.get(i).isEmpty() ? 0 : weights[i];
            weights[i] = total;
        }
        if (total == 0) {
            return null;
        }
        int draw = random.nextInt(total);
        int group = 0;
        while (draw >= weights[group]) {
            group++;
        }
        Operation one = pick(groups.get(group));
        Operation other = pick(groups.get(group));
        if (depth > 2) {
            return other.inputs.length < one.inputs.length ? other : one;
        }
        return one.tries > 10 * (one.successes + 1) ? other : one;
    }

    /** Calls methods on an object. Often it is one method throughout, which fills or drains it. */
    Node withSteps(Node object, int count, int depth) {
        List<Operation> steps =
                object.isFresh()
                        ? catalog.steps(object.type())
                        : Collections.<Operation>emptyList();
        if (steps.isEmpty()) {
            return object;
        }
        Node changed = object;
        Operation step = pick(steps);
        boolean repeats = chance(50);
        for (int i = 0; i < count; i++) {
            if (step.tries > 4 * (step.successes + 1)) {
                step = pick(steps);
            }
            changed = call(step, changed, depth + 1);
            step = repeats ? step : pick(steps);
        }
        return changed;
    }
}
