package demo;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

public class Cart {
    private static class Line {
        private String name;
        private int count;
        private int price;

        private Line(String name, int count, int price) {
            this.name = name;
            this.count = count;
            this.price = price;
        }

        private int amount() {
            return count * price;
        }
    }

    private final List<Line> lines = new ArrayList<>();
    private int discount = 0;
    private final String owner;
    private final int shipping;

    public Cart() {
        this.owner = "guest";
        this.shipping = 0;
    }

    public Cart(String owner, int shipping) {
        this.owner = owner;
        this.shipping = shipping;
    }

    public void add(String name, int count, int price) {
        lines.add(new Line(name, count, price));
    }

    public int total() {
        int total = -discount;
        Iterator<Line> each = lines.iterator();
        while (each.hasNext()) {
            Line line = each.next();
            if (line.count == 0) {
                continue;
            }
            total += line.amount();
        }
        return total + shipping * lines.size();
    }
}
