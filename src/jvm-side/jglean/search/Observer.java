package jglean.search;

import java.io.OutputStream;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Array;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.BaseStream;

/** Lists what a test could assert after a call, the most telling first. */
final class Observer {
    private static final int MAX_GETTERS = 16;
    private static final int MAX_CHECKS_OF_ONE = 48;
    private static final int MAX_CHECKS = 96;
    private static final int MAX_PATH = 4;
    private static final int MAX_KEYS = 8;
    private static final List<Object> ITSELF = Collections.emptyList();
    private static final Operation LENGTH =
            new Operation(Operation.Kind.CONSTANT, null, JavaType.of(int.class));

    private final Runner runner;
    private final Catalog catalog;
    private final Target target;
    private final Map<JavaType, List<Operation>> getters = new HashMap<>();
    private final Operation toString;

    private Runner.Outcome outcome;
    private List<Check> checks;

    /**
     * The position of the object that is being described, and how many checks there may be then.
     */
    private int subject;

    private int limit;

    Observer(Runner runner, Catalog catalog) {
        this.runner = runner;
        this.catalog = catalog;
        target = catalog.target;
        toString = method(JavaType.OBJECT, "toString");
    }

    /** Null if the type has no such method without parameters. */
    private Operation method(JavaType type, String name) {
        for (Operation method : catalog.members.of(type)) {
            if (method.member.getName().equals(name) && method.inputs.length == 1) {
                return method;
            }
        }
        return null;
    }

    /** What the class under test sets comes first, and is never cut off. */
    private List<Operation> getters(JavaType type) {
        List<Operation> known = getters.get(type);
        if (known == null) {
            known = new ArrayList<>(catalog.members.of(type));
            known.removeIf(
                    it ->
                            !Roles.isGetter(it)
                                    || !Modifier.isPublic(it.member.getModifiers())
                                            && Modifier.isPublic(type.raw.getModifiers())
                                    || ((AnnotatedElement) it.member)
                                            .isAnnotationPresent(Deprecated.class));
            known.sort(
                    Comparator.comparing((Operation it) -> !target.sets(it.member))
                            .thenComparingInt(
                                    it ->
                                            it.result.raw == boolean.class
                                                    ? 1
                                                    : Values.isScalar(it.result.raw) ? 0 : 2));
            long set = known.stream().filter(it -> target.sets(it.member)).count();
            known = known.subList(0, (int) Math.min(known.size(), MAX_GETTERS + set));
            getters.put(type, known);
        }
        return known;
    }

    List<Check> observe(Runner.Outcome observed) {
        outcome = observed;
        checks = new ArrayList<>();
        Node root = outcome.root;
        List<Node.Slot> slots = root.slots();
        if (outcome.thrown != null) {
            addMessage(outcome.thrown);
        } else if (root.type().raw != void.class) {
            describe(0, root.type(), 2);
        }
        if (target.prints()) {
            subject = 0;
            addText(Collections.singletonList(Check.PRINTED), outcome.printed);
        }
        outcome.mocks.forEach(this::addCalls);
        for (Node.Slot slot : slots) {
            if (outcome.thrown == null && isWatched(slot)) {
                describe(slot.position, slot.node.type(), slot.parent.parent == null ? 2 : 1);
            }
        }
        return checks;
    }

    /**
     * The call's own inputs, what its receiver is a view of, the sinks that it was given, and what
     * it got from a mock.
     */
    private boolean isWatched(Node.Slot slot) {
        Class<?> type = slot.node.type().raw;
        if (slot.parent == null
                || !slot.node.isFresh()
                || !Roles.isMutable(type)
                || slot.node.origin().is(Operation.Kind.WIRED) && catalog.wiring.isStateless
                || slot.isReceiver() && slot.parent.node.is(Operation.Kind.STEP)) {
            return false;
        }
        boolean isBehindReceiver = true;
        boolean isAnswer = false;
        for (Node.Slot each = slot; each.parent != null; each = each.parent) {
            isBehindReceiver &= each.isReceiver();
            isAnswer |= each.parent.node.is(Operation.Kind.MOCK);
        }
        return slot.parent.parent == null
                || isBehindReceiver
                || isAnswer
                        && !slot.isReceiver()
                        && Loader.isProject(type)
                        && !Throwable.class.isAssignableFrom(type)
                || Appendable.class.isAssignableFrom(type)
                || OutputStream.class.isAssignableFrom(type);
    }

