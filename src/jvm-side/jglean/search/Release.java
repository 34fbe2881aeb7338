package jglean.search;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

import javax.lang.model.SourceVersion;

/**
 * The Java release for which tests are compiled. It may lack members that this JVM has, such as
 * `LocalDate.EPOCH`.
 */
final class Release {
    static final int OF_THIS_JDK = SourceVersion.latest().ordinal();

    /**
     * What `javac --release` reads: a class file for each class, in a folder named for the releases
     * that have it so.
     */
    private ZipFile signatures;

    private final Map<String, ZipEntry> entries = new HashMap<>();
    private final Map<Class<?>, String> contents = new HashMap<>();

    Release(Job job) throws IOException {
        File file = new File(System.getProperty("java.home"), "lib/ct.sym");
        if (number(job) >= OF_THIS_JDK || !file.exists()) {
            return;
        }
        signatures = new ZipFile(file);
        char digit = Character.toUpperCase(Character.forDigit(number(job), Character.MAX_RADIX));
        for (ZipEntry entry : Collections.list(signatures.entries())) {
            String[] parts = entry.getName().split("/", 3);
            if (parts.length == 3 && parts[0].indexOf(digit) >= 0) {
                // From JDK 12 on, the module's name comes before the package.
                entries.put(parts[1].contains(".") ? parts[2] : parts[1] + "/" + parts[2], entry);
            }
        }
    }

    /** The project's release, unless that is too old for this JDK's compiler. */
    static int number(Job job) {
        return Math.max(job.level(), OF_THIS_JDK >= 20 ? 8 : OF_THIS_JDK >= 12 ? 7 : 6);
    }

    /** It goes by the name alone, so it may take a later overload for an earlier one. */
    boolean has(Member member) {
        Class<?> owner = member.getDeclaringClass();
        if (signatures == null || !owner.getName().startsWith("java")) {
            return true;
        }
        String name = member instanceof Constructor ? "<init>" : member.getName();
        return Loader.isProject(owner)
                || contents.computeIfAbsent(owner, this::read)
                        .contains((char) name.length() + name);
    }

    private String read(Class<?> type) {
        ZipEntry entry = entries.get(type.getName().replace('.', '/') + ".sig");
        if (entry == null) {
            return "";
        }
        try (DataInputStream in = new DataInputStream(signatures.getInputStream(entry))) {
            byte[] bytes = new byte[(int) entry.getSize()];
            in.readFully(bytes);
            return new String(bytes, StandardCharsets.ISO_8859_1);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
