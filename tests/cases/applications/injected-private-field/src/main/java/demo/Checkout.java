package demo;

import jakarta.inject.Inject;

public class Checkout {
    public interface Stock {
        int left(String item);
    }

    @Inject private Stock stock;

    public String status(String item) {
        int left = stock.left(item);
        if (left <= 0) {
            return "sold out";
        }
        return left < 5 ? "few" : "plenty";
    }
}
