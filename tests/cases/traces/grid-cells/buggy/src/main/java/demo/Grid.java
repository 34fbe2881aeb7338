package demo;

public class Grid {
    public static int rowSum(int[][] grid, int row) {
        int sum = 0;
        for (int column = 0; column < grid[row].length - 1; column++) {
            sum += grid[row][column];
        }
        return sum;
    }
}
