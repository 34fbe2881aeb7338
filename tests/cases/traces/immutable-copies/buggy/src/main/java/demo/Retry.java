package demo;

import java.util.Objects;

public class Retry {
    private final String name;
    private final int attempts;
    private final long delay;

    public Retry(String name, int attempts, long delay) {
        this.name = Objects.requireNonNull(name);
        this.attempts = attempts;
        this.delay = delay;
    }

    public Retry withName(String name) {
        return new Retry(name, attempts, delay);
    }

    public Retry withAttempts(int attempts) {
        return new Retry(name, attempts, delay);
    }

    public Retry withDelay(long delay) {
        return new Retry(name, attempts, delay);
    }

    public long longestWait() {
        return (attempts + 1) * delay;
    }
}
