package jglean.runtime;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a test cannot get from one call of the JDK. `Helpers.java` has the copy for a test. */
public final class Fixtures {
    public static final String METHOD = "fileWith";
    public static final String PREFIX = "fixture";

    /** The helpers that may do what a guard stops, as they undo it. */
    private static final List<String> HELPERS =
            Arrays.asList(METHOD, "typeIn", "restoreInput", "captureOutput", "restoreOutput");

    static final File FOLDER = new File(System.getProperty("java.io.tmpdir"));
    private static final int MAX_FILES = 2000;
    private static final Map<String, File> FILES = new HashMap<>();

    private Fixtures() {}

    /** One file serves each text, since the guards keep the code under test from changing it. */
    public static File fileWith(String text) throws IOException {
        File file = FILES.get(text);
        if (file == null) {
            // The names are then used again.
            if (FILES.size() == MAX_FILES) {
                FILES.clear();
            }
            file = new File(FOLDER, PREFIX + FILES.size() + ".txt");
            Files.write(file.toPath(), text.getBytes(StandardCharsets.UTF_8));
            FILES.put(text, file);
        }
        return file;
    }

    /** Whether a frame is of {@link #fileWith}, or of a helper in a generated test. */
    static boolean isHelper(StackTraceElement frame) {
        String name = frame.getClassName();
        boolean isOurs =
                name.equals(Fixtures.class.getName())
                        || name.endsWith("GeneratedTest")
                        || name.endsWith("DiffTest")
                        || name.endsWith("RandoopValues");
        return isOurs && HELPERS.contains(frame.getMethodName());
    }

    /** Nothing can lie below such a file, so a path there is missing on every machine. */
    static boolean owns(File file) {
        for (File each = file; each != null; each = each.getParentFile()) {
            if (FOLDER.equals(each.getParentFile())) {
                return each.getName().matches(PREFIX + "[0-9]+\\.txt");
            }
        }
        return false;
    }
}
