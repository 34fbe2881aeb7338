package jglean.search;

import jglean.runtime.Accidents;
import jglean.runtime.Coverage;
import jglean.runtime.Guard;
import jglean.runtime.Identifiers;
import jglean.runtime.Machine;
import jglean.runtime.Reads;
import jglean.runtime.Statics;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/** Evaluates expressions under the guards. */
final class Runner {
    static final int MAX_STEPS = 100_000;

    /** As many steps as take about the time of one short call. */
    private static final int STEPS_PER_UNIT = 400;

    private static final int COMPARISONS_PER_UNIT = 500;
    private static final int STEPS_PER_TURN = 4;
    private static final int OUT_OF_MEMORY_UNITS = 1000;

    /** Only a JVM of Java 16 or later can call the default methods of a stand-in. */
    private static final Method INVOKE_DEFAULT = invokeDefault();

    /** What one evaluation gave. */
    static final class Outcome {
        Node root;

        /** The same case on today's version, where two are compared. May be null. */
        Outcome twin;

        /** By position. */
        Object[] values;

        final Map<Integer, Mock> mocks = new TreeMap<>();

        /** What a mock has thrown. */
        Throwable raised;

        String printed;

        /** Whether the case has ended, so that only assertions use its objects. */
        boolean isOver;

        /** Whether the call ended in an accident, and whether it caught one. */
        boolean isCrash;

        boolean hasCaughtAccident;
        boolean usedMocksInConstructor;

        /** What it asked for, if it went wrong. Else null. */
        List<Needs.Need> needs;

        /** The node that threw or was stopped, if one did. */
        Node failed;

        Throwable thrown;
        Guard.Reason stopped;
        long steps;
        boolean readClock;
        boolean drewIdentifier;

        /** The first call that read it and returned. */
        Operation clockReader;

        /** Whether a test can do this: all went well, or the last call threw an exception. */
        boolean isUsable;

        /** The position of an object that the case has made for its call, or -1. */
        int positionOf(Object object) {
            for (int position = 1; position < values.length; position++) {
                if (values[position] == object) {
                    Node.Slot slot = root.slots().get(position);
                    if ((slot.node.isFresh() || slot.node.is(Operation.Kind.MOCK))) {
                        return position;
                    }
                }
            }
            return -1;
        }

        /** The case without the answers that nobody asked for. */
        Node pruned() {
            for (Map.Entry<Integer, Mock> each : mocks.entrySet()) {
                Mock mock = each.getValue();
                Node kept = mock.node;
                for (int i = kept.inputs.length - 1; i >= 0; i--) {
                    kept = mock.used.get(i) ? kept : kept.withoutAnswer(i);
                }
                if (kept != mock.node) {
                    return root.replace(each.getKey(), kept);
                }
            }
            return root;
        }
    }

    /**
     * The work done so far. The budget counts this and not time, so that a seed fixes the result.
     */
    long work;

    final Twin twin;

    private final Catalog catalog;
    private final Set<Integer> hung;
    private Outcome outcome;

    /** Whether to compare the static state after each call, and not only after the last. */
    private boolean isWary;

    /** With a `twin`, each case also runs there, and the probes tell of both runs. */
    Runner(Job job, Catalog catalog, Twin twin) {
        this.twin = twin;
        this.catalog = catalog;
        hung = job.hung();
    }

    private static Method invokeDefault() {
        try {
            return InvocationHandler.class.getMethod(
                    "invokeDefault", Object.class, Method.class, Object[].class);
        } catch (NoSuchMethodException earlierJava) {
            return null;
        }
    }

    Outcome run(Node root) {
        return run(root, MAX_STEPS, true);
    }

    /** Its outcome is of a case in which every answer of a mock is needed. */
    Outcome runPruned(Node root) {
        Outcome result = run(root);
        while (result.isUsable && root.mocks > 0) {
            Node pruned = result.pruned();
            if (pruned == result.root) {
                break;
            }
            result = run(pruned);
        }
        return result;
    }

    /** Without `callsRoot` it only builds the inputs of the last call. */
    Outcome run(Node root, long maxSteps, boolean callsRoot) {
        Outcome result = runOnce(root, maxSteps, callsRoot);
        if (result.stopped == Guard.Reason.GLOBAL && Coverage.mutant == Coverage.NONE) {
            // Find the call that is to blame.
            isWary = true;
            Outcome again = runOnce(root, maxSteps, callsRoot);
            isWary = false;
            return again.stopped == null ? result : again;
        }
        return result;
    }

