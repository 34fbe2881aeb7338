package jglean;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Reads the private state of assertion libraries. It runs none of their code. */
final class Assertions {
    private static final String[] LIBRARIES = {
        "org.assertj.", "com.google.common.truth.", "org.junit.rules.", "org.testng.asserts."
    };

    /** Where AssertJ, JUnit's ErrorCollector, TestNG and Truth keep what soft assertions found. */
    private static final String[][] FAILURE_PATHS = {
        {"delegate", "collectedAssertionErrors"},
        {"collectedAssertionErrors"},
        {"proxies", "collector", "errors"},
        {"errors"},
        {"m_errors"},
        {"gatherer", "failures"}
    };

    private static final ClassValue<Map<String, Field>> FIELDS =
            new ClassValue<Map<String, Field>>() {
                @Override
                protected Map<String, Field> computeValue(Class<?> type) {
                    Map<String, Field> fields = new HashMap<>();
                    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                        if (isLibrary(owner)) {
                            for (Field field : owner.getDeclaredFields()) {
                                fields.putIfAbsent(field.getName(), field);
                            }
                        }
                    }
                    return fields;
                }
            };

    private Assertions() {}

    /** The value that a fluent assertion is about, or null. */
    static Object subjectOf(Object assertion) {
        return read(assertion, "actual");
    }

    /** The live list of a collector's failures, or null if this is no collector. */
    static Collection<?> failuresOf(Object collector) {
        for (String[] path : FAILURE_PATHS) {
            Object found = collector;
            for (String name : path) {
                found = read(found, name);
            }
            if (found instanceof Map) {
                return ((Map<?, ?>) found).keySet();
            } else if (found instanceof Collection) {
                return (Collection<?>) found;
            }
        }
        return null;
    }

    static String latestMessage(Collection<?> failures) {
        Object[] all = failures.toArray();
        Object latest = all.length == 0 ? null : all[all.length - 1];
        String message = latest instanceof Throwable ? Printer.message((Throwable) latest) : null;
        return message == null ? "" : message;
    }

    private static boolean isLibrary(Class<?> type) {
        for (String library : LIBRARIES) {
            if (type.getName().startsWith(library)) {
                return true;
            }
        }
        return false;
    }

    private static Object read(Object owner, String name) {
        try {
            Field field = owner == null ? null : FIELDS.get(owner.getClass()).get(name);
            if (field == null) {
                return null;
            }
            field.setAccessible(true);
            return field.get(owner);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError closed) {
            return null;
        }
    }
}