    /** The JDK's messages change between its releases, so only the project's own count. */
    private void addMessage(Throwable thrown) {
        StackTraceElement[] stack =
                (StackTraceElement[])
                        runner.guarded(thrown::getStackTrace, new StackTraceElement[0]);
        Class<?> thrower = stack.length == 0 ? null : target.loader.find(stack[0].getClassName());
        if (thrower == null || !Loader.isProject(thrower)) {
            return;
        }
        Object message = runner.guarded(thrown::getMessage, null);
        Throwable cause = (Throwable) runner.guarded(thrown::getCause, null);
        // A message may quote that of its cause.
        if (message != null && (cause == null || cause == outcome.raised)) {
            subject = 0;
            addText(Collections.singletonList(Check.MESSAGE), (String) message);
        }
    }

    /** Of a text that shows objects, only the start is the program's own. */
    private void addText(List<Object> path, String text) {
        if (Values.isSpellable(text, target) && !Values.holdsDump(text)) {
            checks.add(new Check(Check.Kind.EQUALS, subject, path, JavaType.STRING, text));
        } else if (Values.plainStart(text) != null) {
            checks.add(
                    new Check(
                            Check.Kind.STARTS_WITH,
                            subject,
                            path,
                            JavaType.STRING,
                            Values.plainStart(text)));
        }
    }

    /** The commands that a mock got or did not get, and the objects that were made for them. */
    private void addCalls(int position, Mock mock) {
        Set<Operation> methods = new LinkedHashSet<>();
        Set<Member> called = new LinkedHashSet<>();
        for (Mock.Call call : mock.calls) {
            called.add(call.method.member);
            if (call.isInLastCall) {
                methods.add(call.method);
            }
        }
        for (Operation method : methods) {
            int before = checks.size();
            addCalls(position, mock.callsOf(method));
            // A query is no result. But what was put into its arguments shows nowhere else.
            if (!catalog.collaborators.isCommand(method)) {
                checks.subList(before, checks.size()).forEach(it -> it.isLastResort = true);
                if (checks.size() == before + 1) {
                    checks.remove(before);
                }
            }
        }
        for (Operation command : catalog.collaborators.commandsOf(mock.node.type())) {
            if (!called.contains(command.member) && outcome.thrown == null) {
                checks.add(
                        new Check(
                                Check.Kind.CALLED,
                                position,
                                ITSELF,
                                command.result,
                                Interaction.never(command)));
            }
        }
    }

    private void addCalls(int position, List<Mock.Call> calls) {
        Interaction all =
                (Interaction) runner.guarded(() -> Interaction.of(calls, outcome, target), null);
        boolean hasMockito = catalog.collaborators.hasMockito;
        if (all == null || calls.size() > 1 && !hasMockito) {
            return;
        }
        if (calls.size() == 1 && hasMockito) {
            all.nameResult(calls.get(0), outcome);
        }
        checks.add(new Check(Check.Kind.CALLED, position, ITSELF, all.method.result, all));
        for (int i = 0; calls.size() == 1 && i < all.arguments.size(); i++) {
            if (all.arguments.get(i).kind == Interaction.Argument.Kind.NOT_NULL) {
                begin(position);
                describe(
                        Collections.singletonList(new Check.Captured(all.method, i)),
                        all.typeOf(i),
                        calls.get(0).arguments.get(i),
                        2);
            }
        }
    }

    private void begin(int position) {
        subject = position;
        limit = Math.min(MAX_CHECKS, checks.size() + MAX_CHECKS_OF_ONE);
    }

    private void describe(int position, JavaType type, int depth) {
        begin(position);
        describe(ITSELF, type, outcome.values[position], depth);
    }

