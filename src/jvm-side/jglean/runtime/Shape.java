package jglean.runtime;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.security.Provider;
import java.text.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.regex.Pattern;

/** Where the objects of a class keep their state. */
final class Shape {
    /**
     * The fields of the JDK's classes in these packages are not compared. They are caches or parts
     * of the JVM, or their changes pass a gate.
     */
    private static final Pattern OPAQUE_PACKAGES =
            Pattern.compile(
                    "(com\\.sun|jdk|sun|java\\.(io|lang|math|nio\\.charset|security\\.cert|time"
                            + "|util\\.logging))\\..*");

    /** The classes in those packages that do hold data. */
    private static final Pattern BUFFERS_AND_DOCUMENTS =
            Pattern.compile(
                    ".*(StringBu(ild|ff)er|(String|CharArray)Writer|ByteArray.*Stream"
                            + "|\\.xerces\\.internal\\.dom\\..*)");

    /** More classes of those kinds, each with its subclasses in the JDK. */
    private static final Class<?>[] OPAQUE_TYPES = {
        ClassLoader.class,
        Currency.class,
        InetAddress.class,
        Locale.class,
        Pattern.class,
        Provider.class,
        Random.class,
        ResourceBundle.class,
        Thread.class,
        URI.class,
        URL.class,
    };

    /** Lets these classes into the JDK's packages. */
    static Instrumentation instrumentation;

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
        for (Class<?> each = type; each != null && !isOpaque(each); each = each.getSuperclass()) {
            if (!isOfJdk(each)) {
                fields.addAll(declared(each, false));
            } else if (hasPlainFields(each)) {
                open(each);
                fields.addAll(declared(each, false));
            }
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

    /** Whether to pass over the fields of a class, and those that it inherits. */
    private static boolean isOpaque(Class<?> type) {
        if (type.isArray() || Asker.of(type.getName()) == Asker.LOGGING) {
            return true;
        }
        return isOfJdk(type)
                && Arrays.stream(OPAQUE_TYPES).anyMatch(it -> it.isAssignableFrom(type));
    }

    private static boolean hasPlainFields(Class<?> ofJdk) {
        return !OPAQUE_PACKAGES.matcher(ofJdk.getName()).matches()
                || BUFFERS_AND_DOCUMENTS.matcher(ofJdk.getName()).matches();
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

    /** The project's classes stay out of the type's package, as in its own tests. */
    private static void open(Class<?> type) {
        try {
            Method getModule = Class.class.getMethod("getModule");
            Set<?> ours = Collections.singleton(getModule.invoke(Shape.class));
            Map<?, ?> opened = Collections.singletonMap(type.getPackage().getName(), ours);
            Set<?> none = Collections.emptySet();
            Map<?, ?> nothing = Collections.emptyMap();
            Class<?>[] types = {
                getModule.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class
            };
            Object[] arguments = {getModule.invoke(type), none, nothing, opened, none, nothing};
            Instrumentation.class
                    .getMethod("redefineModule", types)
                    .invoke(instrumentation, arguments);
        } catch (NoSuchMethodException java8) {
            // It has no modules.
        } catch (ReflectiveOperationException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }
}
