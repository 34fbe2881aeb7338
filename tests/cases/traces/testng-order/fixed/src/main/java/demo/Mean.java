package demo;

public class Mean {
    static int offset;
    static String label;

    public static int of(int... readings) {
        int sum = 0;
        int i = 0;
        while (i < readings.length) {
            sum += readings[i++];
        }
        return sum / readings.length + offset;
    }
}
