package demo;

import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;

public class Shop {
    private static final ThreadLocal<String> USER = new ThreadLocal<>();
    private static Shop instance;
    private static String banner;

    private final List<Integer> discounts = new ArrayList<>();

    public static Shop get() {
        if (instance == null) {
            instance = new Shop();
        }
        return instance;
    }

    public void addDiscount(int cents) {
        discounts.add(cents);
    }

    public int price(int cents) {
        for (int discount : discounts) {
            cents -= discount;
        }
        return cents;
    }

    public static void logIn(String user) {
        USER.set(user);
    }

    public static String greeting() {
        String user = USER.get();
        return user == null ? "Hello" : "Hello, " + user;
    }

    public static String currency() {
        return System.getProperty("shop.currency", "EUR");
    }

    public static String opening() {
        return new SimpleDateFormat("HH:mm").format(new Date(0));
    }

    public static void open(String name) {
        banner = "Welcome to " + name;
    }

    public static String banner() {
        return banner;
    }
}
