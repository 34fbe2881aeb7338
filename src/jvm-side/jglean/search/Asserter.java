package jglean.search;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Spells assertions, with AssertJ or with the test framework's own. */
final class Asserter {
    private static final String ASSERTJ = "org.assertj.core.api.Assertions";

    private final Framework framework;
    private final Spelling spelling;
    final boolean usesAssertJ;

    Asserter(Framework framework, Spelling spelling, boolean usesAssertJ) {
        this.framework = framework;
        this.spelling = spelling;
        this.usesAssertJ = usesAssertJ && spelling.level >= 8;
    }

    private static Code that(Code actual, String claim, Object... operands) {
        return Code.of(
                Code.imported(ASSERTJ, "assertThat"),
                "(",
                actual,
                ").",
                claim,
                "(",
                Code.of(operands),
                ");",
                Code.Fact.ASSERTS);
    }

    Code equal(Code expected, Code actual) {
        return usesAssertJ
                ? that(actual, "isEqualTo", expected)
                : framework.compare("assertEquals", expected, actual, "");
    }

    Code same(Code expected, Code actual) {
        return usesAssertJ
                ? that(actual, "isSameAs", expected)
                : framework.compare("assertSame", expected, actual, "");
    }

    Code notNull(Code actual) {
        return usesAssertJ ? that(actual, "isNotNull") : Code.assertion("assertNotNull", actual);
    }

    Code hasSize(Object size, Code collection) {
        return size.equals(0) ? that(collection, "isEmpty") : that(collection, "hasSize", size);
    }

    Code holdsOnly(Code element, Code collection) {
        return that(collection, "containsExactly", element);
    }

    Code startsWith(Object start, Code actual) {
        Code spelled = spelling.literal(start);
        return usesAssertJ
                ? that(actual, "startsWith", spelled)
                : Code.assertion("assertTrue", actual, ".startsWith(", spelled, ")");
    }

    /** `type` is the static type of `actual`. */
    Code value(Object expected, JavaType type, Code actual) {
        Class<?> raw = type.raw;
        if (expected == null) {
            return usesAssertJ ? that(actual, "isNull") : Code.assertion("assertNull", actual);
        }
        if (JavaType.unbox(raw) == boolean.class) {
            String truth = (Boolean) expected ? "True" : "False";
            return usesAssertJ
                    ? that(actual, "is" + truth)
                    : Code.assertion("assert" + truth, actual);
        }
        if (usesAssertJ) {
            return fluent(expected, type, actual);
        }
        Code spelled = spelling.literal(expected);
        // A primitive beside its box fits two overloads.
        if (JavaType.unbox(raw) != raw) {
            spelled = Code.of(spelling.name(expected.getClass()), ".valueOf(", spelled, ")");
        }
        Class<?> element = raw.isArray() ? raw.getComponentType() : raw;
        boolean isReal = element == double.class || element == float.class;
        String rest = isReal ? ", " + tolerance(expected, element == float.class) : "";
        return framework.compare(
                raw.isArray() ? "assertArrayEquals" : "assertEquals", spelled, actual, rest);
    }

