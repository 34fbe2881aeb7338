package demo;

public class Seats {
    private int free;

    public Seats(int free) {
        this.free = free;
    }

    public void book(int count) {
        if (count > free + 1) {
            throw new IllegalStateException("full");
        }
        free -= count;
    }
}
