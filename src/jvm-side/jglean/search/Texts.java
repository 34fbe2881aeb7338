package jglean.search;

import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Which objects have a `toString` that a test can rely on. */
final class Texts {
    /** The JDK's others often change. */
    private static final Pattern STEADY =
            Pattern.compile(
                    "java\\.(math\\..*|time\\.(?!format|Clock).*|net\\.UR.|lang\\.(String.*|Enum)|io\\.(StringWriter|CharArrayWriter)|util\\.(?!Date|.*Calendar|.*TimeZone|Scanner|regex\\.Matcher|concurrent\\.[^aC]|concurrent\\.Completable).*)");

    /** For each class, the one whose `toString` says what it holds. Null if there is none. */
    private static final Map<Class<?>, Class<?>> OWNERS = new HashMap<>();

    private Texts() {}

    private static Class<?> owner(Class<?> type) {
        if (!OWNERS.containsKey(type)) {
            try {
                Class<?> owner = type.getMethod("toString").getDeclaringClass();
                boolean prints =
                        Loader.isProject(owner) || STEADY.matcher(owner.getName()).matches();
                OWNERS.put(type, prints && !Proxy.isProxyClass(type) ? owner : null);
            } catch (NoSuchMethodException | LinkageError broken) {
                OWNERS.put(type, null);
            }
        }
        return OWNERS.get(type);
    }

    static boolean isTelling(Object value, Runner runner) {
        return owner(value.getClass()) != null && !isUnordered(value, runner);
    }

    /**
     * The next release of a library may word it otherwise, and a collection become another kind.
     */
    static boolean isPromised(Class<?> type) {
        Class<?> owner = owner(type);
        if (Loader.isProject(owner) || Loader.isOwn(type)) {
            return Loader.isOwn(owner) || !Loader.isProject(owner);
        }
        return !Collection.class.isAssignableFrom(type)
                && !Map.class.isAssignableFrom(type)
                && type != Optional.class;
    }

    /** Whether the JDK orders this by identity, or by chance. */
    private static boolean isUnordered(Object value, Runner runner) {
        String name = value.getClass().getName();
        if (!(value instanceof Set || value instanceof Map)
                || Loader.isProject(value.getClass())
                || name.matches(".*(Linked|Tree|Enum).*")) {
            return false;
        }
        boolean isSalted =
                name.contains("ImmutableCollections") || value instanceof IdentityHashMap;
        return (Boolean) runner.guarded(() -> hasUnorderedKeys(value, isSalted), true);
    }

    private static boolean hasUnorderedKeys(Object value, boolean isSalted) {
        Set<?> keys = value instanceof Map ? ((Map<?, ?>) value).keySet() : (Set<?>) value;
        if (keys.size() < 2) {
            return false;
        }
        return isSalted
                || !keys.stream().allMatch(it -> it instanceof String || it instanceof Number);
    }
}
