package shop;

public record Item(String name, String kind, int price) {
    public Item {
        if (price < 0) {
            throw new IllegalArgumentException("negative price of " + name);
        }
    }
}
