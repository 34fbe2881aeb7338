package demo;

public class Alarm {
    public interface Bell {
        void ring(int times);
    }

    private final Bell bell;

    public Alarm(Bell bell) {
        this.bell = bell;
    }

    public void measure(int degrees) {
        if (degrees > 60) {
            bell.ring(3);
        }
    }
}
