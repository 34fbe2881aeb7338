package shop;

import java.util.Date;
import java.util.TimeZone;

/** Only `twice` gives the same everywhere and always. */
public final class Moody {
    private static int calls;

    private Moody() {}

    public static long now() { return System.currentTimeMillis(); }

    public static String day(long millis) { return new Date(millis).toString(); }

    public static String zone() { return TimeZone.getDefault().getID(); }

    public static String money(double amount) { return String.format("%,.2f", amount); }

    public static int identity() { return new Object().hashCode(); }

    public static int next() { return ++calls; }

    public static double dice() { return Math.random(); }

    public static int twice(int number) { return number > 10 ? 2 * number : number; }
}
