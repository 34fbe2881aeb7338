package demo;

import java.math.BigDecimal;

public class Price {
    public static BigDecimal gross(BigDecimal net, BigDecimal rate) {
        BigDecimal tax = net.multiply(rate).setScale(2);
        return net.add(tax);
    }
}
