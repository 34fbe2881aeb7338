package jglean.runtime;

import jglean.Gates;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.text.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.ResourceBundle;
import java.util.Set;

/** Where the objects of a class keep their state. */
final class Shape {
    /** The packages of the JDK that have containers. Its other objects are taken not to change. */
    private static final List<String> CONTAINERS =
            Arrays.asList(
                    "java.lang",
                    "java.io",
                    "java.nio",
                    "java.text",
                    "java.util",
                    "java.util.concurrent",
                    "java.util.concurrent.atomic",
                    "java.util.concurrent.locks");

    /** These fill caches of their own, or have gates. */
    private static final Class<?>[] NO_CONTAINERS = {
        Currency.class, Locale.class, Random.class, ResourceBundle.class,
    };

    private static final ClassValue<Shape> SHAPES =
            new ClassValue<Shape>() {
                @Override
                protected Shape computeValue(Class<?> type) {
                    return new Shape(type);
                }
            };

    final boolean hasState;
    final List<Field> fields = new ArrayList<>();

    /** Whether it is a library's tool, such as a mapper or a client, which keeps caches inside. */
    final boolean isTool;

    private Shape(Class<?> type) {
        for (Class<?> each = type; each != null && isReadable(each); each = each.getSuperclass()) {
            fields.addAll(declared(each, false));
        }
        hasState = type.isArray() || ThreadLocal.class.isAssignableFrom(type) || !fields.isEmpty();
        isTool = !isOfJdk(type) && Asker.of(type.getName()) == Asker.LIBRARY && !holdsData(type);
    }

    static Shape of(Class<?> type) {
        return SHAPES.get(type);
    }

    /** Whether something could be put into the value of a field of this type. */
    static boolean mayHoldState(Class<?> type) {
        if (type.isPrimitive() || type.isEnum() || Asker.of(type.getName()) == Asker.LOGGING) {
            return false;
        }
        return Modifier.isAbstract(type.getModifiers())
                || type == Object.class
                || of(type).hasState;
    }

    static boolean isOfJdk(Class<?> type) {
        return Asker.of(type.getName()) == Asker.JDK || type.getClassLoader() == null;
    }

    private static boolean isReadable(Class<?> type) {
        String name = type.getName();
        if (!isOfJdk(type)) {
            return Asker.of(name) != Asker.LOGGING;
        }
        String home = name.substring(0, Math.max(0, name.lastIndexOf('.')));
        if (home.equals("java.lang") || home.equals("java.io")) {
            return name.matches(
                    ".*(StringBu(ild|ff)er|(String|CharArray)Writer|ByteArray.*Stream)");
        }
        return CONTAINERS.contains(home)
                && Arrays.stream(NO_CONTAINERS).noneMatch(it -> it.isAssignableFrom(type));
    }

    /** Collections and values have an {@code equals} of their own, and caches a view as a map. */
    private static boolean holdsData(Class<?> type) {
        try {
            for (Method method : type.getMethods()) {
                boolean isOwn = method.getDeclaringClass() != Object.class;
                if (isOwn && method.getName().matches("equals|asMap")) {
                    return true;
                }
            }
        } catch (LinkageError missing) {
            return false;
        }
        return Iterable.class.isAssignableFrom(type) || Format.class.isAssignableFrom(type);
    }

    /** None for a class whose fields have a type that is missing. */
    private static Field[] declaredFields(Class<?> type) {
        try {
            return type.getDeclaredFields();
        } catch (LinkageError missing) {
            return new Field[0];
        }
    }

    /** The compiler's static tables and the JDK's counts of changes are no state. */
    static List<Field> declared(Class<?> type, boolean areStatic) {
        List<Field> found = new ArrayList<>();
        for (Field field : declaredFields(type)) {
            boolean isState =
                    areStatic ? !field.isSynthetic() : !field.getName().equals("modCount");
            if (isState && Modifier.isStatic(field.getModifiers()) == areStatic) {
                field.setAccessible(true);
                found.add(field);
            }
        }
        return found;
    }

    /** Finds a field as the JVM does. May give null. */
    static Field field(Class<?> type, String name) {
        if (type == null) {
            return null;
        }
        for (Field field : declaredFields(type)) {
            if (field.getName().equals(name)) {
                return field;
            }
        }
        for (Class<?> parent : type.getInterfaces()) {
            Field inherited = field(parent, name);
            if (inherited != null) {
                return inherited;
            }
        }
        return field(type.getSuperclass(), name);
    }

    static Object get(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /**
     * Lets these classes into the JDK's containers. The project's stay out, as in its own tests.
     */
    static void openJdk(Instrumentation instrumentation) throws ReflectiveOperationException {
        Method getModule;
        try {
            getModule = Class.class.getMethod("getModule");
        } catch (NoSuchMethodException java8) {
            return;
        }
        Map<String, Set<Object>> opened = new HashMap<>();
        for (String name : CONTAINERS) {
            opened.put(name, Collections.singleton(getModule.invoke(Gates.class)));
        }
        Set<?> none = Collections.emptySet();
        Map<?, ?> nothing = Collections.emptyMap();
        Class<?>[] types = {
            getModule.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class
        };
        Instrumentation.class
                .getMethod("redefineModule", types)
                .invoke(
                        instrumentation,
                        getModule.invoke(Object.class),
                        none,
                        nothing,
                        opened,
                        none,
                        nothing);
    }
}
