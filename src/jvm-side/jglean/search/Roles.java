package jglean.search;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a member is good for: to read an object, to change it, or to make one. The project's members
 * are judged by their names and fields. Of the JDK's, only those listed here are called.
 */
final class Roles {
    private static final Set<String> JDK_STEPS =
            words(
                    "add put append setProperty push next previous flip putInt write set remove nextEvent");
    private static final Set<String> JDK_CALLS =
            words(
                    "add addAll apply call clear compare contains containsAll containsKey containsValue entrySet equals get getKey getValue hasNext hashCode indexOf isEmpty iterator keySet listIterator next put putAll read remove removeAll retainAll setValue size subList test toArray toString values write");
    private static final Set<String> JDK_GETTERS =
            words(
                    "size isPresent hasNext getKey getValue getMessage getTime getID position remaining toByteArray pattern toPattern isCompletedExceptionally");

    /** Other classes whose constructors are all harmless. */
    private static final Set<String> PLAIN =
            words(
                    "BufferedInputStream BufferedOutputStream BufferedWriter CharArrayReader CharArrayWriter InputStreamReader LineNumberReader ObjectOutputStream OutputStreamWriter PushbackInputStream PushbackReader "
                            + "Adler32 CRC32 EventObject PropertyChangeEvent ReentrantLock StringTokenizer AttributedString DecimalFormatSymbols MessageFormat Dimension Insets Point Polygon");

    private static final Pattern GETTER =
            Pattern.compile(
                    "(get|is|has)(?!And|Next[A-Z]|Next$|Class$|OrCreate)[A-Z].*|size|length|hasNext|count|(int|long|double)Value|toArray|toByteArray");
    private static final Pattern ACCESSOR = Pattern.compile("^(get|set|is|with)(?=[A-Z])");
    private static final Pattern QUERY =
            Pattern.compile(
                    "(is|has|to|as|contains|equals|hashCode|compare|size|length|clone|copy|indexOf)([A-Z].*)?");
    private static final List<Class<?>> VALUES =
            Arrays.asList(Class.class, Object.class, Comparable.class, Locale.class, Charset.class);
    private static final Map<Class<?>, Boolean> MUTABLE = new HashMap<>();

    private Roles() {}

    private static Set<String> words(String text) {
        return new HashSet<>(Arrays.asList(text.split(" ")));
    }

    /** Whether a call could change an object of this class, as far as its fields tell. */
    static boolean isMutable(Class<?> type) {
        if (!MUTABLE.containsKey(type)) {
            // A field may lead back to this class.
            MUTABLE.put(type, false);
            MUTABLE.put(type, Loader.isProject(type) ? hasMutableField(type) : !isJdkValue(type));
        }
        return MUTABLE.get(type);
    }

    private static boolean isJdkValue(Class<?> type) {
        return JavaType.of(type).isLiteral()
                || type.isEnum()
                || type.getName().matches("java\\.(time|math)\\..*")
                || VALUES.contains(type);
    }

    private static boolean hasMutableField(Class<?> type) {
        if (type.isEnum()) {
            return false;
        }
        boolean found = Modifier.isAbstract(type.getModifiers());
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Member member : Members.declared(owner)) {
                if (member instanceof Field && !Members.isStatic(member)) {
                    boolean isFinal = Modifier.isFinal(member.getModifiers());
                    found |= !isFinal || isMutable(((Field) member).getType());
                }
            }
        }
        return found;
    }

    static boolean isGetter(Operation method) {
        Member member = method.member;
        if (method.inputs.length > 1 || method.result.raw == void.class) {
            return false;
        }
        if (!Loader.isProject(member.getDeclaringClass())) {
            return JDK_GETTERS.contains(member.getName());
        }
        if (member instanceof Field || GETTER.matcher(member.getName()).matches()) {
            return true;
        }
        for (Member field : Members.declared(member.getDeclaringClass())) {
            if (field instanceof Field
                    && field.getName().equals(member.getName())
                    && !field.getName().equals("next")) {
                return true;
            }
        }
        return false;
    }

    /** `setOwner`, `getOwner`, `withOwner` and `owner` all give `owner`. */
    static String property(Member member) {
        String name = member.getName();
        String rest = member instanceof Field ? name : ACCESSOR.matcher(name).replaceFirst("");
        return Character.toLowerCase(rest.charAt(0)) + rest.substring(1);
    }

    /** Whether a method may change its receiver, so that it is worth calling before another. */
    static boolean isStep(Operation method) {
        String name = method.member.getName();
        if (Loader.isProject(method.member.getDeclaringClass())) {
            return method.result.raw == void.class
                    || !QUERY.matcher(name).matches() && !isGetter(method);
        }
        Class<?> type = method.inputs[0].raw;
        boolean isMutable =
                type.getName().matches("java\\.util\\..*|javax\\.xml\\.stream\\..*")
                        || Appendable.class.isAssignableFrom(type)
                        || type == ByteBuffer.class
                        || Loader.isProject(type);
        return isMutable
                && JDK_STEPS.contains(name)
                && method.inputs.length <= (Map.class.isAssignableFrom(type) ? 3 : 2);
    }

    /** Whether a method inherited from the JDK is worth a test. */
    static boolean isCall(Member method) {
        return JDK_CALLS.contains(method.getName());
    }

    /** Whether all constructors of a class are harmless. */
    static boolean isPlain(Class<?> type) {
        String home = Target.packageOf(type);
        return Throwable.class.isAssignableFrom(type)
                || home.startsWith("java.") && PLAIN.contains(type.getSimpleName())
                || home.equals("java.awt.geom")
                || home.equals("javax.xml.namespace")
                || home.equals("java.util.concurrent.atomic")
                || home.startsWith("java.util")
                        && (Collection.class.isAssignableFrom(type)
                                || Map.class.isAssignableFrom(type));
    }
}
