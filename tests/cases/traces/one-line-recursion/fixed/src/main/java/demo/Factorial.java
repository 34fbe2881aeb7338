package demo;

public class Factorial {
    public static long of(int n) {
        return n < 0 || n == 0 ? base() : n * of(n - 1);
    }

    static long base() {
        return 1;
    }
}
