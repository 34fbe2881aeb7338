package jglean.search;

import jglean.runtime.Outside;

import java.io.OutputStream;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Array;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists what a test could assert after a call, the most telling first. */
final class Observer {
    private static final int MAX_TEXT = 300;
    private static final int MAX_ELEMENTS = 32;
    private static final int MAX_GETTERS = 16;
    private static final int MAX_CHECKS = 48;
    private static final Pattern IDENTITY =
            Pattern.compile("@[0-9a-f]{5,8}\\b|\\$\\$Lambda|\\$Proxy");
    private static final List<Object> ITSELF = Collections.emptyList();
    private static final Operation LENGTH =
            new Operation(Operation.Kind.CONSTANT, null, JavaType.of(int.class));

    private final Runner runner;
    private final Catalog catalog;
    private final Map<JavaType, List<Operation>> getters = new HashMap<>();
    private final Map<Class<?>, Boolean> printing = new HashMap<>();
    private final Operation toString;
    private List<Check> checks;

    Observer(Runner runner, Catalog catalog) {
        this.runner = runner;
        this.catalog = catalog;
        toString = method(JavaType.OBJECT, "toString");
    }

    private Operation method(JavaType type, String name) {
        for (Operation method : catalog.members.of(type)) {
            if (method.member.getName().equals(name) && method.inputs.length == 1) {
                return method;
            }
        }
        throw new IllegalStateException(type + " has no " + name);
    }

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
                    Comparator.comparingInt(
                            it ->
                                    it.result.raw == boolean.class
                                            ? 1
                                            : it.result.isLiteral() ? 0 : 2));
            known = known.subList(0, Math.min(known.size(), MAX_GETTERS));
            getters.put(type, known);
        }
        return known;
    }

    List<Check> observe(Node root, Runner.Outcome outcome) {
        checks = new ArrayList<>();
        if (outcome.thrown != null) {
            addMessage(outcome.thrown);
            return checks;
        }
        List<Node.Slot> slots = root.slots();
        Object result = outcome.values[0];
        boolean isInput = false;
        for (Node.Slot slot : slots) {
            boolean isDirect = slot.parent == slots.get(0) && slot.node.isFresh();
            if (!isInput
                    && isDirect
                    && result != null
                    && result == outcome.values[slot.position]
                    && Roles.isMutable(slot.node.type().raw)) {
                checks.add(new Check(Check.Kind.SAME, 0, ITSELF, root.type(), slot.position));
                isInput = true;
            }
        }
        if (!isInput && root.type().raw != void.class) {
            describe(0, ITSELF, root.type(), result, 2);
        }
        for (Node.Slot slot : slots) {
            if (isWatched(slot)) {
                describe(
                        slot.position,
                        ITSELF,
                        slot.node.type(),
                        outcome.values[slot.position],
                        slot.parent.parent == null ? 2 : 1);
            }
        }
        return checks;
    }

    /** The call's own inputs, what its receiver is a view of, and the sinks that it was given. */
    private static boolean isWatched(Node.Slot slot) {
        Class<?> type = slot.node.type().raw;
        if (slot.parent == null
                || !slot.node.isFresh()
                || !Roles.isMutable(type)
                || slot.isReceiver() && slot.parent.node.is(Operation.Kind.STEP)) {
            return false;
        }
        boolean isBehindReceiver = true;
        for (Node.Slot each = slot; each.parent != null; each = each.parent) {
            isBehindReceiver &= each.isReceiver();
        }
        return slot.parent.parent == null
                || isBehindReceiver
                || Appendable.class.isAssignableFrom(type)
                || OutputStream.class.isAssignableFrom(type);
    }

    /** The JDK's messages change between its releases, so only the project's own count. */
    private void addMessage(Throwable thrown) {
        StackTraceElement[] stack =
                (StackTraceElement[])
                        runner.guarded(thrown::getStackTrace, new StackTraceElement[0]);
        Class<?> thrower =
                stack.length == 0 ? null : catalog.target.loader.find(stack[0].getClassName());
        if (thrower != null
                && Loader.isProject(thrower)
                && !Goals.isAccident(thrown)
                && thrown.getCause() == null) {
            Object message = runner.guarded(thrown::getMessage, null);
            if (message != null && isSpellable(message)) {
                checks.add(new Check(Check.Kind.MESSAGE, 0, ITSELF, JavaType.STRING, message));
            }
        }
    }

    private void describe(int subject, List<Object> path, JavaType type, Object value, int depth) {
        if (value == Check.FAILED || checks.size() >= MAX_CHECKS) {
            return;
        }
        Object copy =
                isSpellable(value) ? value : runner.guarded(() -> copy(type, value), Check.FAILED);
        if (copy != Check.FAILED) {
            checks.add(new Check(Check.Kind.EQUALS, subject, path, type, copy));
            return;
        }
        if (value instanceof String) {
            if (type.raw == String.class && !isOfThisRun((String) value)) {
                follow(subject, path, value, method(type, "length"), 0);
            }
        } else if (depth > 0 || prints(value.getClass())) {
            if (prints(value.getClass()) && !isUnordered(value)) {
                follow(subject, path, value, toString, 0);
            }
            if (depth > 0) {
                describeParts(subject, path, type, value, depth - 1);
            }
        }
        if (subject == 0 && path.isEmpty()) {
            checks.add(new Check(Check.Kind.NOT_NULL, 0, path, type, null));
        }
    }

    private void describeParts(
            int subject, List<Object> path, JavaType type, Object value, int depth) {
        if (type.raw.isArray()) {
            follow(subject, path, value, LENGTH, 0);
            for (int i = 0; i < Math.min(4, Array.getLength(value)); i++) {
                describe(
                        subject,
                        longer(path, new Check.Index(i, false)),
                        type.arguments[0],
                        Array.get(value, i),
                        depth);
            }
            // The last resort for a mutant that changes only the middle of a long array.
            for (Member member : Members.declared(Arrays.class)) {
                if (type.arguments[0].raw.isPrimitive()
                        && member.getName().equals("hashCode")
                        && ((Method) member).getParameterTypes()[0] == type.raw) {
                    Operation hash =
                            new Operation(Operation.Kind.CALL, member, LENGTH.result, type);
                    follow(subject, path, value, hash, 0);
                }
            }
            return;
        }
        for (Operation getter : getters(type)) {
            if (path.isEmpty() || getter.result.isLiteral()) {
                follow(subject, path, value, getter, depth);
            }
        }
        if (List.class.isAssignableFrom(type.raw) && path.isEmpty()) {
            JavaType[] element = type.as(List.class).arguments;
            for (int i = 0; i < 2; i++) {
                Check.Index index = new Check.Index(i, true);
                describe(
                        subject,
                        longer(path, index),
                        element.length == 0 ? JavaType.OBJECT : element[0].upper(),
                        runner.guarded(() -> Check.follow(value, index), Check.FAILED),
                        depth);
            }
        } else if (subject == 0
                && path.isEmpty()
                && (type.raw == Stream.class || type.raw == IntStream.class)) {
            follow(subject, path, value, method(type, "toArray"), 0);
        }
    }

    private void follow(int subject, List<Object> path, Object value, Operation getter, int depth) {
        Object part = runner.guarded(() -> Check.follow(value, getter), Check.FAILED);
        if (part != value) {
            describe(subject, longer(path, getter), getter.result, part, depth);
        }
    }

    private static List<Object> longer(List<Object> path, Object step) {
        List<Object> longer = new ArrayList<>(path);
        longer.add(step);
        return longer;
    }

    /** Whether a class has a `toString` that says what it holds. The JDK's often change. */
    private boolean prints(Class<?> type) {
        Boolean known = printing.get(type);
        if (known == null) {
            try {
                Class<?> owner = type.getMethod("toString").getDeclaringClass();
                String name = owner.getName();
                known =
                        Loader.isProject(owner)
                                || name.matches(
                                        "java\\.(math\\..*|time\\.(?!format|Clock).*|net\\.UR.|lang\\.(String.*|Enum)|io\\.(StringWriter|CharArrayWriter)|util\\.(?!Date|.*Calendar|.*TimeZone|Scanner|regex\\.Matcher|concurrent\\.[^aC]).*)");
            } catch (NoSuchMethodException | LinkageError broken) {
                known = false;
            }
            known &= !Proxy.isProxyClass(type);
            printing.put(type, known);
        }
        return known;
    }

    /** Whether the JDK orders this by identity, or by chance. */
    private boolean isUnordered(Object value) {
        String name = value.getClass().getName();
        if (!(value instanceof Set || value instanceof Map)
                || Loader.isProject(value.getClass())
                || name.matches(".*(Linked|Tree|Enum).*")) {
            return false;
        }
        boolean isSalted =
                name.contains("ImmutableCollections") || value instanceof IdentityHashMap;
        return (Boolean) runner.guarded(() -> hasUnorderedKeys(value, isSalted), true);
    }

    private static boolean hasUnorderedKeys(Object value, boolean isSalted) {
        Set<?> keys = value instanceof Map ? ((Map<?, ?>) value).keySet() : (Set<?>) value;
        if (keys.size() < 2) {
            return false;
        }
        return isSalted
                || !keys.stream().allMatch(it -> it instanceof String || it instanceof Number);
    }

    private boolean isSpellable(Object value) {
        if (value instanceof String) {
            String text = (String) value;
            return text.length() <= MAX_TEXT && !isOfThisRun(text);
        }
        if (value instanceof Enum) {
            return catalog.target.sees(((Enum<?>) value).getDeclaringClass());
        }
        return value instanceof Class
                ? catalog.target.sees((Class<?>) value)
                : value == null || JavaType.unbox(value.getClass()).isPrimitive();
    }

    private static boolean isOfThisRun(String text) {
        boolean mayHoldIdentity = text.indexOf('@') >= 0 || text.indexOf('$') >= 0;
        return mayHoldIdentity && IDENTITY.matcher(text).find() || Outside.isNamedIn(text);
    }

    /** A copy of a short array or list of plain values. `FAILED` for anything else. */
    private Object copy(JavaType type, Object value) {
        boolean isList = value instanceof List && !Loader.isProject(value.getClass());
        if (!isList && !type.raw.isArray()) {
            return Check.FAILED;
        }
        Object elements = isList ? ((List<?>) value).toArray() : value;
        int length = Array.getLength(elements);
        if (length > MAX_ELEMENTS) {
            return Check.FAILED;
        }
        Object copy =
                Array.newInstance(isList ? Object.class : type.raw.getComponentType(), length);
        for (int i = 0; i < length; i++) {
            Object element = Array.get(elements, i);
            if (!isSpellable(element)) {
                return Check.FAILED;
            }
            Array.set(copy, i, element);
        }
        return isList ? Arrays.asList((Object[]) copy) : copy;
    }
}
