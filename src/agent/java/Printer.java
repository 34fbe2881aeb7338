package jglean;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** The text of values that assertions compare and exceptions carry. */
final class Printer {
    private static final int MAX_TEXT = 100_000;
    private static final int MAX_DEPTH = 8;

    private Printer() {}

    /** Whether this is a value of the JDK's whose text says all about it. */
    static boolean isImmutable(Object object) {
        if (object instanceof String || object instanceof Class) {
            return true;
        }
        String name = object.getClass().getName();
        return name.equals("java.math.BigDecimal")
                || name.equals("java.math.BigInteger")
                || name.equals("java.util.UUID")
                || name.equals("java.util.Locale")
                || name.equals("java.util.Currency")
                || name.startsWith("java.time.")
                        && name.lastIndexOf('.') == "java.time".length()
                        && !name.contains("$")
                        && !(object instanceof Throwable);
    }

    /** Returns null if the value has no text of its own, or needs project code that may not run. */
    static String print(Object value, boolean mayRunProjectCode) {
        try {
            if (value instanceof Enum) {
                return ((Enum<?>) value).name();
            }
            if (!mayRunProjectCode && !isPlain(value, MAX_DEPTH)) {
                return null;
            }
            if (value.getClass().isArray()) {
                String wrapped = Arrays.deepToString(new Object[] {value});
                return shorten(wrapped.substring(1, wrapped.length() - 1), MAX_TEXT);
            }
            boolean inherited =
                    value.getClass().getMethod("toString").getDeclaringClass() == Object.class;
            return inherited ? null : shorten(String.valueOf(value.toString()), MAX_TEXT);
        } catch (Exception | StackOverflowError | LinkageError | AssertionError unprintable) {
            return null;
        }
    }

    static String message(Throwable thrown) {
        try {
            String message = thrown.getMessage();
            return message == null ? null : shorten(message, MAX_TEXT);
        } catch (RuntimeException unprintable) {
            return null;
        }
    }

    /** The hash keeps long texts apart that start alike. */
    static String shorten(String text, int limit) {
        if (text.length() <= limit) {
            return text;
        }
        return text.substring(0, limit) + "\u2026#" + Integer.toHexString(text.hashCode());
    }

    /** Whether the JDK alone prints this value. */
    private static boolean isPlain(Object value, int depth) {
        if (value == null || value instanceof Enum || isImmutable(value)) {
            return true;
        } else if (depth == 0) {
            return false;
        } else if (value instanceof Object[]) {
            return arePlain(Arrays.asList((Object[]) value), depth);
        } else if (value.getClass().getClassLoader() != null) {
            return false;
        } else if (value instanceof Collection) {
            return arePlain((Collection<?>) value, depth);
        } else if (value instanceof Map) {
            Map<?, ?> map = (Map<?, ?>) value;
            return arePlain(map.keySet(), depth) && arePlain(map.values(), depth);
        } else if (value instanceof Optional) {
            return isPlain(((Optional<?>) value).orElse(null), depth - 1);
        }
        return value.getClass().isArray()
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof Character
                || value instanceof CharSequence;
    }

    private static boolean arePlain(Collection<?> values, int depth) {
        if (values.size() > MAX_TEXT) {
            return false;
        }
        for (Object value : values) {
            if (!isPlain(value, depth - 1)) {
                return false;
            }
        }
        return true;
    }
}
