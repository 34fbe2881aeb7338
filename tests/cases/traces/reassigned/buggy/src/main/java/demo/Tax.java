package demo;

public class Tax {
    public static int on(int net, int percent) {
        percent = percent + 1;
        return net * percent / 100;
    }
}
