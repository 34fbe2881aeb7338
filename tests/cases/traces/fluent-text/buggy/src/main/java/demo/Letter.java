package demo;

public class Letter {
    private final StringBuilder order = new StringBuilder();
    private String title;
    private String name;
    private String phone;

    public Letter title(String title) { this.title = title; return this; }
    public Letter name(String name) { this.name = name; return this; }
    public Letter phone(String phone) { this.phone = phone; return this; }

    public Letter item(String what, int count) {
        order.append(count).append(' ').append(what).append(count == 1 ? "" : "s");
        return this;
    }

    public String render(String city) {
        return new StringBuilder("Dear ")
                .append(title).append(' ')
                .append(name)
                .append(String.format(", your order of %s", order))
                .append(" has left our warehouse in ")
                .append(city)
                .append('!')
                .toString();
    }
}
