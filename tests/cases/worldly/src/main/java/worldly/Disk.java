package worldly;

import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.prefs.Preferences;
import java.util.stream.Stream;

import javax.xml.parsers.DocumentBuilderFactory;

public final class Disk {
    private Disk() {}

    public static int unsafeList() {
        String[] names = new File("uploads").list();
        return names == null ? 0 : names.length;
    }

    public static boolean unsafeWalk() {
        try (Stream<Path> all = Files.walk(Paths.get("uploads"))) {
            return all.map(Path::toFile).allMatch(File::delete);
        } catch (IOException missing) {
            return false;
        }
    }

    public static long unsafeReference() {
        return Stream.of(new File("a.lock")).filter(File::exists).count();
    }

    public static int unsafeSwallow() {
        try (Reader key = new FileReader("key.pem")) {
            return key.read();
        } catch (Throwable missing) {
            return -1;
        }
    }

    public static boolean unsafeParse() {
        try {
            return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse("a.xml") != null;
        } catch (Exception missing) {
            return false;
        }
    }

    public static int unsafeDepth() {
        return Paths.get("").toAbsolutePath().getNameCount();
    }

    public static int unsafePreference() {
        return Preferences.userNodeForPackage(Disk.class).getInt("runs", 0);
    }

    public static int unsafeKey() throws IOException {
        return Disk.class.getResourceAsStream("/local.key").read();
    }

    public static int safeText() throws IOException {
        return Disk.class.getResourceAsStream("/shared.txt").read();
    }

    public static long safeSize(File file) {
        return file.exists() ? file.length() : -1;
    }

    public static boolean safeResource() {
        return Disk.class.getResource("Disk.class") != null;
    }

    public static String varyingPlace() {
        return Disk.class.getResource("Disk.class").toString();
    }
}
