package jglean.search;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** One thing that a test could assert: a way from an object of the case to a value. */
final class Check {
    /** Stands for a value that could not be read. It equals nothing. */
    static final Object FAILED = new Object();

    enum Kind {
        EQUALS,
        NOT_NULL,
        SAME,
        STARTS_WITH,
        /** A mock got the calls of an {@link Interaction}. */
        CALLED
    }

    /** The starts of the paths to the message of the exception, and to the standard output. */
    static final Object MESSAGE = new Object();

    static final Object PRINTED = new Object();

    /** Starts a path at an argument of the one call that a mock got of a method. */
    static final class Captured {
        final Operation method;
        final int index;

        Captured(Operation method, int index) {
            this.method = method;
            this.index = index;
        }
    }

    /** An entry of a map. */
    static final class Key {
        final Object key;

        Key(Object key) {
            this.key = key;
        }
    }

    /** A place in a list or an array. */
    static final class Index {
        final int number;
        final boolean isInList;

        Index(int number, boolean isInList) {
            this.number = number;
            this.isInList = isInList;
        }
    }

    final Kind kind;

    /** The position of the object. The result has position 0. */
    final int subject;

    /** Getters and fields as operations, and the other steps above. */
    final List<Object> path;

    /** The static type at the end of the path. */
    final JavaType type;

    /** A value that Java can spell, or an array or list of such. For `SAME`, the other position. */
    final Object expected;

    /** Whether it is so brittle that it is asserted only for a mutant that nothing else shows. */
    boolean isLastResort;

    Check(Kind kind, int subject, List<Object> path, JavaType type, Object expected) {
        this.kind = kind;
        this.subject = subject;
        this.path = path;
        this.type = type;
        this.expected = expected;
    }

    Interaction calls() {
        return (Interaction) expected;
    }

    /** Null unless it is about an argument that a mock got. */
    Captured captured() {
        return !path.isEmpty() && path.get(0) instanceof Captured ? (Captured) path.get(0) : null;
    }

    boolean startsAt(Object start) {
        return !path.isEmpty() && path.get(0) == start;
    }

    boolean isOfResult() {
        return subject == 0 && !startsAt(MESSAGE) && !startsAt(PRINTED);
    }

    /** Runs project code. */
    Object actual(Runner.Outcome outcome) throws ReflectiveOperationException {
        Object value = outcome.values[subject];
        for (Object step : path) {
            if (step == MESSAGE) {
                value = outcome.thrown.getMessage();
            } else if (step == PRINTED) {
                value = outcome.printed;
            } else if (step instanceof Captured) {
                Captured argument = (Captured) step;
                value =
                        outcome.mocks
                                .get(subject)
                                .callsOf(argument.method)
                                .get(0)
                                .arguments
                                .get(argument.index);
            } else {
                value = follow(value, step);
            }
        }
        return value;
    }

    /** Runs project code. Gives what this and a run in which it fails have in common, or null. */
    Check loosened(Runner.Outcome other) throws ReflectiveOperationException {
        if (kind == Kind.CALLED) {
            Mock mock = other.mocks.get(subject);
            Interaction wider = calls().widened(mock.callsOf(calls().method), other);
            Check looser = new Check(kind, subject, path, type, wider);
            looser.isLastResort = isLastResort;
            return wider.holds(mock, other) ? looser : null;
        }
        Object value = type.raw == String.class && expected != null ? actual(other) : null;
        String start = value == null ? null : Values.sharedStart((String) expected, (String) value);
        return start == null || isLastResort
                ? null
                : new Check(Kind.STARTS_WITH, subject, path, type, start);
    }

    /** Runs project code. */
    boolean holds(Runner.Outcome outcome) throws ReflectiveOperationException {
        if (kind == Kind.CALLED) {
            return calls().holds(outcome.mocks.get(subject), outcome);
        }
        return holdsFor(actual(outcome), outcome);
    }

    /** Runs project code. */
    boolean holdsFor(Object value, Runner.Outcome outcome) {
        if (kind == Kind.STARTS_WITH) {
            return value != null && ((String) value).startsWith((String) expected);
        }
        if (kind == Kind.NOT_NULL) {
            return value != null;
        }
        if (kind == Kind.SAME) {
            return value == outcome.values[(Integer) expected];
        }
        if (type.raw.isPrimitive() && Literals.isReal(expected)) {
            double wanted = ((Number) expected).doubleValue();
            double actual = ((Number) value).doubleValue();
            return Double.compare(wanted, actual) == 0
                    || Math.abs(wanted - actual) <= tolerance(expected);
        }
        return Objects.deepEquals(expected, value);
    }

    static Object follow(Object value, Object step) throws ReflectiveOperationException {
        if (step instanceof Index) {
            Index index = (Index) step;
            return index.isInList
                    ? ((List<?>) value).get(index.number)
                    : Array.get(value, index.number);
        }
        if (step instanceof Key) {
            return ((Map<?, ?>) value).get(((Key) step).key);
        }
        Member member = ((Operation) step).member;
        if (member == null) {
            return Array.getLength(value);
        }
        if (Members.isStatic(member)) {
            return ((Method) member).invoke(null, value);
        }
        return member instanceof Field
                ? ((Field) member).get(value)
                : ((Method) member).invoke(value);
    }

    /** A result with many digits may differ in its last ones on another processor. */
    static double tolerance(Object real) {
        if (real.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(real))
                    .mapToDouble(i -> tolerance(Array.get(real, i)))
                    .max()
                    .orElse(0);
        }
        double size = Math.abs(((Number) real).doubleValue());
        if (real.toString().length() < 8
                || Spelling.named(real) != null
                || size < Double.MIN_NORMAL * 1e20) {
            return 0;
        }
        return Double.parseDouble(
                "1e" + ((int) Math.floor(Math.log10(size)) - (real instanceof Float ? 5 : 11)));
    }

    /** The method or field with which its path starts. May be null. */
    Member getter() {
        return !path.isEmpty() && path.get(0) instanceof Operation
                ? ((Operation) path.get(0)).member
                : null;
    }

    /** The last method or field on its path. May be null. */
    Operation lastGetter() {
        for (int i = path.size() - 1; i >= 0; i--) {
            if (path.get(i) instanceof Operation && ((Operation) path.get(i)).member != null) {
                return (Operation) path.get(i);
            }
        }
        return null;
    }

    /** Whether it tells of the whole object. */
    boolean isSummary() {
        return kind == Kind.EQUALS
                && !isLastResort
                && (path.isEmpty()
                        || path.size() == 1
                                && getter() != null
                                && getter().getName().equals("toString"));
    }
}
