package jglean;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Reads the objects of test frameworks, which are not on the agent's class path. */
final class Reflection {
    private Reflection() {}

    /**
     * Calls a method through a supertype that we may use. Null if there is none, or if the method
     * gives an empty {@code Optional}.
     */
    static Object call(Object target, String name) {
        Deque<Class<?>> types = new ArrayDeque<>();
        if (target != null) {
            types.add(target.getClass());
        }
        for (Class<?> type; (type = types.poll()) != null; ) {
            try {
                Method method = type.getMethod(name);
                Object result = method.invoke(target);
                return result instanceof Optional ? ((Optional<?>) result).orElse(null) : result;
            } catch (IllegalAccessException hidden) {
                types.addAll(Arrays.asList(type.getInterfaces()));
                if (type.getSuperclass() != null) {
                    types.add(type.getSuperclass());
                }
            } catch (ReflectiveOperationException missing) {
                continue;
            }
        }
        return null;
    }

    static List<Object> list(Object target, String getter) {
        return new ArrayList<>((Collection<?>) call(target, getter));
    }

    /** The first method of one of these names in a class or above it, private or not. */
    static Method method(Class<?> type, String... names) throws NoSuchMethodException {
        for (Class<?> at = type; at != null; at = at.getSuperclass()) {
            for (Method method : at.getDeclaredMethods()) {
                if (Arrays.asList(names).contains(method.getName())) {
                    method.setAccessible(true);
                    return method;
                }
            }
        }
        throw new NoSuchMethodException(names[0]);
    }

    static Field field(Class<?> type, String... names) throws NoSuchFieldException {
        for (Field field : type.getDeclaredFields()) {
            if (Arrays.asList(names).contains(field.getName())) {
                field.setAccessible(true);
                return field;
            }
        }
        throw new NoSuchFieldException(names[0]);
    }

    /** Does not initialise it. Null if there is no such class. */
    static Class<?> load(String name) {
        try {
            return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException | LinkageError missing) {
            return null;
        }
    }
}
