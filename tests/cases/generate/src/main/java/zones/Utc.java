package zones;

public final class Utc extends Zone {
    public static final Zone INSTANCE = new Utc();

    @Override
    public int offset() { return 0; }
}