    private Outcome runOnce(Node root, long maxSteps, boolean callsRoot) {
        Outcome result = new Outcome();
        outcome = result;
        result.values = new Object[root.size];
        result.root = root;
        Coverage.clear();
        Node namesake = twin == null || !callsRoot ? null : twin.find(root);
        if (namesake != null) {
            result.twin = twin.runner.run(namesake);
            work += twin.runner.work;
            twin.runner.work = 0;
        }
        Reads.clear();
        StandardStreams.takePrinted();
        try {
            begin(maxSteps);
            Statics.beginCase();
            try {
                setAmbient(root);
                if (callsRoot) {
                    evaluate(root, 0);
                } else {
                    inputs(root, 0);
                }
            } finally {
                clearAmbient(root);
            }
        } catch (InvocationTargetException thrown) {
            result.thrown = thrown.getCause();
        } catch (ReflectiveOperationException | RuntimeException | Error unfit) {
            result.thrown = new LinkageError(null, unfit);
        }
        result.isOver = true;
        result.printed = StandardStreams.takePrinted();
        result.steps = Guard.steps;
        result.readClock = Machine.clockReadings > 0;
        result.drewIdentifier = Identifiers.wereDrawn();
        result.stopped = end(result.thrown);
        boolean isExpectable = result.thrown instanceof Exception && result.failed == root;
        result.isUsable = result.stopped == null && (result.thrown == null || isExpectable);
        result.isCrash =
                isExpectable
                        && result.thrown != result.raised
                        && Crashes.isAccident(result.thrown, root);
        Throwable caught = Accidents.caught;
        result.hasCaughtAccident =
                caught != null && caught != result.raised && Crashes.isAccident(caught, root);
        return result;
    }

    private void setAmbient(Node root) throws ReflectiveOperationException {
        Operation call = root.operation;
        for (int i = call.arity; call.ambient.length > 0 && i < root.inputs.length; i++) {
            Object value = evaluate(root.inputs[i], root.slots().get(0).children().get(i).position);
            call.ambient[i - call.arity].set(value, catalog.target.loader);
        }
    }

    private void clearAmbient(Node root) throws ReflectiveOperationException {
        for (Ambient ambient : root.operation.ambient) {
            ambient.set(null, catalog.target.loader);
        }
    }

    private void begin(long maxSteps) {
        catalog.target.loader.activate();
        if (hung.contains(Guard.begin(maxSteps))) {
            Guard.reason = Guard.Reason.HANG;
            throw new IllegalStateException("this call hung before");
        }
    }

    private Guard.Reason end(Throwable thrown) {
        Guard.end();
        work += 1 + Math.min(Guard.steps, 10L * MAX_STEPS) / STEPS_PER_UNIT;
        work += Statics.compared / COMPARISONS_PER_UNIT;
        Statics.compared %= COMPARISONS_PER_UNIT;
        if (thrown instanceof OutOfMemoryError) {
            work += OUT_OF_MEMORY_UNITS;
            return Guard.Reason.MEMORY;
        }
        if (Guard.reason != null) {
            return Guard.reason;
        }
        return thrown instanceof StackOverflowError
                ? Guard.Reason.STEPS
                : Statics.whyBroken(thrown);
    }

    /** Runs project code outside a case. Gives `otherwise` if that throws or is stopped. */
    Object guarded(Callable<Object> code, Object otherwise) {
        Object value = otherwise;
        Throwable thrown = null;
        try {
            begin(MAX_STEPS / 5);
            value = code.call();
        } catch (Exception | Error failure) {
            thrown = failure instanceof InvocationTargetException ? failure.getCause() : failure;
        }
        // Reading a value is much less work than building a case.
        work--;
        return end(thrown) == null ? value : otherwise;
    }

