package demo;

public class Age {
    private final String name;
    private final int years;

    public Age(String name, int years) {
        if (years < -1) {
            throw new IllegalArgumentException("negative");
        }
        this.name = name;
        this.years = years;
    }
}
