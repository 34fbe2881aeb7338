package jglean.runtime;

import java.lang.reflect.Method;
import java.util.Map;

/** What a logging framework adds to each message of this thread. A test must leave none behind. */
final class LogContext {
    private final Method read;
    private final Method clear;

    private LogContext(Class<?> type, String read, String clear) throws NoSuchMethodException {
        this.read = type.getMethod(read);
        this.clear = type.getMethod(clear);
    }

    /** Null unless the class is the one through which its framework keeps such a context. */
    static LogContext of(Class<?> type) {
        try {
            switch (type.getName()) {
                case "org.slf4j.MDC":
                    return new LogContext(type, "getCopyOfContextMap", "clear");
                case "org.apache.logging.log4j.ThreadContext":
                    return new LogContext(type, "getContext", "clearAll");
                default:
                    return null;
            }
        } catch (NoSuchMethodException otherVersion) {
            return null;
        }
    }

    /** Returns whether it held anything. */
    boolean clear() {
        try {
            Map<?, ?> entries = (Map<?, ?>) read.invoke(null);
            if (entries == null || entries.isEmpty()) {
                return false;
            }
            clear.invoke(null);
            return true;
        } catch (ReflectiveOperationException notSetUp) {
            return false;
        }
    }
}
