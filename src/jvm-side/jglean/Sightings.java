package jglean;

import static jglean.Reflection.call;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.TreeMap;

/** Logs what frameworks do for the program, where {@code sightings.rs} has put probes into them. */
public final class Sightings {
    private static final int SQL = 0;
    private static final int REQUEST = 1;
    private static final int HANDLER = 2;
    private static final int HANDLED = 3;
    private static final int VALIDATED = 4;
    private static final int VIOLATION = 5;

    private static final int MAX_TEXT = 10_000;
    private static final int MAX_VALUE = 200;
    private static final int MAX_VIOLATIONS = 20;
    private static final int MAX_STATEMENTS = 64;

    /** The latest first. A hash table would use up identity hashes, on which tests may depend. */
    private static final Deque<Prepared> PREPARED = new ArrayDeque<>();

    private static final class Prepared {
        final Object statement;
        final String sql;
        final TreeMap<Integer, String> parameters = new TreeMap<>();

        Prepared(Object statement, String sql) {
            this.statement = statement;
            this.sql = sql;
        }
    }

    private Sightings() {}

    /** Whether a class may be a JDBC driver's own. A pool's would show each query twice. */
    static boolean mayBeOfDriver(String name) {
        String simple = name.substring(name.lastIndexOf('/') + 1);
        boolean fits = simple.contains("Statement") || simple.contains("Connection");
        return fits
                && !simple.contains("$")
                && !simple.contains("Proxy")
                && !simple.contains("Delegating")
                && !simple.contains("Wrapp");
    }

    public static synchronized void prepared(Object statement, Object sql) {
        PREPARED.addFirst(new Prepared(statement, String.valueOf(sql)));
        if (PREPARED.size() > MAX_STATEMENTS) {
            PREPARED.removeLast();
        }
    }

    public static synchronized void set(Object statement, int index, Object value) {
        Prepared prepared = find(statement);
        if (prepared != null) {
            prepared.parameters.put(index, show(value));
        }
    }

    public static void set(Object statement, int index, int value) {
        set(statement, index, (Object) value);
    }

    public static void set(Object statement, int index, long value) {
        set(statement, index, (Object) value);
    }

    public static void set(Object statement, int index, float value) {
        set(statement, index, (Object) value);
    }

    public static void set(Object statement, int index, double value) {
        set(statement, index, (Object) value);
    }

    public static void setBoolean(Object statement, int index, int value) {
        set(statement, index, (Object) (value != 0));
    }

    public static void setNull(Object statement, int index) {
        set(statement, index, null);
    }

    public static void executed(Object statement) {
        List<String> texts = new ArrayList<>();
        synchronized (Sightings.class) {
            Prepared prepared = find(statement);
            if (prepared == null) {
                return;
            }
            texts.add(prepared.sql);
            texts.addAll(prepared.parameters.values());
        }
        Probes.sighted(SQL, texts);
    }

    public static void ran(Object sql) {
        log(SQL, sql);
    }

    public static void requested(Object request) {
        boolean wasPaused = Probes.pause(true);
        Object method = call(request, "getMethod");
        Object path = call(request, "getRequestURI");
        Probes.pause(wasPaused);
        log(REQUEST, method, path);
    }

    public static void dispatched(Object handler) {
        Object method = call(handler, "getMethod");
        if (method instanceof Method) {
            log(
                    HANDLER,
                    ((Method) method).getDeclaringClass().getName(),
                    ((Method) method).getName());
        }
    }

    public static void handled(Object thrown) {
        if (thrown instanceof Throwable) {
            boolean wasPaused = Probes.pause(true);
            String message = Printer.message((Throwable) thrown);
            Probes.pause(wasPaused);
            log(HANDLED, thrown.getClass().getName(), message);
        }
    }

    public static void validated(Object violations, Object bean) {
        if (bean == null || !(violations instanceof Collection)) {
            return;
        }
        log(VALIDATED, bean.getClass().getName());
        List<Object> all = new ArrayList<>((Collection<?>) violations);
        for (Object it : all.subList(0, Math.min(all.size(), MAX_VIOLATIONS))) {
            Object owner = call(it, "getLeafBean");
            Object constraint = call(call(it, "getConstraintDescriptor"), "getAnnotation");
            if (owner != null && constraint instanceof Annotation) {
                log(
                        VIOLATION,
                        owner.getClass().getName(),
                        call(it, "getPropertyPath"),
                        ((Annotation) constraint).annotationType().getSimpleName(),
                        show(call(it, "getInvalidValue")),
                        call(it, "getMessage"));
            }
        }
    }

    private static Prepared find(Object statement) {
        for (Prepared prepared : PREPARED) {
            if (prepared.statement == statement) {
                return prepared;
            }
        }
        return null;
    }

    /**
     * A string has quotes. No {@code toString} of the project runs, as it could change the test.
     */
    private static String show(Object value) {
        if (value == null) {
            return "null";
        }
        boolean isDate =
                value instanceof java.util.Date && value.getClass().getName().startsWith("java.");
        String text = isDate ? value.toString() : Printer.printIfHarmless(value);
        if (text == null) {
            return "a " + value.getClass().getSimpleName();
        }
        text = Printer.shorten(text, MAX_VALUE);
        return value instanceof String ? '"' + text + '"' : text;
    }

    private static void log(int kind, Object... parts) {
        List<String> texts = new ArrayList<>();
        for (Object part : parts) {
            texts.add(part == null ? "" : Printer.shorten(part.toString(), MAX_TEXT));
        }
        Probes.sighted(kind, texts);
    }
}
