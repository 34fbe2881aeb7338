package awkward;

/** Needs a loop to be filled, and has an inner class. */
public final class Crate {
    private int bottles;

    public void add() { bottles++; }

    public boolean isFull() { return bottles >= 240; }

    public final class Label {
        private final String text;

        public Label(String text) { this.text = text; }

        public String print() { return bottles == 0 ? "empty" : text; }
    }
}
