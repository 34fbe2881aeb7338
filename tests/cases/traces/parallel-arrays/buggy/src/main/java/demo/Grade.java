package demo;

public class Grade {
    public static String of(int score) {
        if (score >= 90) {
            return "A";
        } else if (score > 80) {
            return "B";
        }
        return "C";
    }
}
