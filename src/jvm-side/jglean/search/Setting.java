package jglean.search;

import jglean.runtime.Machine;

import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;

/** A time, zone, locale and order of sets. What differs between two of them is not asserted. */
final class Setting {
    /** How many settings each machine tries on every test. */
    static final int PER_MACHINE = 3;

    /** As in machines.rs. */
    private static final int MACHINES = 3;

    /** How many more a test gets that reads the clock or goes through an unordered set. */
    private static final int SWEEP = 32;

    /** How many {@link #rare} settings there are: the days of four years. */
    private static final int RARE = 1461;

    /** 0 stands for the real clock. */
    private static final long[] EPOCHS = {
        1_623_760_496_789L, 2_214_172_801_234L, 1_330_473_599_001L, 0, 1_893_455_999_998L,
    };

    private static final String[] ZONES = {
        "UTC", "Pacific/Kiritimati", "America/St_Johns", "Asia/Kathmandu", "America/Lima",
    };
    private static final String[] LOCALES = {"en-US", "tr-TR", "de-DE", "ja-JP", "en"};

    /** A few dozen of these meet every month, day of the week and hour. */
    private static final long STRIDE = Duration.parse("P101DT5H7M11.013S").toMillis();

    static final Setting USUAL = numbered(0);
    static final Setting LATER = numbered(1);

    private final long epoch;
    private final int salt;
    private final ZoneId zone;
    private final Locale locale;

    private Setting(long epoch, int salt, ZoneId zone, Locale locale) {
        this.epoch = epoch;
        this.salt = salt;
        this.zone = zone;
        this.locale = locale;
    }

    static Setting numbered(int number) {
        return new Setting(
                number < EPOCHS.length ? EPOCHS[number] : EPOCHS[0] + number * STRIDE,
                number,
                ZoneId.of(ZONES[number % ZONES.length]),
                Locale.forLanguageTag(LOCALES[number % LOCALES.length]));
    }

    /** One machine's share of the settings that could tell on what the last call looked at. */
    static List<Setting> moreForLastCall(int machine) {
        List<Setting> more = new ArrayList<>();
        boolean askedTimeOrPlace = Machine.clockReadings > 0 || Machine.askedPlace;
        if (askedTimeOrPlace || Machine.usedSalt) {
            for (int i = 0; i < SWEEP; i++) {
                more.add(numbered((machine + 1) * SWEEP + i));
            }
        }
        if (askedTimeOrPlace) {
            for (int number = machine; number < RARE; number += MACHINES) {
                more.add(rare(number, Machine.askedPlace));
            }
        }
        return more;
    }

    /**
     * Together these meet every date, February 29 too, and every minute of the day. If they travel,
     * they also meet every zone and locale that the JDK has.
     */
    private static Setting rare(int number, boolean travels) {
        ZoneId zone = travels ? ZoneId.of(World.ZONES[number % World.ZONES.length]) : USUAL.zone;
        Locale locale = travels ? World.LOCALES[number % World.LOCALES.length] : USUAL.locale;
        // Eleven shares no factor with the count, so the dates spread over 44 years and miss none.
        LocalDate date = LocalDate.of(2012, 1, 1).plusDays(11L * number);
        LocalTime time = LocalTime.MIDNIGHT.plusMinutes(number).plusSeconds(number % 60);
        long epoch = date.atTime(time).atZone(zone).toInstant().toEpochMilli();
        return new Setting(epoch, number, zone, locale);
    }

    void apply() {
        Machine.epoch = epoch;
        Machine.salt = salt;
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        // Joda-Time asks for the property first.
        System.setProperty("user.timezone", zone.getId());
        Locale.setDefault(locale);
    }

    /** Listing these takes a while, and few tests need it. */
    private static final class World {
        static final String[] ZONES =
                ZoneId.getAvailableZoneIds().stream().sorted().toArray(String[]::new);
        static final Locale[] LOCALES =
                Arrays.stream(Locale.getAvailableLocales())
                        .filter(it -> !it.equals(Locale.ROOT))
                        .sorted(Comparator.comparing(Locale::toLanguageTag))
                        .toArray(Locale[]::new);
    }
}
