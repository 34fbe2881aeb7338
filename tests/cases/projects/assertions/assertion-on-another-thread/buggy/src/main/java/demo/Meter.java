package demo;

public class Meter {
    public static int twice(int reading) {
        return reading * 3;
    }
}
