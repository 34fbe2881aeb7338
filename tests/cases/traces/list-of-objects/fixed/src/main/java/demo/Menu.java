package demo;

import java.util.ArrayList;
import java.util.List;

public class Menu {
    public static class Dish {
        private final String name;
        private final int price;

        public Dish(String name, int price) {
            this.name = name;
            this.price = price;
        }

        int price() {
            return price;
        }
    }

    private final List<Dish> dishes = new ArrayList<>();

    public void add(Dish dish) {
        dishes.add(dish);
    }

    public List<String> within(int budget) {
        List<String> names = new ArrayList<>();
        for (Dish dish : dishes) {
            if (dish.price() <= budget) {
                names.add(dish.name);
            }
        }
        return names;
    }
}
