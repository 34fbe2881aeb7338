package bank;

import java.util.ArrayList;
import java.util.List;

public class Account {
    public static int fee;
    private static final int[] STEPS = new int[2];

    static {
        STEPS[1] = 100;
    }

    private final List<String> notes = new ArrayList<>();
    private int balance;

    public void deposit(int amount) {
        balance += amount;
    }

    public void reward(boolean isLoyal, int bonus) {
        if (isLoyal) {
            deposit(bonus);
        }
    }

    public void note(String text, int weight) {
        if (weight > 0) {
            notes.add(text);
        }
    }

    public int notes() {
        return notes.size();
    }

    public int balance() {
        return balance;
    }

    public static int rounded(int amount) {
        return amount / STEPS[1] * STEPS[1] - fee;
    }

    public static int parse(String text, int fallback) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException notANumber) {
            return fallback;
        }
    }

    public static int share(int total, int people) {
        return total / people;
    }

    public static int depth(int so) {
        return depth(so + 1) + 1;
    }
}
