package demo;

public class Basket {
    private int total;

    public int add(int cents) {
        total += cents;
        return total;
    }
}
