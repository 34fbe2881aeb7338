package demo;

import java.util.List;

public class Invoice {
    public static int total(List<Integer> amounts, int percent, int postage) {
        int sum = net(amounts);
        int tax = tax(sum, percent);
        return sum + tax + postage;
    }

    static int net(List<Integer> amounts) {
        int sum = 0;
        for (int amount : amounts) {
            sum += amount;
        }
        return sum;
    }

    static int tax(int net, int percent) {
        int scaled = net * percent;
        if (scaled == 0) {
            return 0;
        }
        return scaled / 100;
    }
}
