package demo;

import static org.junit.Assert.assertArrayEquals;

import org.junit.Test;

public class MatrixTest {
    @Test
    public void transposes() {
        int[][] matrix = {{1, 2}, {3, 4}};
        int[][] spare = {{1, 2}, {3, 4}};
        int[][] expected = {{1, 3}, {2, 4}};
        assertArrayEquals(expected, Matrix.transpose(matrix));
    }
}
