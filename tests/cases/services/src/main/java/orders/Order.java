package orders;

import lombok.Builder;
import lombok.Data;

@Data
@Builder
public class Order {
    private String id;
    private String customerEmail;
    private int quantity;
    private boolean paid;

    public boolean isBulk() {
        return quantity > 100;
    }
}
