package jglean.search;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Today's version of the program, in a loader of its own beside the old one. It finds the namesakes
 * of the old version's members and values, so that one case can run on both.
 */
final class Twin {
    /** Today's version has nothing of that name and shape. */
    static final class Missing extends RuntimeException {
        private static final long serialVersionUID = 1;

        Missing() {
            super(null, null, false, false);
        }
    }

    final Runner runner;
    final Target target;
    private final Catalog catalog;
    private final Map<Class<?>, Optional<Class<?>>> classes = new HashMap<>();
    private final Map<JavaType, JavaType> types = new HashMap<>();
    private final Map<List<Object>, Optional<Member>> members = new HashMap<>();
    private final Map<List<Object>, Operation> mocked = new HashMap<>();

    Twin(Job job) throws IOException {
        target = new Target(job, Loader.ofTwin(job));
        catalog = new Catalog(target);
        runner = new Runner(job, catalog, null);
    }

    /** Null if today's version cannot make this call. */
    Node find(Node old) {
        try {
            return node(old);
        } catch (Missing missing) {
            return null;
        }
    }

    private Node node(Node old) {
        if (old.value != null) {
            return old.value instanceof Class ? Node.literal(type((Class<?>) old.value)) : old;
        }
        Node[] inputs = new Node[old.inputs.length];
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = node(old.inputs[i]);
        }
        return Node.of(operation(old.operation), inputs);
    }

    private Operation operation(Operation old) {
        JavaType[] inputs = Arrays.stream(old.inputs).map(this::type).toArray(JavaType[]::new);
        boolean isOfReceiver = old.hasReceiver() && !(old.member instanceof Constructor);
        Class<?> receiver = isOfReceiver ? old.inputs[0].raw : null;
        Member member = member(old.member, old.through == null ? receiver : null);
        Operation made = new Operation(old.kind, member, type(old.result), inputs);
        made.arity = old.arity;
        made.ambient = old.ambient;
        made.turns = old.turns;
        made.through = (Method) member(old.through, receiver);
        if (old.wiring != null) {
            Operation wired = catalog.wiring.operation;
            if (wired == null || !Arrays.equals(wired.inputs, inputs)) {
                throw new Missing();
            }
            made.wiring = catalog.wiring;
        }
        if (old.answered != null) {
            made.answered =
                    Arrays.stream(old.answered)
                            .map(old.kind == Operation.Kind.MOCK ? this::mocked : this::operation)
                            .toArray(Operation[]::new);
        }
        return made;
    }

    /** A mock knows its methods by identity, so this is the one that it will be told of. */
    Operation mocked(Operation old) {
        return mocked.computeIfAbsent(
                Arrays.asList(old.member, old.inputs[0], old.result),
                key -> {
                    Method method = (Method) member(old.member, old.inputs[0].raw);
                    Operation found =
                            catalog.collaborators.methodOf(
                                    type(old.inputs[0]), method, type(old.result));
                    if (found == null) {
                        throw new Missing();
                    }
                    return found;
                });
    }

    /** Runs project code, as it may initialize an enum. */
    Check check(Check old) {
        List<Object> path = new ArrayList<>();
        for (Object step : old.path) {
            if (step instanceof Operation) {
                path.add(operation((Operation) step));
            } else if (step instanceof Check.Key) {
                path.add(new Check.Key(value(((Check.Key) step).key)));
            } else if (step instanceof Check.Captured) {
                Check.Captured argument = (Check.Captured) step;
                path.add(new Check.Captured(mocked(argument.method), argument.index));
            } else {
                path.add(step);
            }
        }
        Object expected =
                old.kind == Check.Kind.CALLED
                        ? old.calls().with(mocked(old.calls().method), this::value)
                        : value(old.expected);
        return new Check(old.kind, old.subject, path, type(old.type), expected);
    }

    /** For what {@link Values} can spell or copy. */
    private Object value(Object old) {
        if (old instanceof Class) {
            return type((Class<?>) old);
        }
        if (old instanceof Enum) {
            for (Object constant : type(((Enum<?>) old).getDeclaringClass()).getEnumConstants()) {
                if (((Enum<?>) constant).name().equals(((Enum<?>) old).name())) {
                    return constant;
                }
            }
            throw new Missing();
        }
        if (old instanceof Optional) {
            return ((Optional<?>) old).map(this::value);
        }
        if (old instanceof Collection) {
            Collection<Object> copy = old instanceof Set ? new HashSet<>() : new ArrayList<>();
            ((Collection<?>) old).forEach(it -> copy.add(value(it)));
            return copy;
        }
        if (old instanceof Object[]) {
            Object[] elements = (Object[]) old;
            Object[] copy =
                    (Object[])
                            Array.newInstance(
                                    type(old.getClass().getComponentType()), elements.length);
            Arrays.setAll(copy, i -> value(elements[i]));
            return copy;
        }
        return old;
    }

    private JavaType type(JavaType old) {
        JavaType known = types.get(old);
        if (known == null) {
            known = old.withClasses(this::type);
            types.put(old, known);
        }
        return known;
    }

    Class<?> type(Class<?> old) {
        if (!Loader.isProject(old)) {
            return old;
        }
        return classes.computeIfAbsent(
                        old, key -> Optional.ofNullable(target.loader.find(old.getName())))
                .orElseThrow(Missing::new);
    }

    /** A member may have moved to a supertype of the `receiver`, which is null if there is none. */
    private Member member(Member old, Class<?> receiver) {
        if (old == null || !Loader.isProject(old.getDeclaringClass())) {
            return old;
        }
        Class<?> owner = type(receiver == null ? old.getDeclaringClass() : receiver);
        return members.computeIfAbsent(Arrays.asList(old, owner), key -> namesake(old, owner))
                .orElseThrow(Missing::new);
    }

    private Optional<Member> namesake(Member old, Class<?> owner) {
        for (Class<?> each : Members.hierarchy(owner)) {
            for (Member member : Members.declared(each)) {
                if (standsFor(member, old)
                        && catalog.members.bind(member, null, null, JavaType.STRING) != null) {
                    return Optional.of(member);
                }
            }
        }
        return Optional.empty();
    }

    /** Whether the source of a call of the old member still compiles, and means this one. */
    private boolean standsFor(Member member, Member old) {
        return member.getClass() == old.getClass()
                && member.getName().equals(old.getName())
                && parameters(member).equals(parameters(old))
                && Members.isStatic(member) == Members.isStatic(old)
                && (target.sees(member) || !target.sees(old))
                && (resultOf(old) == void.class
                        || type(resultOf(old)).isAssignableFrom(resultOf(member)));
    }

    private static String parameters(Member member) {
        return member instanceof Field
                ? ""
                : Arrays.toString(
                        Arrays.stream(((Executable) member).getParameterTypes())
                                .map(Class::getName)
                                .toArray());
    }

    private static Class<?> resultOf(Member member) {
        if (member instanceof Field) {
            return ((Field) member).getType();
        }
        return member instanceof Method ? ((Method) member).getReturnType() : void.class;
    }
}
