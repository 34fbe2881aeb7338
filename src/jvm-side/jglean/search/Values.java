package jglean.search;

import jglean.runtime.Outside;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values that a test can spell out. */
final class Values {
    /** Each is made from its own text. */
    static final List<Class<?>> PARSED =
            Arrays.asList(
                    BigDecimal.class,
                    Duration.class,
                    Instant.class,
                    LocalDate.class,
                    LocalDateTime.class,
                    LocalTime.class,
                    UUID.class);

    private static final int MAX_TEXT = 300;
    private static final int MAX_DIGITS = 60;
    private static final int MAX_ELEMENTS = 32;
    private static final int MAX_PREFIX = 60;
    private static final Pattern IDENTITY =
            Pattern.compile("[\\w.$]*(@[0-9a-f]{5,8}\\b|\\$\\$Lambda|\\$Proxy)");

    /** The list of fields that Lombok, a record or an IDE makes of an object. */
    private static final Pattern DUMP = Pattern.compile("[A-Z]\\w* ?[({\\[]\\s*\\w+ ?=");

    private Values() {}

    static boolean isScalar(Class<?> type) {
        return JavaType.of(type).isLiteral() || type.isEnum() || PARSED.contains(type);
    }

    static boolean isSpellable(Object value, Target target) {
        if (value instanceof String) {
            String text = (String) value;
            return text.length() <= MAX_TEXT && !isOfThisRun(text);
        }
        if (value instanceof Enum) {
            return target.sees(((Enum<?>) value).getDeclaringClass());
        }
        if (value instanceof Class) {
            return target.sees((Class<?>) value);
        }
        if (value == null || JavaType.unbox(value.getClass()).isPrimitive()) {
            return true;
        }
        boolean isHuge =
                value instanceof BigDecimal
                        && ((BigDecimal) value).unscaledValue().bitLength() > 3 * MAX_DIGITS;
        return PARSED.contains(value.getClass()) && !isHuge;
    }

    static boolean isOfThisRun(String text) {
        boolean mayHoldIdentity = text.indexOf('@') >= 0 || text.indexOf('$') >= 0;
        return mayHoldIdentity && IDENTITY.matcher(text).find() || Outside.isNamedIn(text);
    }

    static boolean holdsDump(String text) {
        return text.indexOf('=') >= 0 && DUMP.matcher(text).find();
    }

    /** The whole words with which two texts start. Null if they say too little. */
    static String sharedStart(String one, String other) {
        int end = 0;
        while (end < Math.min(one.length(), other.length())
                && one.charAt(end) == other.charAt(end)) {
            end++;
        }
        // A last word with a digit may be the start of a time, a number or an id.
        String start =
                one.substring(0, Math.min(end, MAX_PREFIX))
                        .replaceFirst("[\\p{L}\\d]*$", "")
                        .replaceFirst("(?s)[\\p{L}\\d]*\\d\\P{L}*$", "");
        return start.matches("(?s).*\\p{L}{2}.*") && !isOfThisRun(start) ? start : null;
    }

    /** The words of a text before its first object. Null if they say too little. */
    static String plainStart(String text) {
        int end = Math.min(text.length(), MAX_TEXT);
        for (Pattern pattern : Arrays.asList(IDENTITY, DUMP)) {
            Matcher found = pattern.matcher(text).region(0, end);
            end = found.find() ? found.start() : end;
        }
        return Outside.isNamedIn(text) ? null : sharedStart(text, text.substring(0, end));
    }

    /**
     * Runs project code. Copies a short array, list or set of plain values; else gives `FAILED`.
     */
    static Object copy(JavaType type, Object value, Target target) {
        if (value instanceof Optional) {
            return isSpellable(((Optional<?>) value).orElse(null), target) ? value : Check.FAILED;
        }
        boolean isOfJdk = !Loader.isProject(value.getClass());
        boolean isList = value instanceof List && isOfJdk;
        boolean isSet =
                value instanceof Set
                        && isOfJdk
                        && !value.getClass().getName().matches(".*(Linked|Tree).*");
        if (!isList && !isSet && !type.raw.isArray()) {
            return Check.FAILED;
        }
        Object elements =
                isList ? ((List<?>) value).toArray() : isSet ? ((Set<?>) value).toArray() : value;
        int length = Array.getLength(elements);
        if (length > MAX_ELEMENTS) {
            return Check.FAILED;
        }
        Object copy =
                Array.newInstance(
                        isList || isSet ? Object.class : type.raw.getComponentType(), length);
        for (int i = 0; i < length; i++) {
            Object element = Array.get(elements, i);
            if (!isSpellable(element, target)) {
                return Check.FAILED;
            }
            Array.set(copy, i, element);
        }
        if (isSet) {
            return new HashSet<>(Arrays.asList((Object[]) copy));
        }
        return isList ? Arrays.asList((Object[]) copy) : copy;
    }
}
