package demo;

import java.util.stream.IntStream;

public class Work {
    public static int square(int n) {
        return n * n;
    }

    public static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    public static long evens(int count) {
        return IntStream.range(0, count).filter(n -> n % 2 == 0).count();
    }

    public static int fill(int size) {
        int[] cells = new int[size];
        for (int i = 0; i <= size; i++) {
            cells[i] = i;
        }
        return cells[0];
    }

    public static int fillOrGiveUp(int size) {
        int[] cells = new int[size];
        int i = 0;
        try {
            while (true) {
                cells[i++] = 1;
            }
        } catch (ArrayIndexOutOfBoundsException full) {
            return i;
        }
    }

    public static double grid(int side) {
        double sum = 0;
        rows:
        for (int row = 0; row < side; row++) {
            int column = 0;
            do {
                sum += 0.5;
                if (row == side - 2) {
                    break rows;
                }
            } while (++column < side);
        }
        return sum;
    }
}