    private Code fluent(Object expected, JavaType type, Code actual) {
        Class<?> raw = type.raw;
        if (Literals.isReal(expected) && raw.isPrimitive()) {
            if (Double.isNaN(((Number) expected).doubleValue())) {
                return that(actual, "isNaN");
            }
            if (Check.tolerance(expected) > 0) {
                Code within =
                        Code.of(
                                Code.imported(ASSERTJ, "within"),
                                "(",
                                tolerance(expected, raw == float.class),
                                ")");
                return that(actual, "isCloseTo", spelling.literal(expected), ", ", within);
            }
        }
        if (raw == BigDecimal.class) {
            return that(actual, "isEqualByComparingTo", spelling.literal(expected.toString()));
        }
        if (expected instanceof String[]
                && ((String[]) expected).length > 0
                && !Arrays.asList((String[]) expected).contains(null)) {
            return that(
                    actual,
                    "containsExactly",
                    Code.join(", ", spelling.elements(Arrays.asList((String[]) expected))));
        }
        boolean isTyped = type.isGeneric() && !type.hasWildcard();
        if (raw == Optional.class && isTyped) {
            Object content = ((Optional<?>) expected).orElse(null);
            return content == null
                    ? that(actual, "isEmpty")
                    : that(actual, "contains", spelling.literal(content));
        }
        if (Collection.class.isAssignableFrom(raw)
                && isTyped
                && !new ArrayList<>((Collection<?>) expected).contains(null)) {
            List<Code> elements = spelling.elements((Collection<?>) expected);
            String claim =
                    expected instanceof Set ? "containsExactlyInAnyOrder" : "containsExactly";
            return that(actual, elements.isEmpty() ? "isEmpty" : claim, Code.join(", ", elements));
        }
        return raw == String.class && expected.equals("")
                ? that(actual, "isEmpty")
                : equal(spelling.literal(expected), actual);
    }

    private static String tolerance(Object expected, boolean isFloat) {
        double tolerance = Check.tolerance(expected);
        return (tolerance == 0 ? "0.0" : "1e" + Math.round(Math.log10(tolerance)))
                + (isFloat ? "f" : "");
    }

    /** Null where the call can only stand by itself. */
    Code doesNotThrow(Code call) {
        if (usesAssertJ) {
            return Code.of(
                    Code.imported(ASSERTJ, "assertThatCode"),
                    "(() -> ",
                    call,
                    ").doesNotThrowAnyException();",
                    Code.Fact.ASSERTS);
        }
        return framework == Framework.JUPITER
                ? Code.assertion("assertDoesNotThrow", "() -> ", call)
                : null;
    }

    /** `message` may be null. */
    void addThrows(Class<?> exception, Code call, Check message, List<Draft.Line> lines) {
        Code type = spelling.name(exception);
        if (usesAssertJ) {
            Code thrown =
                    Code.of(
                            Code.imported(ASSERTJ, "assertThatThrownBy"),
                            "(() -> ",
                            call,
                            ").isInstanceOf(",
                            type,
                            ".class)",
                            Code.Fact.ASSERTS);
            if (message == null) {
                lines.add(new Draft.Line(Code.of(thrown, ";")));
            } else {
                String claim =
                        message.kind == Check.Kind.EQUALS
                                ? ".hasMessage("
                                : ".hasMessageStartingWith(";
                lines.add(
                        new Draft.Line(
                                Code.of(thrown, claim, spelling.literal(message.expected), ");"),
                                Code.of(thrown, ";")));
            }
        } else if (framework.throwing() == null || spelling.level < 8) {
            Code fail = Code.assertion("fail", "\"expected ", type, "\"");
            Code attempt = Code.of("try {\n    ", call, ";\n    ", fail, "\n}");
            lines.add(new Draft.Line(Code.of(attempt, " catch (", type, " expected) {")));
            if (message != null) {
                lines.add(new Draft.Line(Code.of("    ", message(message, "expected")), Code.NONE));
            }
            lines.add(new Draft.Line(Code.of("}")));
        } else {
            Code assertion = Code.assertion(framework.throwing(), type, ".class, () -> ", call);
            lines.add(
                    new Draft.Line(
                            message == null
                                    ? assertion
                                    : Code.of(
                                            spelling.name(Exception.class),
                                            " thrown = ",
                                            assertion)));
            if (message != null) {
                lines.add(new Draft.Line(message(message, "thrown"), Code.NONE));
            }
        }
    }

    private Code message(Check check, String variable) {
        Code actual = Code.of(variable, ".getMessage()");
        return check.kind == Check.Kind.EQUALS
                ? equal(spelling.literal(check.expected), actual)
                : startsWith(check.expected, actual);
    }
}
