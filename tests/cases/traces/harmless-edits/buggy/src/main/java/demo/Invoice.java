package demo;

import java.util.List;

public class Invoice {
    public static int total(List<Integer> amounts, int percent, int postage) {
        int net = net(amounts);
        int tax = tax(net, percent);
        int gross = tax + net;
        return postage + gross;
    }

    static int net(List<Integer> amounts) {
        int sum = 0;
        for (int i = 0; i < amounts.size(); i++) {
            sum = sum + amounts.get(i);
        }
        return sum;
    }

    static int tax(int net, int percent) {
        int scaled = percent * net;
        if (0 == scaled) {
            return 0;
        }
        return scaled / 100 + 1;
    }
}
