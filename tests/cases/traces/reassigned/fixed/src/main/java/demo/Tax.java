package demo;

public class Tax {
    public static int on(int net, int percent) {
        percent = Math.min(percent, 50);
        return net * percent / 100;
    }
}
