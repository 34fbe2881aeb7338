package demo;

public enum Loan {
    DISC, BOOK;

    public int days() {
        return this == BOOK ? 0 : 7;
    }
}
