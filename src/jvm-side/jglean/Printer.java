package jglean;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** The text of values that assertions compare and exceptions carry. */
final class Printer {
    private static final int MAX_TEXT = 100_000;
    private static final int MAX_DEPTH = 8;

    /** How much of two long texts is kept before the place where they differ. */
    private static final int CONTEXT = 1000;

    /** Once the budget is spent, only values up to this size are printed before an assertion. */
    private static final int SMALL = 16;

    /** The characters left for operands of assertions that may yet pass. A race does no harm. */
    private static int budget = 2_000_000;

    private Printer() {}

    /** Whether this is an immutable value of the JDK, which its text describes in full. */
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

    /** Whether the event that introduces this object holds its whole text. */
    static boolean isInObjectTable(Object value) {
        if (value instanceof String) {
            return ((String) value).length() <= ObjectTable.MAX_TEXT;
        }
        return value instanceof Enum
                || value instanceof Integer
                || value instanceof Long
                || value instanceof Double
                || value instanceof Boolean;
    }

    /** Returns null if printing would run project code, or cost much in an assertion in a loop. */
    static String printIfHarmless(Object value) {
        try {
            int limit = budget > 0 || isInObjectTable(value) ? MAX_TEXT : SMALL;
            String text = isPlain(value, MAX_DEPTH, limit) ? print(value) : null;
            budget = Math.max(0, budget - (text == null ? 0 : text.length()));
            return text == null || text.length() > MAX_TEXT ? null : text;
        } catch (RuntimeException | StackOverflowError changing) {
            return null;
        }
    }

    /** The text of each value, or null. Two that are too long are cut around their difference. */
    static String[] printAll(Object[] values) {
        String[] texts = new String[values.length];
        int earlier = -1;
        for (int i = 0; i < values.length; i++) {
            texts[i] = values[i] == null ? null : print(values[i]);
            if (texts[i] != null && texts[i].length() > MAX_TEXT / 2) {
                int shared = earlier < 0 ? 0 : sharedLength(texts[earlier], texts[i]);
                if (shared > MAX_TEXT / 2 && !texts[i].equals(texts[earlier])) {
                    texts[earlier] = "\u2026" + texts[earlier].substring(shared - CONTEXT);
                    texts[i] = "\u2026" + texts[i].substring(shared - CONTEXT);
                }
                earlier = i;
            }
        }
        for (int i = 0; i < texts.length; i++) {
            texts[i] = texts[i] == null ? null : shorten(texts[i], MAX_TEXT);
        }
        return texts;
    }

    private static int sharedLength(String one, String other) {
        int length = 0;
        int limit = Math.min(one.length(), other.length());
        while (length < limit && one.charAt(length) == other.charAt(length)) {
            length++;
        }
        return length;
    }

    /** Returns null if the value has no text of its own. */
    private static String print(Object value) {
        try {
            if (value instanceof Enum) {
                return ((Enum<?>) value).name();
            }
            if (value.getClass().isArray()) {
                String wrapped = Arrays.deepToString(new Object[] {value});
                return wrapped.substring(1, wrapped.length() - 1);
            }
            boolean inherited =
                    value.getClass().getMethod("toString").getDeclaringClass() == Object.class;
            return inherited ? null : String.valueOf(value.toString());
        } catch (Exception | VirtualMachineError | LinkageError | AssertionError unprintable) {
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

    /** Whether the JDK alone prints this value, and no part of it is larger than the limit. */
    private static boolean isPlain(Object value, int depth, int limit) {
        if (value instanceof String) {
            return ((String) value).length() <= Math.max(limit, ObjectTable.MAX_TEXT);
        } else if (value == null || value instanceof Enum || isImmutable(value)) {
            return true;
        } else if (depth == 0) {
            return false;
        } else if (value instanceof Object[]) {
            return arePlain(Arrays.asList((Object[]) value), depth, limit);
        } else if (value.getClass().getClassLoader() != null) {
            return false;
        } else if (value instanceof Collection) {
            return arePlain((Collection<?>) value, depth, limit);
        } else if (value instanceof Map) {
            Map<?, ?> map = (Map<?, ?>) value;
            return arePlain(map.keySet(), depth, limit) && arePlain(map.values(), depth, limit);
        } else if (value instanceof Optional) {
            return isPlain(((Optional<?>) value).orElse(null), depth - 1, limit);
        } else if (value.getClass().isArray()) {
            return Array.getLength(value) <= limit;
        } else if (value instanceof CharSequence) {
            return ((CharSequence) value).length() <= limit;
        }
        return value instanceof Number || value instanceof Boolean || value instanceof Character;
    }

    private static boolean arePlain(Collection<?> values, int depth, int limit) {
        if (values.size() > limit) {
            return false;
        }
        for (Object value : values) {
            if (!isPlain(value, depth - 1, limit)) {
                return false;
            }
        }
        return true;
    }
}
