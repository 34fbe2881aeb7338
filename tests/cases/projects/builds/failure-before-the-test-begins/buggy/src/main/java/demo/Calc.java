package demo;

public class Calc {
    public static class Table {
        public static final int[] CELLS = new int[add(-1, 2)];
    }

    public static int add(int a, int b) {
        return a * b;
    }
}
