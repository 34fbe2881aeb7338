package orders;

import lombok.RequiredArgsConstructor;

import java.io.IOException;
import java.util.UUID;

@RequiredArgsConstructor
public class OrderService {
    private final OrderRepository orders;
    private final Mailer mailer;

    public Order place(String customerEmail, int quantity) {
        if (quantity <= 0) {
            throw new IllegalArgumentException("nothing to order");
        }
        String id = UUID.randomUUID().toString();
        return orders.save(
                Order.builder().id(id).customerEmail(customerEmail).quantity(quantity).build());
    }

    public boolean pay(String orderId) {
        Order order =
                orders.findById(orderId)
                        .orElseThrow(() -> new IllegalStateException("no order " + orderId));
        if (order.isPaid()) {
            return false;
        }
        order.setPaid(true);
        orders.save(order);
        try {
            mailer.send(order.getCustomerEmail(), "Thank you");
            return true;
        } catch (IOException unsent) {
            return false;
        }
    }
}
