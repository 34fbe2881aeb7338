package demo;

public class Tag {
    public static String shout(String text) {
        return text.toUpperCase();
    }
}
