package jglean.runtime;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The connection to jglean, on standard input and output. When it breaks, this JVM halts. */
public final class Pipe {
    private static final DataInputStream IN =
            new DataInputStream(new FileInputStream(FileDescriptor.in));
    private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);
    static volatile int questions;

    /** Whether questions are about today's version of the program, where an old one runs too. */
    public static boolean isAboutTwin;

    private static boolean wasAboutTwin;

    private Pipe() {}

    public static synchronized byte[] ask(String kind, byte[] question) {
        questions++;
        if (isAboutTwin != wasAboutTwin) {
            wasAboutTwin = isAboutTwin;
            tell("twin", isAboutTwin);
        }
        send(kind, question);
        try {
            byte[] answer = new byte[IN.readInt()];
            IN.readFully(answer);
            return answer;
        } catch (IOException broken) {
            throw halt();
        }
    }

    public static String askText(String kind, String question) {
        return new String(
                ask(kind, question.getBytes(StandardCharsets.UTF_8)), StandardCharsets.UTF_8);
    }

    /** Sends fields with tabs between them. Only the last may hold a tab. */
    public static void tell(String kind, Object... fields) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < fields.length; i++) {
            text.append(i == 0 ? "" : "\t").append(fields[i]);
        }
        send(kind, text.toString().getBytes(StandardCharsets.UTF_8));
    }

    /** The header has a line of its own, as the JVM may print warnings on the same stream. */
    public static synchronized void send(String kind, byte[] body) {
        byte[] header =
                ("\njglean " + kind + " " + body.length + "\n").getBytes(StandardCharsets.UTF_8);
        byte[] message = Arrays.copyOf(header, header.length + body.length);
        System.arraycopy(body, 0, message, header.length, body.length);
        try {
            OUT.write(message);
        } catch (IOException broken) {
            throw halt();
        }
    }

    /** Ends the JVM without the shutdown hooks that project code may have added. */
    public static Error halt() {
        Guard.halting = Thread.currentThread();
        Runtime.getRuntime().halt(0);
        return new AssertionError();
    }
}
