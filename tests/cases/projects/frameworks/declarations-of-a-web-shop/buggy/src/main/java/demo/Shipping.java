package demo;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.PropertySource;

@PropertySource("classpath:application.properties")
public class Shipping {
    @Value("${shipping.free-from}")
    private int freeFrom;

    public boolean isFree(int cents) {
        return cents >= freeFrom;
    }
}
