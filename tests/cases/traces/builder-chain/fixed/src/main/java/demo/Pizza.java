package demo;

import java.util.ArrayList;
import java.util.List;

public class Pizza {
    private final String label;
    private final int slices;
    private final List<Integer> toppings;

    private Pizza(Builder builder) {
        this.label = builder.label;
        this.slices = builder.slices;
        this.toppings = new ArrayList<>(builder.toppings);
    }

    public static Builder builder() {
        return new Builder();
    }

    public int price() {
        int cents = slices * 100;
        for (int topping : toppings) {
            cents += topping;
        }
        return cents;
    }

    public static class Builder {
        private String label = "";
        private int slices;
        private final List<Integer> toppings = new ArrayList<>();

        public Builder label(String label) {
            this.label = label;
            return this;
        }

        public Builder slices(int slices) {
            this.slices = slices;
            return this;
        }

        public Builder topping(int cents) {
            toppings.add(cents);
            return this;
        }

        public Pizza build() {
            return new Pizza(this);
        }
    }
}
