package shop;

import java.util.List;

public final class Till implements AutoCloseable {
    private final List<String> log;
    private final String name;
    private int cash;

    public Till(List<String> log, String name) {
        this.log = log;
        this.name = name;
    }

    public void take(int amount) {
        if (amount > 100) {
            throw new IllegalStateException("too much");
        }
        cash += amount;
    }

    @Override
    public void close() {
        log.add(name + ":" + cash);
    }
}
