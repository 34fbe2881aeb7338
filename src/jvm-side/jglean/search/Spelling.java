package jglean.search;

import java.io.File;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes types and values as Java source, and remembers what must be imported for that. */
final class Spelling {
    /** The qualified name behind each simple one. */
    final Map<String, String> imports = new TreeMap<>();

    final int level;

    private final Target target;
    private final String packageName;

    Spelling(Target target, String... reserved) {
        this.target = target;
        level = target.job.level();
        packageName = target.job.packageName();
        for (String name : reserved) {
            imports.put(name.substring(name.lastIndexOf('.') + 1), name);
        }
        name(target.type);
    }

    String name(Class<?> type) {
        if (type.isArray()) {
            return name(type.getComponentType()) + "[]";
        }
        if (type.isPrimitive()) {
            return type.getName();
        }
        String simple = type.getSimpleName();
        if (type.getDeclaringClass() != null) {
            return name(type.getDeclaringClass()) + "." + simple;
        }
        if (!imports.containsKey(simple)) {
            // A class of the test's own package hides one of `java.lang`.
            boolean isHidden =
                    Target.packageOf(type).equals("java.lang")
                            && target.loader.find(
                                            packageName.isEmpty()
                                                    ? simple
                                                    : packageName + "." + simple)
                                    != null;
            imports.put(simple, isHidden ? "" : type.getName());
        }
        return imports.get(simple).equals(type.getName()) ? simple : type.getName();
    }

    String name(JavaType type) {
        switch (type.kind) {
            case ARRAY:
                return name(type.arguments[0]) + "[]";
            case EXTENDS:
                return type.raw == Object.class ? "?" : "? extends " + name(type.bound());
            case SUPER:
                return "? super " + name(type.bound());
            default:
                return name(type.raw) + arguments(type);
        }
    }

    String arguments(JavaType type) {
        StringJoiner arguments = new StringJoiner(", ", "<", ">").setEmptyValue("");
        for (JavaType argument : type.arguments) {
            arguments.add(name(argument));
        }
        return arguments.toString();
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
        for (Object[] limits :
                new Object[][] {
                    {Integer.MIN_VALUE, Integer.MAX_VALUE},
                    {Long.MIN_VALUE, Long.MAX_VALUE},
                    {Double.MIN_VALUE, Double.MAX_VALUE},
                    {Float.MIN_VALUE, Float.MAX_VALUE}
                }) {
            if (limits[0].equals(value) || limits[1].equals(value)) {
                return limits[0].equals(value) ? "MIN_VALUE" : "MAX_VALUE";
            }
        }
        return null;
    }

    String literal(Object value) {
        if (value instanceof String) {
            return quoted((String) value, '"');
        }
        if (value instanceof Character) {
            return quoted(value.toString(), '\'');
        }
        if (value instanceof Class) {
            return name((Class<?>) value) + ".class";
        }
        if (value instanceof Enum) {
            return name(((Enum<?>) value).getDeclaringClass()) + "." + ((Enum<?>) value).name();
        }
        if (value instanceof List) {
            List<?> list = (List<?>) value;
            if (list.size() < 2) {
                return name(Collections.class)
                        + (list.isEmpty()
                                ? ".emptyList()"
                                : ".singletonList(" + literal(list.get(0)) + ")");
            }
            return name(Arrays.class)
                    + ".asList("
                    + list.stream().map(this::literal).collect(Collectors.joining(", "))
                    + ")";
        }
        if (value != null && value.getClass().isArray()) {
            StringJoiner elements =
                    new StringJoiner(", ", "new " + name(value.getClass()) + " {", "}");
            for (int i = 0; i < Array.getLength(value); i++) {
                elements.add(element(Array.get(value, i), value.getClass().getComponentType()));
            }
            return elements.toString();
        }
        if (named(value) != null) {
            return name(value.getClass()) + "." + named(value);
        }
        String cast = value instanceof Byte ? "(byte) " : value instanceof Short ? "(short) " : "";
        return cast + value + (value instanceof Long ? "L" : value instanceof Float ? "f" : "");
    }

    /**
     * Other ways to write a text, in case its line ends or its slashes are those of the platform.
     */
    List<String> withSeparators(Object value) {
        List<String> ways = new ArrayList<>();
        if (value instanceof String && ((String) value).contains("\n")) {
            ways.add(joined((String) value, "\n", name(System.class) + ".lineSeparator()"));
        }
        if (value instanceof String && ((String) value).contains(File.separator)) {
            ways.add(joined((String) value, File.separator, name(File.class) + ".separator"));
        }
        return ways;
    }

    private String joined(String text, String separator, String expression) {
        StringJoiner sum = new StringJoiner(" + ");
        String[] parts = text.split(Pattern.quote(separator), -1);
        for (int i = 0; i < parts.length; i++) {
            if (i > 0) {
                sum.add(expression);
            }
            if (!parts[i].isEmpty()) {
                sum.add(literal(parts[i]));
            }
        }
        return sum.toString();
    }

    /** In an array of bytes or shorts a number needs no cast. */
    String element(Object value, Class<?> component) {
        return component == byte.class || component == short.class
                ? value.toString()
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
