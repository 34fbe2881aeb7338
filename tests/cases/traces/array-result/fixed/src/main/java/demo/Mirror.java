package demo;

public class Mirror {
    public static int[] reverse(int[] values) {
        int[] mirrored = new int[values.length];
        int i = 0;
        do {
            mirrored[values.length - 1 - i] = values[i];
            i++;
        } while (i < values.length);
        return mirrored;
    }
}