    private void describe(List<Object> path, JavaType type, Object value, int depth) {
        if (value == Check.FAILED || checks.size() >= limit) {
            return;
        }
        boolean isResult = subject == 0 && path.isEmpty();
        if (Values.isSpellable(value, target)
                && !(value instanceof String && !isResult && Values.holdsDump((String) value))) {
            checks.add(new Check(Check.Kind.EQUALS, subject, path, type, value));
            return;
        }
        int same = subject == 0 || !path.isEmpty() ? outcome.positionOf(value) : -1;
        if (same > 0 && same != subject && keepsIdentity(same, isResult)) {
            checks.add(new Check(Check.Kind.SAME, subject, path, type, same));
            return;
        }
        Object copy = runner.guarded(() -> Values.copy(type, value, target), Check.FAILED);
        if (copy != Check.FAILED) {
            checks.add(new Check(Check.Kind.EQUALS, subject, path, type, copy));
            return;
        }
        if (value instanceof String) {
            describeText(path, type, (String) value);
        } else {
            describeObject(path, type, value, depth);
        }
        if (isResult) {
            checks.add(new Check(Check.Kind.NOT_NULL, 0, path, type, null));
        }
    }

    /** A collection may as well be copied, and an object that never changes be made anew. */
    private boolean keepsIdentity(int position, boolean isResult) {
        Node.Slot slot = outcome.root.slots().get(position);
        Class<?> type = slot.node.type().raw;
        if (outcome.root.mocks > 0) {
            return Loader.isProject(type) || slot.node.is(Operation.Kind.MOCK);
        }
        return isResult && slot.parent.parent == null && Roles.isMutable(type);
    }

    private void describeText(List<Object> path, JavaType type, String text) {
        if (type.raw != String.class) {
            return;
        }
        addText(path, text);
        if (path.isEmpty() && !Values.isOfThisRun(text) && !Values.holdsDump(text)) {
            lastResort(path, text, method(type, "length"));
        }
    }

    /** The project's own `toString` says most, unless it only lists the fields. */
    private void describeObject(List<Object> path, JavaType type, Object value, int depth) {
        Object text = Texts.isTelling(value, runner) ? runner.guarded(value::toString, null) : null;
        boolean isTold = text != null && Values.isSpellable(text, target);
        boolean isSummary =
                isTold && !Values.holdsDump((String) text) && Texts.isPromised(value.getClass());
        if (isSummary) {
            checks.add(
                    new Check(
                            Check.Kind.EQUALS,
                            subject,
                            longer(path, toString),
                            JavaType.STRING,
                            text));
        }
        int before = checks.size();
        boolean isCollection = Collection.class.isAssignableFrom(type.raw);
        if (isCollection) {
            describeProperties(path, type, value, depth, false);
        }
        if (path.size() < MAX_PATH) {
            describeContents(path, type, value, depth);
        }
        if (!isCollection) {
            describeProperties(path, type, value, depth, checks.size() > before);
        }
        if (isTold && !isSummary && (checks.size() == before || !Values.holdsDump((String) text))) {
            lastResort(path, value, toString);
        }
    }

    /** Contents that are known say that an object is present or done, and mostly how large. */
    private void describeProperties(
            List<Object> path, JavaType type, Object value, int depth, boolean areContentsKnown) {
        for (Operation getter : getters(type)) {
            boolean isContainer = isContainer(getter.result.raw);
            boolean isPlainOfJdk =
                    !Loader.isProject(getter.member.getDeclaringClass())
                            && getter.result.isLiteral();
            boolean isNear = Values.isScalar(getter.result.raw) || isContainer || path.isEmpty();
            if (isPlainOfJdk && areContentsKnown) {
                lastResort(path, value, getter);
            } else if (depth > 1 || depth == 1 && isNear || isPlainOfJdk) {
                follow(path, value, getter, isContainer && depth == 1 ? 0 : depth - 1);
            }
        }
    }

    private static boolean isContainer(Class<?> type) {
        return Collection.class.isAssignableFrom(type)
                || Map.class.isAssignableFrom(type)
                || type == Optional.class;
    }

    /** What is in an array, a collection or a lazy result. */
    private void describeContents(List<Object> path, JavaType type, Object value, int depth) {
        Class<?> raw = type.raw;
        if (raw.isArray()) {
            describeArray(path, type, value, depth - 1);
        } else if (List.class.isAssignableFrom(raw)) {
            for (int i = 0; i < 2 && depth > 0; i++) {
                follow(
                        path,
                        value,
                        new Check.Index(i, true),
                        element(type, List.class, 0),
                        Loader.isProject(raw) ? depth - 1 : 1);
            }
        } else if (Map.class.isAssignableFrom(raw)) {
            for (Object key : (List<?>) runner.guarded(() -> keys((Map<?, ?>) value), ITSELF)) {
                follow(
                        path,
                        value,
                        new Check.Key(key),
                        element(type, Map.class, 1),
                        Math.min(depth, 1));
            }
        } else if (raw == Optional.class) {
            follow(path, value, method(type, "get"), depth);
        } else if (Collection.class.isAssignableFrom(raw) && !Loader.isProject(raw)) {
            if (runner.guarded(((Collection<?>) value)::size, 0).equals(1)) {
                follow(path, value, method(type, "iterator"), Math.min(depth, 1));
            }
        } else if (subject == 0 || !path.isEmpty()) {
            describeLazy(path, type, value, depth);
        }
    }

