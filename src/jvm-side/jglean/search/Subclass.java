package jglean.search;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Like a proxy, but also of a class. The search needs millions, which Mockito is too slow for. */
final class Subclass {
    private static final Map<Object, Subclass> KNOWN = new HashMap<>();
    private static Object unsafe;
    private static Method allocate;

    /** Those that go to the handler. */
    final List<Method> methods;

    private final Class<?> type;
    private boolean isReady;
    private Field handler;

    private Subclass(Loader loader, Class<?> parent, Constructor<?> parents) throws IOException {
        methods = overridable(parent, parents != null);
        // Only a class of the same package overrides a method without a modifier.
        String home = Loader.isProject(parent) ? "" : "mock.";
        String name = home + parent.getName() + "$Mock" + KNOWN.size();
        type = loader.define(name, ClassBytes.of(name, parent, parents, methods));
    }

    /** It overrides all that it can. Null if the type is final, sealed or broken. */
    static Subclass mocking(Loader loader, Class<?> type) {
        return of(loader, type, null);
    }

    /** It overrides only the abstract methods. May be null. */
    static Subclass completing(Loader loader, Constructor<?> parents) {
        return of(loader, parents.getDeclaringClass(), parents);
    }

    private static Subclass of(Loader loader, Class<?> type, Constructor<?> parents) {
        Object key = parents == null ? type : parents;
        if (!KNOWN.containsKey(key)) {
            try {
                KNOWN.put(key, new Subclass(loader, type, parents));
            } catch (IOException | LinkageError | SecurityException refused) {
                KNOWN.put(key, null);
            }
        }
        return KNOWN.get(key);
    }

    private static List<Method> overridable(Class<?> type, boolean onlyAbstract) {
        List<Method> found = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (Class<?> owner : Members.hierarchy(type)) {
            Method[] declared = owner.getDeclaredMethods();
            Arrays.sort(
                    declared, Comparator.comparing(it -> it.getName() + ClassBytes.descriptor(it)));
            for (Method method : declared) {
                int flags = method.getModifiers();
                boolean isOwn = !Modifier.isStatic(flags) && !Modifier.isPrivate(flags);
                if (!isOwn || method.isBridge() && !leadsOn(method, declared)) {
                    continue;
                }
                boolean isWanted =
                        onlyAbstract ? Modifier.isAbstract(flags) : !Modifier.isFinal(flags);
                if (seen.add(method.getName() + ClassBytes.descriptor(method))
                        && isWanted
                        && !method.isSynthetic()
                        && !method.getName().equals("finalize")) {
                    found.add(method);
                }
            }
        }
        return found;
    }

    /** Whether a bridge calls a method of its own class, and does not only make one public. */
    private static boolean leadsOn(Method bridge, Method[] declared) {
        for (Method other : declared) {
            if (!other.isBridge()
                    && other.getName().equals(bridge.getName())
                    && other.getParameterCount() == bridge.getParameterCount()) {
                return true;
            }
        }
        return false;
    }

    /** Whether a call of any method of this name goes to the handler of a mock. */
    static boolean intercepts(Class<?> type, String name) {
        int closed = Modifier.FINAL | Modifier.PRIVATE;
        return Members.hierarchy(type).stream()
                .flatMap(owner -> Members.declared(owner).stream())
                .filter(it -> it instanceof Method && it.getName().equals(name))
                .noneMatch(it -> (it.getModifiers() & closed) != 0);
    }

    /** This initializes the parent, so it must wait for a call under the guards. */
    private void prepare() throws ReflectiveOperationException {
        if (!isReady) {
            type.getField(ClassBytes.METHODS).set(null, methods.toArray(new Method[0]));
            handler = type.getField(ClassBytes.HANDLER);
            isReady = true;
        }
    }

    /** Runs no constructor. */
    Object allocate(InvocationHandler answers) throws ReflectiveOperationException {
        if (allocate == null) {
            Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            unsafe = instance.get(null);
            allocate = unsafe.getClass().getMethod("allocateInstance", Class.class);
        }
        prepare();
        Object object = allocate.invoke(unsafe, type);
        handler.set(object, answers);
        return object;
    }

    Object construct(InvocationHandler answers, Object[] arguments)
            throws ReflectiveOperationException {
        prepare();
        List<Object> all = new ArrayList<>(Arrays.asList(arguments));
        all.add(0, answers);
        return type.getConstructors()[0].newInstance(all.toArray());
    }
}
