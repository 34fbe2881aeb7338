package jglean.compiler;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Paths;

import javax.tools.ToolProvider;

/**
 * Keeps javac warm between trials. For each line on its input it compiles what the file {@code
 * arguments} says, and then writes the file {@code result}: a digit for the status, and the
 * messages.
 */
public final class Compilations {
    private Compilations() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        while (requests.readLine() != null) {
            ByteArrayOutputStream messages = new ByteArrayOutputStream();
            int status =
                    ToolProvider.getSystemJavaCompiler()
                            .run(null, messages, messages, "@arguments");
            Files.write(Paths.get("partial"), (status + messages.toString()).getBytes("UTF-8"));
            Files.move(Paths.get("partial"), Paths.get("result"));
        }
    }
}