    private Object[] inputs(Node node, int position) throws ReflectiveOperationException {
        Operation call = node.operation;
        Object[] inputs = new Object[call.ambient.length > 0 ? call.arity : node.inputs.length];
        int next = position + 1;
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] =
                    node.inputs[i].is(Operation.Kind.SAME)
                            ? inputs[0]
                            : evaluate(node.inputs[i], next);
            next += node.inputs[i].size;
        }
        return inputs;
    }

    private Object evaluate(Node node, int position) throws ReflectiveOperationException {
        Object value = node.value;
        if (!node.is(Operation.Kind.LITERAL)) {
            Object[] inputs = inputs(node, position);
            outcome.failed = node;
            Coverage.isInLastCall = position == 0;
            node.operation.tries++;
            work += node.operation.work;
            value = node.operation.turns > 1 ? loop(node, inputs) : apply(node, position, inputs);
            if (isWary && Statics.restore()) {
                Guard.stop(Guard.Reason.GLOBAL);
            }
            if (outcome.clockReader == null && Machine.clockReadings > 0) {
                outcome.clockReader = node.operation;
            }
            node.operation.successes++;
            outcome.failed = null;
        } else if (value instanceof String) {
            // As in compiled code, where `==` can tell.
            value = ((String) value).intern();
        }
        outcome.values[position] = value;
        return value;
    }

    private Object loop(Node step, Object[] inputs) throws ReflectiveOperationException {
        for (int turn = 0; turn < step.operation.turns; turn++) {
            for (int i = 1; i < inputs.length; i++) {
                inputs[i] = step.inputs[i].counts() ? step.inputs[i].valueInTurn(turn) : inputs[i];
            }
            Guard.steps += STEPS_PER_TURN;
            call(step.operation, inputs);
        }
        return inputs[0];
    }

    private Object apply(Node node, int position, Object[] inputs)
            throws ReflectiveOperationException {
        Operation operation = node.operation;
        Loader loader = catalog.target.loader;
        switch (operation.kind) {
            case ARRAY:
                Object array = Array.newInstance(operation.inputs[0].raw, inputs.length);
                for (int i = 0; i < inputs.length; i++) {
                    Array.set(array, i, inputs[i]);
                }
                return array;
            case CONSTANT:
                Statics.read((Field) operation.member);
                return ((Field) operation.member).get(null);
            case MOCK:
                Mock mock = new Mock(node, inputs, outcome, catalog.collaborators);
                outcome.mocks.put(position, mock);
                return Subclass.mocking(loader, operation.result.raw).allocate(mock);
            case RAISE:
                return inputs[0];
            case ECHO:
            case SELF:
                return null;
            case WIRED:
                int before = mockCalls();
                Object wired = operation.wiring.make(inputs);
                outcome.usedMocksInConstructor = mockCalls() > before;
                return wired;
            case SUBCLASS:
                Subclass subclass = Subclass.completing(loader, (Constructor<?>) operation.member);
                return subclass.construct(
                        new StandIn(operation, inputs), Arrays.copyOf(inputs, operation.arity));
            case CALL:
                return call(operation, inputs);
            case STEP:
                if (operation.member instanceof Field) {
                    ((Field) operation.member).set(inputs[0], inputs[1]);
                } else {
                    call(operation, inputs);
                }
                return inputs[0];
            default:
                Class<?> type = operation.result.raw;
                return Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        new StandIn(operation, inputs));
        }
    }

    private int mockCalls() {
        int count = 0;
        for (Mock mock : outcome.mocks.values()) {
            count += mock.calls.size();
        }
        return count;
    }

    private static Object call(Operation operation, Object[] inputs)
            throws ReflectiveOperationException {
        if (operation.member instanceof Constructor) {
            return ((Constructor<?>) operation.member).newInstance(inputs);
        }
        Method method = (Method) operation.member;
        if (operation.hasReceiver()) {
            Object receiver =
                    operation.through == null ? inputs[0] : operation.through.invoke(inputs[0]);
            return method.invoke(receiver, Arrays.copyOfRange(inputs, 1, inputs.length));
        }
        return method.invoke(null, inputs);
    }

    private final class StandIn implements InvocationHandler {
        private final Operation operation;
        private final Object[] inputs;

        StandIn(Operation operation, Object[] inputs) {
            this.operation = operation;
            this.inputs = inputs;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (method.getDeclaringClass() == Object.class) {
                return Mock.asObject(proxy, method, arguments);
            }
            if (method.isDefault()) {
                try {
                    return INVOKE_DEFAULT.invoke(null, proxy, method, arguments);
                } catch (InvocationTargetException thrown) {
                    throw thrown.getCause();
                } catch (NullPointerException earlierJava) {
                    throw new LinkageError("a default method of a stand-in", earlierJava);
                }
            }
            return answer(method, arguments);
        }

        private Object answer(Method method, Object[] arguments) {
            boolean isSubclass = operation.kind == Operation.Kind.SUBCLASS;
            int index = isSubclass ? operation.arity : 0;
            for (Operation each :
                    isSubclass
                            ? Arrays.asList(operation.answered)
                            : catalog.members.abstractMethods(operation.result)) {
                if (each.member.getName().equals(method.getName())
                        && each.inputs.length == method.getParameterCount() + 1) {
                    // A lambda casts its arguments.
                    for (int i = 1; i < each.inputs.length; i++) {
                        JavaType.box(each.inputs[i].raw).cast(arguments[i - 1]);
                    }
                    break;
                }
                index += each.result.raw == void.class ? 0 : 1;
            }
            switch (operation.kind) {
                case IDENTITY:
                    return arguments[0];
                case EQUALS:
                    return Objects.equals(arguments[0], inputs[0]);
                case THROWS:
                    throw new IllegalStateException();
                default:
                    return method.getReturnType() == void.class ? null : inputs[index];
            }
        }
    }
}
