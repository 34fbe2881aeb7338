package demo;

public class Pool {
    private static int free = 2;

    public static boolean take() {
        if (free == 0) return false;
        free--;
        return true;
    }
}
