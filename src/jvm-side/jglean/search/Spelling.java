package jglean.search;

import java.io.File;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Writes types and values as Java source, with the simple name of a class where that is free. */
final class Spelling {
    private static final List<Object> MINIMA =
            Arrays.asList(Integer.MIN_VALUE, Long.MIN_VALUE, Double.MIN_VALUE, Float.MIN_VALUE);
    private static final List<Object> MAXIMA =
            Arrays.asList(Integer.MAX_VALUE, Long.MAX_VALUE, Double.MAX_VALUE, Float.MAX_VALUE);

    /** A nested class with a longer name is imported. */
    private static final int MAX_NAME = 36;

    final int level;

    /** The qualified name behind each simple one. */
    private final Map<String, String> meanings = new HashMap<>();

    private final String packageName;
    private final Predicate<String> isInPackage;

    /** `isInPackage` says whether the test's package has a class of a simple name. */
    Spelling(int level, String packageName, Predicate<String> isInPackage) {
        this.level = level;
        this.packageName = packageName;
        this.isInPackage = isInPackage;
    }

    /**
     * The `reserved` classes and then the one under test have first claim to their simple names.
     */
    static Spelling of(Target target, String... reserved) {
        Job job = target.job;
        Spelling spelling =
                new Spelling(
                        job.level(),
                        job.packageName(),
                        it -> target.loader.find(job.qualified(it)) != null);
        for (String name : reserved) {
            spelling.meanings.put(name.substring(name.lastIndexOf('.') + 1), name);
        }
        spelling.name(target.type);
        return spelling;
    }

    Code name(Class<?> type) {
        if (type.isArray()) {
            return Code.of(name(type.getComponentType()), "[]");
        }
        if (type.isPrimitive()) {
            return Code.of(type.getName());
        }
        String simple = type.getSimpleName();
        if (type.getDeclaringClass() != null) {
            Code nested = Code.of(name(type.getDeclaringClass()), ".", simple);
            boolean canImport = !Target.packageOf(type).isEmpty() && !simple.equals("Builder");
            return canImport && nested.text.length() > MAX_NAME
                    ? name(type.getCanonicalName())
                    : nested;
        }
        return name(type.getName());
    }

    /** Of a class, by the name that an import would have. */
    Code name(String qualified) {
        int dot = qualified.lastIndexOf('.');
        String simple = qualified.substring(dot + 1);
        String home = qualified.substring(0, Math.max(0, dot));
        if (!meanings.containsKey(simple)) {
            // A class of the test's own package hides one of `java.lang`.
            boolean isHidden = home.equals("java.lang") && isInPackage.test(simple);
            meanings.put(simple, isHidden ? "" : qualified);
        }
        if (!meanings.get(simple).equals(qualified)) {
            return Code.of(qualified);
        }
        boolean isInScope = home.isEmpty() || home.equals("java.lang") || home.equals(packageName);
        return isInScope ? Code.of(simple) : Code.imported(qualified);
    }

    Code name(JavaType type) {
        switch (type.kind) {
            case ARRAY:
                return Code.of(name(type.arguments[0]), "[]");
            case EXTENDS:
                return type.raw == Object.class
                        ? Code.of("?")
                        : Code.of("? extends ", name(type.bound()));
            case SUPER:
                return Code.of("? super ", name(type.bound()));
            default:
                return Code.of(name(type.raw), arguments(type));
        }
    }

    Code arguments(JavaType type) {
        List<Code> names = new ArrayList<>();
        for (JavaType argument : type.arguments) {
            names.add(name(argument));
        }
        return names.isEmpty() ? Code.NONE : Code.of("<", Code.join(", ", names), ">");
    }

    /** The constant of its box class that stands for a number, or null. */
    static String named(Object value) {
        if (Literals.isReal(value)) {
            double real = ((Number) value).doubleValue();
            if (Double.isNaN(real)) {
                return "NaN";
            }
            if (Double.isInfinite(real)) {
                return real > 0 ? "POSITIVE_INFINITY" : "NEGATIVE_INFINITY";
            }
        }
        if (MINIMA.contains(value)) {
            return "MIN_VALUE";
        }
        return MAXIMA.contains(value) ? "MAX_VALUE" : null;
    }

    /** Whether a value's literal starts with a minus sign. */
    static boolean isSigned(Object value) {
        boolean isBare =
                value instanceof Integer || value instanceof Long || Literals.isReal(value);
        return isBare
                && named(value) == null
                && Double.compare(((Number) value).doubleValue(), 0) < 0;
    }

