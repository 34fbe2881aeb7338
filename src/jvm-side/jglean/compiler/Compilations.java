package jglean.compiler;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Keeps javac warm. A request is its options, an empty string and its sources, with NULs between
 * them. The other end is {@code javac.rs}.
 */
public final class Compilations {
    private static final PrintStream LINK = System.out;

    private Compilations() {}

    public static void main(String[] arguments) throws IOException {
        // Annotation processors may print.
        System.setOut(System.err);
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        DataInputStream requests = new DataInputStream(System.in);
        while (true) {
            byte[] request;
            try {
                request = new byte[requests.readInt()];
            } catch (EOFException jgleanHasGone) {
                return;
            }
            requests.readFully(request);
            String[] words = new String(request, StandardCharsets.UTF_8).split("\0");
            boolean succeeded = false;
            try {
                succeeded = compile(javac, Arrays.asList(words));
            } catch (RuntimeException | LinkageError refusal) {
                tell("error", "\0" + 0 + "\0" + refusal);
            }
            tell(succeeded ? "succeeded" : "failed", "");
        }
    }

    private static boolean compile(JavaCompiler javac, List<String> words) throws IOException {
        int end = words.indexOf("");
        List<File> sources = new ArrayList<>();
        words.subList(end + 1, words.size()).forEach(name -> sources.add(new File(name)));
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        StringWriter log = new StringWriter();
        boolean succeeded;
        try (StandardJavaFileManager files = javac.getStandardFileManager(found, null, null)) {
            Iterable<? extends JavaFileObject> units = files.getJavaFileObjectsFromFiles(sources);
            succeeded = javac.getTask(log, files, found, words.subList(0, end), null, units).call();
        }
        boolean hasTold = false;
        for (Diagnostic<? extends JavaFileObject> it : found.getDiagnostics()) {
            if (it.getKind() == Diagnostic.Kind.ERROR) {
                String file = it.getSource() == null ? "" : it.getSource().getName();
                long line = Math.max(it.getLineNumber(), 0);
                tell("error", file + "\0" + line + "\0" + it.getMessage(Locale.ROOT));
                hasTold = true;
            }
        }
        if (!succeeded && !hasTold) {
            tell("error", "\0" + 0 + "\0" + "javac failed: " + log);
        }
        return succeeded;
    }

    private static void tell(String kind, String text) throws IOException {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        message.write(("\njglean " + kind + " " + body.length + "\n").getBytes("UTF-8"));
        message.write(body);
        message.writeTo(LINK);
        LINK.flush();
    }
}
