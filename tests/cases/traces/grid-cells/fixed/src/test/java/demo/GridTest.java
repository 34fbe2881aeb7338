package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class GridTest {
    @Test
    public void sumsOneRow() {
        int[][] grid = {
            {1, 2, 3},
            {4, 5, 6},
        };
        grid[0][1] = 70;
        grid[1][2] = 8;
        int row = 1;
        assertEquals(17, Grid.rowSum(grid, row));
    }
}
