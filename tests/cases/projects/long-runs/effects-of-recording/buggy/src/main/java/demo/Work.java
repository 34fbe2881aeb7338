package demo;

public class Work {
    public static int depth(int n) {
        return n == 0 ? 0 : 1 + depth(n - 2);
    }

    public static long spin(int turns) {
        long sum = 0;
        for (int i = 0; i < turns; i++) {
            sum += half(i);
        }
        return sum;
    }

    private static int half(int n) {
        return n / 2;
    }
}
