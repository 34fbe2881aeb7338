package demo;

public class Work {
    public static int depth(int n) {
        return n == 0 ? 0 : 1 + depth(n - 2);
    }
}
