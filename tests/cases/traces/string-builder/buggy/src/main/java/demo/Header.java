package demo;

public class Header {
    public static void join(StringBuilder out, String[] names, char separator) {
        for (int i = 0; i < names.length; i++) {
            out.append(names[i]);
            if (i < names.length) {
                out.append(separator);
            }
        }
    }
}
