package demo;

public class Route {
    public enum Mode {
        ROAD(80), RAIL(200);

        final int speed;

        Mode(int speed) {
            this.speed = speed;
        }
    }

    public enum Pace { SLOW, FAST }

    public static Pace pace(Mode mode, int kilometres) {
        int minutes = kilometres * 60 / mode.speed;
        switch (mode) {
            case ROAD:
                minutes += 5;
                break;
            case RAIL:
                minutes += 200;
                break;
            default:
                throw new AssertionError(mode);
        }
        return minutes < 120 ? Pace.FAST : Pace.SLOW;
    }
}
