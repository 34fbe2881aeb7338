package jglean.search;

import jglean.runtime.Coverage;
import jglean.runtime.Reads;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A mock during one run. It answers as the test's will, and remembers its calls. */
final class Mock implements InvocationHandler {
    /** A loop that waits for another answer would go on for ever. */
    private static final int MAX_CALLS = 60;

    /** What Mockito answers for the common types, unless it is told otherwise. */
    private static final Map<Class<?>, Supplier<Object>> EMPTY = new HashMap<>();

    static {
        EMPTY.put(Iterable.class, ArrayList::new);
        EMPTY.put(Collection.class, ArrayList::new);
        EMPTY.put(List.class, ArrayList::new);
        EMPTY.put(ArrayList.class, ArrayList::new);
        EMPTY.put(Set.class, HashSet::new);
        EMPTY.put(HashSet.class, HashSet::new);
        EMPTY.put(Map.class, HashMap::new);
        EMPTY.put(HashMap.class, HashMap::new);
        EMPTY.put(Optional.class, Optional::empty);
        EMPTY.put(Stream.class, Stream::empty);
        EMPTY.put(Duration.class, () -> Duration.ZERO);
    }

    static final class Call {
        final Operation method;

        /** Variable arguments are spread. */
        final List<Object> arguments;

        final boolean isInLastCall = Coverage.isInLastCall;

        Call(Operation method, Object[] given) {
            this.method = method;
            arguments = new ArrayList<>(Arrays.asList(given));
            if (((Method) method.member).isVarArgs() && given[given.length - 1] != null) {
                Object rest = arguments.remove(given.length - 1);
                for (int i = 0; i < Array.getLength(rest); i++) {
                    arguments.add(Array.get(rest, i));
                }
            }
        }
    }

    final Node node;
    final List<Call> calls = new ArrayList<>();

    /** The inputs of its node that it has answered with. */
    final BitSet used = new BitSet();

    private final Object[] answers;
    private final Runner.Outcome outcome;
    private final Collaborators collaborators;

    Mock(Node node, Object[] answers, Runner.Outcome outcome, Collaborators collaborators) {
        this.node = node;
        this.answers = answers;
        this.outcome = outcome;
        this.collaborators = collaborators;
    }

    /** What a field of a type starts as. */
    static Object blank(Class<?> type) {
        return type.isPrimitive() && type != void.class
                ? Array.get(Array.newInstance(type, 1), 0)
                : null;
    }

    /** What a method of `Object` gives for a stand-in. Null for any other method. */
    static Object asObject(Object proxy, Method method, Object[] arguments) {
        int count = method.getParameterCount();
        switch (method.getName()) {
            case "equals":
                return count == 1 ? (Object) (proxy == arguments[0]) : null;
            case "hashCode":
                return count == 0 ? (Object) System.identityHashCode(proxy) : null;
            case "toString":
                return count == 0 ? "$Proxy" : null;
            default:
                return null;
        }
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        Object ofObject = asObject(proxy, method, arguments);
        if (ofObject != null) {
            return ofObject;
        }
        if (outcome.isOver) {
            throw new IllegalStateException("an assertion would only repeat a stub");
        }
        if (calls.size() == MAX_CALLS) {
            throw new LinkageError("too many calls of a mock");
        }
        Operation called = collaborators.methodOf(node.type(), method, arguments);
        int index = -1;
        if (called != null) {
            calls.add(new Call(called, arguments));
            Reads.add(proxy, called);
            index = nextAnswer(called);
        }
        if (index < 0) {
            return unanswered(method.getReturnType());
        }
        used.set(index);
        if (node.inputs[index].is(Operation.Kind.RAISE)) {
            outcome.raised = (Throwable) answers[index];
            throw outcome.raised;
        }
        if (node.inputs[index].is(Operation.Kind.SELF)) {
            return proxy;
        }
        return node.inputs[index].is(Operation.Kind.ECHO) ? arguments[0] : answers[index];
    }

    /** The answers of a method come in turn, and then the last again. -1 if it has none. */
    private int nextAnswer(Operation method) {
        int last = -1;
        for (int i = 0; i < answers.length; i++) {
            if (node.operation.answered[i] == method) {
                last = i;
                if (!used.get(i)) {
                    break;
                }
            }
        }
        return last;
    }

    private Object unanswered(Class<?> type) {
        if (!collaborators.hasMockito) {
            return blank(type);
        }
        return EMPTY.containsKey(type) ? EMPTY.get(type).get() : blank(JavaType.unbox(type));
    }

    List<Call> callsOf(Operation method) {
        List<Call> found = new ArrayList<>(calls);
        found.removeIf(call -> call.method != method);
        return found;
    }
}
