package demo;

public class Size {
    private static final int SMALL = 20;
    private static final int MEDIUM = 101;

    public static String of(int grams) {
        if (grams < SMALL) return "small";
        if (grams < MEDIUM) return "medium";
        return "large";
    }
}
