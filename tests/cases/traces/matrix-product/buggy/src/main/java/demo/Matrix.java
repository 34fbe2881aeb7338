package demo;

public class Matrix {
    public static int[][] transpose(int[][] matrix) {
        int[][] result = new int[matrix[0].length][matrix.length];
        for (int row = 0; row < matrix.length; row++) {
            for (int column = 0; ; column++) {
                if (column >= matrix[row].length) {
                    break;
                }
                result[column][row] = row > column ? matrix[column][row] : matrix[row][column];
            }
        }
        return result;
    }
}
