package demo;

public final class Chain {
    public static class Link<T> {}

    private static final class Loop extends Link<Loop> {}

    private Chain() {}

    public static Loop of(boolean isClosed) {
        return isClosed ? new Loop() : null;
    }
}
