/** A JVM that jglean has not started, and so must not end. It lives until its input is closed. */
public final class Bystander {
    public static void main(String[] arguments) throws java.io.IOException {
        System.out.println("ready");
        System.in.read();
    }
}
