package demo;

public class Ring {
    private final char[] slots;
    private int written;

    public Ring(int capacity) {
        slots = new char[capacity];
    }

    public void put(char letter) {
        slots[written++ % slots.length] = letter;
    }

    public char oldest() {
        return slots[(written - 1) % slots.length];
    }
}
