package jglean.runtime;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.time.Instant;

/**
 * The probes that make this JVM differ from others in what is too common to stop: the clock, the
 * separators in paths, and what Java leaves unspecified. A test that depends on one fails its
 * check.
 */
public final class Machine {
    /** Each look at the clock moves it, so that a measured duration differs between settings. */
    private static final int CLOCK_PARTS = 1_000_003;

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

    /** Whether the checks give a property all its usual values. */
    static boolean varies(String property) {
        return property.equals("line.separator")
                || property.equals("file.separator")
                || property.equals("path.separator")
                || property.equals("file.encoding");
    }

    static void begin() {
        clockReadings = 0;
        usedSalt = false;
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
