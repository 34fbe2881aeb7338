package worldly;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.ZoneId;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

public final class Moment {
    private Moment() {}

    public static boolean varyingHoliday() {
        return MonthDay.now().equals(MonthDay.of(12, 25));
    }

    public static boolean varyingMinute() {
        LocalTime now = LocalTime.now();
        return now.getHour() == 3 && now.getMinute() == 17;
    }

    public static long varyingYears() {
        LongSupplier clock = System::currentTimeMillis;
        return TimeUnit.MILLISECONDS.toDays(clock.getAsLong()) / 365;
    }

    public static boolean varyingLanguage() {
        return Locale.getDefault().getLanguage().equals("ko");
    }

    public static boolean varyingZone() {
        return ZoneId.systemDefault().getId().equals("Europe/Lisbon");
    }

    public static boolean safePast() {
        return LocalDate.of(1999, 1, 1).isBefore(LocalDate.now());
    }

    public static int safeRoundTrip() {
        return LocalDate.of(1999, 6, 1).atStartOfDay(ZoneId.systemDefault()).getYear();
    }
}
