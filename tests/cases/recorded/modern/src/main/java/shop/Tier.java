package shop;

public enum Tier {
    BASIC,
    SILVER,
    GOLD;

    public int discount(int small, int large) {
        return switch (this) {
            case BASIC -> 0;
            case SILVER -> small;
            case GOLD -> {
                int doubled = large * 2;
                yield doubled;
            }
        };
    }
}
