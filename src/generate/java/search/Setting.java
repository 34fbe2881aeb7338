package jglean.search;

import jglean.runtime.Guard;

import java.util.Locale;
import java.util.TimeZone;

/** A time, zone and locale. What differs between two of them is not asserted. */
enum Setting {
    USUAL(1_623_760_496_789L, "UTC", "en-US"),
    LATER(2_214_172_801_234L, "Pacific/Kiritimati", "tr-TR"),
    EARLIER(1_330_473_599_001L, "America/St_Johns", "de-DE"),
    REAL(0, "Asia/Kathmandu", "ja-JP"),
    SOUTHERN(1_893_455_999_998L, "America/Lima", "en");

    private final long epoch;
    private final String zone;
    private final Locale locale;

    Setting(long epoch, String zone, String language) {
        this.epoch = epoch;
        this.zone = zone;
        this.locale = Locale.forLanguageTag(language);
    }

    void apply() {
        Guard.epoch = epoch;
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        Locale.setDefault(locale);
    }
}
