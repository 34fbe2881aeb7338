package zones;

/** If a test uses `Utc` before this class, `UTC` stays null. */
public abstract class Zone {
    private static final Zone UTC = Utc.INSTANCE;

    public static Zone of(int hours) {
        return hours == 0 ? UTC : new Zone() {
            @Override
            public int offset() { return hours; }
        };
    }

    public abstract int offset();
}
