package jglean.search;

import jglean.runtime.Machine;

import java.time.Duration;
import java.util.Locale;
import java.util.TimeZone;

/** A time, zone, locale and order of sets. What differs between two of them is not asserted. */
final class Setting {
    static final Setting USUAL = new Setting(0);
    static final Setting LATER = new Setting(1);

    /** How many settings each machine tries on every test. */
    static final int PER_MACHINE = 3;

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

    private final int number;

    Setting(int number) {
        this.number = number;
    }

    void apply() {
        Machine.epoch = number < EPOCHS.length ? EPOCHS[number] : EPOCHS[0] + number * STRIDE;
        Machine.salt = number;
        TimeZone.setDefault(TimeZone.getTimeZone(ZONES[number % ZONES.length]));
        Locale.setDefault(Locale.forLanguageTag(LOCALES[number % LOCALES.length]));
    }
}