    /** Looking uses such a value up, so it is done only to what the call has given. */
    private void describeLazy(List<Object> path, JavaType type, Object value, int depth) {
        Class<?> raw = type.raw;
        boolean isFresh = path.isEmpty() || path.size() == 1 && raw != Iterator.class;
        if (BaseStream.class.isAssignableFrom(raw) && path.isEmpty()) {
            follow(path, value, method(type, "toArray"), 0);
        } else if (raw == CompletableFuture.class) {
            follow(path, value, method(type, "join"), depth);
        } else if (raw == CompletionStage.class) {
            follow(path, value, method(type, "toCompletableFuture"), depth);
        } else if (raw == Future.class || raw == Supplier.class) {
            follow(path, value, method(type, "get"), depth);
        } else if (raw == Iterable.class && isFresh) {
            follow(path, value, method(type, "iterator"), depth);
        } else if (Iterator.class.isAssignableFrom(raw)) {
            // Only an iterator in a variable goes on from one assertion to the next.
            for (int i = 0; i < (path.isEmpty() ? 3 : 1); i++) {
                follow(
                        path,
                        value,
                        method(type, "next"),
                        i == 0 && !path.isEmpty() ? Math.min(depth, 1) : 0);
            }
        }
    }

    private static JavaType element(JavaType type, Class<?> container, int index) {
        JavaType[] arguments = type.as(container).arguments;
        return arguments.length == 0 ? JavaType.OBJECT : arguments[index].upper();
    }

    private List<Object> keys(Map<?, ?> map) {
        List<Object> keys = new ArrayList<>(map.size() > 4 * MAX_KEYS ? ITSELF : map.keySet());
        keys.removeIf(it -> it == null || !Values.isSpellable(it, target));
        keys.sort(Comparator.comparing(Object::toString));
        return keys.subList(0, Math.min(keys.size(), MAX_KEYS));
    }

    private void describeArray(List<Object> path, JavaType type, Object value, int depth) {
        follow(path, value, LENGTH, 0);
        for (int i = 0; depth >= 0 && i < Math.min(4, Array.getLength(value)); i++) {
            follow(path, value, new Check.Index(i, false), type.arguments[0], depth);
        }
        // For a mutant that changes only the middle of a long array.
        for (Member member : Members.declared(Arrays.class)) {
            if (type.arguments[0].raw.isPrimitive()
                    && member.getName().equals("hashCode")
                    && ((Method) member).getParameterTypes()[0] == type.raw) {
                lastResort(
                        path,
                        value,
                        new Operation(Operation.Kind.CALL, member, LENGTH.result, type));
            }
        }
    }

    private void lastResort(List<Object> path, Object value, Operation getter) {
        Object part = runner.guarded(() -> Check.follow(value, getter), Check.FAILED);
        if (part != Check.FAILED) {
            Check check =
                    new Check(
                            Check.Kind.EQUALS, subject, longer(path, getter), getter.result, part);
            check.isLastResort = true;
            checks.add(check);
        }
    }

    private void follow(List<Object> path, Object value, Operation getter, int depth) {
        if (getter != null) {
            follow(path, value, getter, getter.result, depth);
        }
    }

    private void follow(List<Object> path, Object value, Object step, JavaType type, int depth) {
        if (checks.size() < limit) {
            Object part = runner.guarded(() -> Check.follow(value, step), Check.FAILED);
            if (part != value) {
                describe(longer(path, step), type, part, depth);
            }
        }
    }

    private static List<Object> longer(List<Object> path, Object step) {
        List<Object> longer = new ArrayList<>(path);
        longer.add(step);
        return longer;
    }
}
