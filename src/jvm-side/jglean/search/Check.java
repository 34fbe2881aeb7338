package jglean.search;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.List;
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
        MESSAGE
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

    /** Getters and fields as operations, and indexes. */
    final List<Object> path;

    /** The static type at the end of the path. */
    final JavaType type;

    /** A value that Java can spell, or an array or list of such. For `SAME`, the other position. */
    final Object expected;

    Check(Kind kind, int subject, List<Object> path, JavaType type, Object expected) {
        this.kind = kind;
        this.subject = subject;
        this.path = path;
        this.type = type;
        this.expected = expected;
    }

    /** Runs project code. */
    boolean holds(Runner.Outcome outcome) throws ReflectiveOperationException {
        if (kind == Kind.MESSAGE) {
            return expected.equals(outcome.thrown.getMessage());
        }
        Object value = outcome.values[subject];
        for (Object step : path) {
            value = follow(value, step);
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

    /** Whether it tells of the whole object. */
    boolean isSummary() {
        return kind == Kind.EQUALS
                && (path.isEmpty()
                        || path.size() == 1
                                && getter() != null
                                && getter().getName().equals("toString"));
    }
}