    Code literal(Object value) {
        if (value == null) {
            return Code.of("null", Code.Fact.UNTYPED);
        }
        if (value instanceof String || value instanceof Character) {
            return Code.of(quoted(value.toString(), value instanceof String ? '"' : '\''));
        }
        if (value instanceof Class) {
            return Code.of(name((Class<?>) value), ".class");
        }
        if (value instanceof Enum) {
            return Code.of(
                    name(((Enum<?>) value).getDeclaringClass()), ".", ((Enum<?>) value).name());
        }
        if (value instanceof Collection) {
            return collection((Collection<?>) value);
        }
        if (value instanceof Optional) {
            Object content = ((Optional<?>) value).orElse(null);
            return Code.of(
                    name(Optional.class),
                    content == null ? ".empty()" : Code.of(".of(", literal(content), ")"));
        }
        if (Values.PARSED.contains(value.getClass())) {
            Code type = name(value.getClass());
            Code maker =
                    value instanceof BigDecimal
                            ? Code.of("new ", type)
                            : Code.of(type, value instanceof UUID ? ".fromString" : ".parse");
            return Code.of(maker, "(", literal(value.toString()), ")");
        }
        List<Code> elements = new ArrayList<>();
        if (value.getClass().isArray()) {
            Code type = name(value.getClass());
            for (int i = 0; i < Array.getLength(value); i++) {
                elements.add(element(Array.get(value, i), value.getClass().getComponentType()));
            }
            return Code.of("new ", type, " {", Code.join(", ", elements), "}");
        }
        if (named(value) != null) {
            return Code.of(name(value.getClass()), ".", named(value));
        }
        String cast = value instanceof Byte ? "(byte) " : value instanceof Short ? "(short) " : "";
        return Code.of(
                cast, value, value instanceof Long ? "L" : value instanceof Float ? "f" : "");
    }

    /** Those of a set are sorted, as its own order may differ from run to run. */
    List<Code> elements(Collection<?> values) {
        List<Code> elements = new ArrayList<>();
        values.forEach(it -> elements.add(literal(it)));
        if (values instanceof Set) {
            elements.sort(Comparator.comparing(it -> it.text));
        }
        return elements;
    }

    private Code collection(Collection<?> values) {
        Code arguments = Code.arguments(elements(values));
        boolean isSet = values instanceof Set;
        if (level >= 9 && values.stream().allMatch(Objects::nonNull)) {
            return Code.of(name(isSet ? Set.class : List.class), ".of", arguments);
        }
        if (values.size() < 2) {
            String maker =
                    values.isEmpty()
                            ? isSet ? "emptySet" : "emptyList"
                            : isSet ? "singleton" : "singletonList";
            return Code.of(name(Collections.class), ".", maker, arguments);
        }
        Code list = Code.of(name(Arrays.class), ".asList", arguments);
        return isSet
                ? Code.of("new ", name(HashSet.class), level < 8 ? "<Object>(" : "<>(", list, ")")
                : list;
    }

    /** Other ways to write a text, in case its line ends or its slashes are the platform's. */
    List<Code> withSeparators(Object value) {
        List<Code> ways = new ArrayList<>();
        String text = value instanceof String ? (String) value : "";
        if (text.contains("\n")) {
            ways.add(joined(text, "\n", Code.of(name(System.class), ".lineSeparator()")));
        }
        if (text.contains(File.separator)) {
            ways.add(joined(text, File.separator, Code.of(name(File.class), ".separator")));
        }
        return ways;
    }

    private Code joined(String text, String separator, Code expression) {
        List<Code> sum = new ArrayList<>();
        String[] parts = text.split(Pattern.quote(separator), -1);
        for (int i = 0; i < parts.length; i++) {
            if (i > 0) {
                sum.add(expression);
            }
            if (!parts[i].isEmpty()) {
                sum.add(literal(parts[i]));
            }
        }
        return Code.join(" + ", sum);
    }

    /** In an array of bytes or shorts a number needs no cast. */
    Code element(Object value, Class<?> component) {
        return component == byte.class || component == short.class
                ? Code.of(value)
                : literal(value);
    }

    /** All ASCII, so that the project's encoding does not matter. */
    private static String quoted(String text, char quote) {
        StringBuilder quoted = new StringBuilder().append(quote);
        for (char unit : text.toCharArray()) {
            int escape = "\n\r\t\b\f\\".indexOf(unit);
            if (escape >= 0 || unit == quote) {
                quoted.append('\\').append(escape < 0 ? quote : "nrtbf\\".charAt(escape));
            } else if (unit >= ' ' && unit < 127) {
                quoted.append(unit);
            } else {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | unit).substring(1));
            }
        }
        return quoted.append(quote).toString();
    }

    static String capitalized(String name) {
        return name.isEmpty() ? name : Character.toUpperCase(name.charAt(0)) + name.substring(1);
    }

    static String pascal(String name) {
        return capitalized(camel(name));
    }

    /** `URLCodec` gives `urlCodec`, and `HALF_UP` gives `halfUp`. */
    static String camel(String name) {
        StringBuilder camel = new StringBuilder();
        for (String word : name.split("[_$]|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")) {
            String lower = word.toLowerCase(Locale.ROOT);
            camel.append(camel.length() == 0 ? lower : capitalized(lower));
        }
        return camel.toString();
    }
}
