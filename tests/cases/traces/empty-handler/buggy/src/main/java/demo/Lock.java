package demo;

public class Lock {
    private final char code;
    private boolean open;

    public Lock(char code) {
        this.code = code;
    }

    public void open(char given) {
        if (Character.toLowerCase(given) != code) {
            throw new IllegalArgumentException("wrong code");
        }
        open = given == code;
    }

    public boolean isOpen() {
        return open;
    }

    public boolean isShut() {
        return !open;
    }

    public char code() {
        return code;
    }
}
