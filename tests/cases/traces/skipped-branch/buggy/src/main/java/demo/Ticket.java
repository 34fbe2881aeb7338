package demo;

public class Ticket {
    public static int price(int base, boolean member, int seat) {
        int price = base;
        if (member) {
            price -= 10;
        }
        String label = "seat " + seat;
        return price + 5;
    }
}
