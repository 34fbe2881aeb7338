package demo;

public class Leap {
    public static int extraDays(int year) {
        if (year % 4 != 0) {
            return 0;
        }
        if (year % 100 == 0) {
            return 0;
        }
        return 1;
    }
}
