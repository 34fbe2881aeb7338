package awkward;

import zones.Zone;

public final class Alarm {
    private Alarm() {}

    public static String ring(Zone zone) { return zone.offset() == Zone.of(0).offset() ? "here" : "abroad"; }
}
