package awkward;

/** If a test uses `Utc` before `Zone`, then `Zone.UTC` is null and `Clock` never loads. */
public final class Alarm {
    private Alarm() {}

    public abstract static class Clock {
        static final int HOME = Zone.UTC.offset();
    }

    public static String ring(Zone zone) { return zone.offset() == Clock.HOME ? "here" : "abroad"; }
}

abstract class Zone {
    static final Zone UTC = Utc.INSTANCE;

    static Zone of(int hours) { return hours == 0 ? UTC : new Offset(hours); }

    abstract int offset();
}

final class Utc extends Zone {
    static final Zone INSTANCE = new Utc();

    @Override
    int offset() { return 0; }
}

final class Offset extends Zone {
    private final int hours;

    Offset(int hours) { this.hours = hours; }

    @Override
    int offset() { return hours; }
}
