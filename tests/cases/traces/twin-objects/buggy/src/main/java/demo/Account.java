package demo;

public class Account {
    private int balance;

    public Account(int balance) {
        this.balance = balance;
    }

    public void deposit(int amount) {
        balance += amount * 2;
    }

    public int balance() {
        return balance;
    }
}
