package worldly;

import java.io.File;
import java.nio.file.Paths;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

public final class Platform {
    private Platform() {}

    private record Point(int x, int y) {}

    public static int varyingHash() {
        return new Point(1, 2).hashCode();
    }

    public static String varyingFirst() {
        return Set.of("a", "b", "c", "d", "e").iterator().next();
    }

    public static String varyingDays() {
        return new HashSet<>(Arrays.asList(DayOfWeek.MONDAY, DayOfWeek.FRIDAY)).toString();
    }

    public static boolean varyingSunday() {
        return LocalDate.now().getDayOfWeek() == DayOfWeek.SUNDAY;
    }

    public static int varyingBytes() {
        return "\u00e9".getBytes().length;
    }

    public static int varyingLineEnd() {
        return System.lineSeparator().length();
    }

    public static int varyingSlash() {
        return Paths.get("a", "b").toString().indexOf('/');
    }

    public static String varyingThread() {
        return Thread.currentThread().getName();
    }

    public static String safeLines() {
        return String.format("a%nb");
    }

    public static String safePath() {
        return new File("a", "b").getPath();
    }

    public static String safeJoined() {
        return "a" + File.separator + "b";
    }

    public static boolean safeMember() {
        return Set.of("a", "b").contains("a");
    }
}
