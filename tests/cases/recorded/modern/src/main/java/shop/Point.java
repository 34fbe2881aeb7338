package shop;

public record Point(int x, int y) {
    public Point shifted(int by) {
        return new Point(x + by, y);
    }
}
