package demo;

import static org.junit.Assert.assertEquals;

import java.util.HashMap;
import java.util.Map;
import org.junit.Test;

public class StockTest {
    @Test
    public void reservesBolts() {
        Map<String, Integer> shelf = new HashMap<>();
        shelf.put("bolt", 40);
        shelf.put("nut", 15);
        shelf.put("bolt", 12);
        Stock stock = new Stock(shelf);
        String wanted = "bolt";
        stock.reserve(wanted, 4);
        assertEquals(8, stock.left(wanted));
    }
}
