package jglean.runtime;

import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The probes that make this JVM differ from others in what is too common to stop: the clock, the
 * separators in paths, and what Java leaves unspecified. A test that depends on one fails its
 * check.
 */
public final class Machine {
    /** Each look at the clock moves it, so that a measured duration differs between settings. */
    private static final int CLOCK_PARTS = 1_000_003;

    /** In milliseconds: over a year, and no whole number of any other unit. */
    private static final long OLDER_BY = 40_000_003_001L;

    private static final long GOLDEN_RATIO = 0x9E3779B9L;

    /** Reverses the order of hash codes in any table of up to this size. */
    private static final int LOW_BITS = 0xFFFF;

    private static final boolean IS_UNIX = File.separatorChar == '/';

    /** The JDK's classes that turn a path into text for their caller. */
    private static final String[] PRINTERS = {
        "java.io.Print",
        "java.lang.AbstractString",
        "java.lang.String",
        "java.lang.invoke.",
        "java.lang.reflect.",
        "java.text.",
        "java.util.Abstract",
        "java.util.Arrays",
        "java.util.Format",
        "java.util.Objects",
        "java.util.Optional",
        "jdk.internal.reflect.",
        "sun.reflect.",
    };

    /** What the clock shows when a call starts, in milliseconds. 0 leaves the real clock. */
    public static long epoch;

    /** Decides the order of {@code Set.of} and {@code Map.of}, in place of the JVM's start time. */
    public static int salt;

    public static int clockReadings;
    public static boolean usedSalt;

    /** Whether the project's own code has asked for the default zone or locale. */
    public static boolean askedPlace;

    private static boolean isForeign;

    private Machine() {}

    /**
     * On the second machine, paths look as on the other kind of system, and hash codes are others.
     */
    public static void become(int machine) {
        isForeign = machine == 1;
        System.setProperty("file.separator", separator(File.separator));
        System.setProperty("path.separator", separator(File.pathSeparator));
        Thread.currentThread().setName("machine " + machine);
    }

    public static boolean isForeign() {
        return isForeign;
    }

    /** Whether the checks give a property all its usual values. */
    static boolean varies(String property) {
        return property.equals("line.separator")
                || property.equals("file.separator")
                || property.equals("path.separator")
                || property.equals("file.encoding")
                || property.equals("user.timezone");
    }

    static void begin() {
        clockReadings = 0;
        usedSalt = false;
        askedPlace = false;
    }

    public static void askPlace() {
        askedPlace = true;
    }

    public static Class<?> ownerOfHandle(Class<?> owner, Object name) {
        boolean isClock = name.equals("currentTimeMillis") || name.equals("nanoTime");
        return owner == System.class && isClock ? Machine.class : owner;
    }

    public static long currentTimeMillis() {
        return millis(System.currentTimeMillis());
    }

    public static long nanoTime() {
        return nanos(System.nanoTime());
    }

    public static long millis(long real) {
        if (epoch == 0 || !Guard.isWatching()) {
            return real;
        }
        return epoch + epoch % CLOCK_PARTS * clockReadings++;
    }

    public static long nanos(long real) {
        return epoch == 0 || !Guard.isWatching() ? real : millis(0) * 1_000_000;
    }

    public static Instant instant(Instant real) {
        return epoch == 0 ? real : Instant.ofEpochMilli(millis(real.toEpochMilli()));
    }

    /** Each checkout gives the same resource another time. 0 stands for a missing file. */
    public static long fileTime(long real) {
        return isForeign && real != 0 && Guard.isWatching() ? real - OLDER_BY : real;
    }

    public static FileTime fileTime(FileTime real) {
        return isForeign ? FileTime.fromMillis(fileTime(real.toMillis())) : real;
    }

    public static boolean reverse(boolean real) {
        usedSalt = true;
        return salt % 2 == 1;
    }

    /** From Java 15 on. */
    public static long salt(long real) {
        usedSalt = true;
        return salt * GOLDEN_RATIO & 0xFFFFFFFFL;
    }

    /** Before Java 15, where the sign gives the direction. */
    public static int salt(int real) {
        int size = (int) (salt(0L) >> 1);
        return reverse(false) ? -size : size;
    }

    public static int recordHash(int real) {
        return isForeign ? real ^ LOW_BITS : real;
    }

    /** The JVM has filled tables with some of its own constants before this probe was there. */
    public static int enumHash(int real, Object constant) {
        Class<?> type = constant.getClass();
        if (type.getClassLoader() == null && !type.getName().startsWith("java.time.")) {
            return real;
        }
        return recordHash(((Enum<?>) constant).ordinal());
    }

    public static Field[] members(Field[] real) {
        return isForeign ? withoutJdkInternals(real).toArray(new Field[0]) : real;
    }

    public static Constructor<?>[] members(Constructor<?>[] real) {
        return isForeign ? withoutJdkInternals(real).toArray(new Constructor<?>[0]) : real;
    }

    /** The JVM lists fields as they were declared, but methods in an order of its own. */
    public static Method[] members(Method[] real) {
        if (!isForeign) {
            return real;
        }
        List<Method> methods = withoutJdkInternals(real);
        Collections.reverse(methods);
        return methods.toArray(new Method[0]);
    }

    /** What a class of the JDK does not make public changes from release to release. */
    private static <T extends Member> List<T> withoutJdkInternals(T[] members) {
        List<T> kept = new ArrayList<>(Arrays.asList(members));
        kept.removeIf(
                it ->
                        !Modifier.isPublic(it.getModifiers())
                                && Shape.isOfJdk(it.getDeclaringClass()));
        return kept;
    }

    public static char separator(char real) {
        if (!isForeign) {
            return real;
        }
        return real == File.separatorChar ? IS_UNIX ? '\\' : '/' : IS_UNIX ? ';' : ':';
    }

    public static String separator(String real) {
        return String.valueOf(separator(real.charAt(0)));
    }

    /** The text of a path, on its way out of the JDK. */
    public static String shown(String path) {
        if (!isForeign || path == null || !Guard.isWatching() || Outside.isNamedIn(path)) {
            return path;
        }
        if (path.indexOf(File.separatorChar) < 0 || Asker.ofMethod(PRINTERS) == Asker.JDK) {
            return path;
        }
        return path.replace(File.separatorChar, separator(File.separatorChar));
    }

    /** The text of a path, on its way into the JDK. */
    public static String given(String path) {
        if (!isForeign || path == null || !Guard.isWatching()) {
            return path;
        }
        return path.replace(separator(File.separatorChar), File.separatorChar);
    }

    /** As {@link #given}, where Windows also refuses some characters. */
    public static String parsed(String path) {
        if (isForeign && path != null && Guard.isWatching() && !Outside.isNamedIn(path)) {
            for (char unit : path.toCharArray()) {
                if (unit < ' ' || "<>:\"|?*".indexOf(unit) >= 0) {
                    throw new InvalidPathException(path, "not a path on every system");
                }
            }
        }
        return given(path);
    }
}
