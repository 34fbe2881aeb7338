package jglean.runtime;

import java.lang.reflect.Method;
import java.util.Map;

/**
 * What a framework keeps for this thread: additions to each log message, the request, or the user.
 * A test may set it, but must leave none behind.
 */
final class ThreadContext {
    private static final String REQUEST =
            "org.springframework.web.context.request.RequestContextHolder";
    private static final String SECURITY = "org.springframework.security.core.context.";

    private final Method read;
    private final Method clear;

    private ThreadContext(Class<?> type, String read, String clear) throws NoSuchMethodException {
        this.read = type.getMethod(read);
        this.clear = type.getMethod(clear);
    }

    /** Null unless the class is the one through which its framework keeps such a context. */
    static ThreadContext of(Class<?> type) {
        try {
            switch (type.getName()) {
                case "org.slf4j.MDC":
                    return new ThreadContext(type, "getCopyOfContextMap", "clear");
                case "org.apache.logging.log4j.ThreadContext":
                    return new ThreadContext(type, "getContext", "clearAll");
                case REQUEST:
                    return new ThreadContext(
                            type, "getRequestAttributes", "resetRequestAttributes");
                case SECURITY + "SecurityContextHolder":
                    return new ThreadContext(type, "getContext", "clearContext");
                default:
                    return null;
            }
        } catch (NoSuchMethodException otherVersion) {
            return null;
        }
    }

    /** Whether the static fields of a class hold such a context and nothing else. */
    static boolean isKeptBy(Class<?> type) {
        String name = type.getName();
        return name.equals(REQUEST)
                || name.startsWith(SECURITY)
                        && name.endsWith("ThreadLocalSecurityContextHolderStrategy");
    }

    /** Returns whether it held anything. */
    boolean clear() {
        try {
            Object held = read.invoke(null);
            if (read.getDeclaringClass().getName().startsWith(SECURITY)) {
                held = read.getReturnType().getMethod("getAuthentication").invoke(held);
            }
            if (held == null || held instanceof Map && ((Map<?, ?>) held).isEmpty()) {
                return false;
            }
            clear.invoke(null);
            return true;
        } catch (ReflectiveOperationException notSetUp) {
            return false;
        }
    }
}
