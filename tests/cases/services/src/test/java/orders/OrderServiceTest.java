package orders;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class OrderServiceTest {
    @Test
    void anEmptyOrderIsRefused() {
        OrderService service = new OrderService(null, null);
        assertThatThrownBy(() -> service.place("user@example.com", 0))
                .hasMessage("nothing to order");
    }
}
