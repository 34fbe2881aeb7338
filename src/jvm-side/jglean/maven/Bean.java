package jglean.maven;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * An object of Maven's or of a plug-in's, whose jars are not at hand when this is compiled. What
 * its release lacks is null.
 */
final class Bean {
    private final Object target;

    Bean(Object target) {
        this.target = target;
    }

    boolean exists() {
        return target != null;
    }

    /** By its getter, else by its field. */
    Object get(String name) {
        Object value = call("get" + Character.toUpperCase(name.charAt(0)) + name.substring(1));
        Field field = field(name);
        try {
            return value != null || field == null ? value : field.get(target);
        } catch (IllegalAccessException cause) {
            throw new IllegalStateException(cause);
        }
    }

    Bean bean(String name) {
        return new Bean(get(name));
    }

    String text(String name) {
        Object value = get(name);
        return value == null ? "" : value.toString();
    }

    boolean is(String name) {
        return Boolean.TRUE.equals(get(name));
    }

    List<Object> list(String name) {
        return listOf(get(name));
    }

    static List<Object> listOf(Object value) {
        if (value instanceof Object[]) {
            return new ArrayList<>(Arrays.asList((Object[]) value));
        }
        return value == null ? new ArrayList<>() : new ArrayList<>((Collection<?>) value);
    }

    void set(String name, Object value) {
        Field field = field(name);
        try {
            if (field != null) {
                field.set(target, value);
            }
        } catch (IllegalAccessException cause) {
            throw new IllegalStateException(cause);
        }
    }

    Object call(String name) {
        for (Class<?> type = type(); type != null; type = type.getSuperclass()) {
            try {
                Method method = type.getDeclaredMethod(name);
                method.setAccessible(true);
                return method.invoke(target);
            } catch (NoSuchMethodException inherited) {
                continue;
            } catch (ReflectiveOperationException cause) {
                throw new IllegalStateException("jglean cannot call " + name, cause);
            }
        }
        return null;
    }

    private Field field(String name) {
        for (Class<?> type = type(); type != null; type = type.getSuperclass()) {
            try {
                Field field = type.getDeclaredField(name);
                field.setAccessible(true);
                return field;
            } catch (NoSuchFieldException inherited) {
                continue;
            }
        }
        return null;
    }

    private Class<?> type() {
        return target == null ? null : target.getClass();
    }
}
