package demo;

public class Till {
    interface Rule<T> {
        T apply(T price);
    }

    static class Percent implements Rule<Double> {
        private final int percent;

        Percent(int percent) {
            this.percent = percent;
        }

        @Override
        public Double apply(Double price) {
            return price - price * percent / 100;
        }
    }

    private final Rule<Double> rule;

    Till(Rule<Double> rule) {
        this.rule = rule;
    }

    double charge(double price) {
        double charged = rule.apply(price);
        return charged - 10;
    }
}
