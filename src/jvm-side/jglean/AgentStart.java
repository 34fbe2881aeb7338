package jglean;

import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;

/** A JVM garbles an agent's argument unless it is ASCII, so jglean gives it in hexadecimal. */
public final class AgentStart {
    private AgentStart() {}

    public static void premain(String digits, Instrumentation instrumentation) throws Exception {
        byte[] path = new byte[digits.length() / 2];
        for (int at = 0; at < path.length; at++) {
            path[at] = (byte) Integer.parseInt(digits.substring(2 * at, 2 * at + 2), 16);
        }
        Agent.premain(new String(path, StandardCharsets.UTF_8), instrumentation);
    }
}
