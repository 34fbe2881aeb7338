package worldly;

import org.w3c.dom.Document;

import java.beans.PropertyChangeSupport;
import java.io.PrintWriter;
import java.net.Authenticator;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;

/** Static state that lies in the JDK's own objects and classes. */
public final class SharedJdk {
    private static final CRC32 CHECKSUM = new CRC32();
    private static final PropertyChangeSupport LISTENERS = new PropertyChangeSupport("source");
    private static final Pattern WORD = Pattern.compile("(?<first>\\w)\\w*");
    private static final URI HOME = URI.create("scheme://host/path");
    private static final DocumentBuilderFactory XML = DocumentBuilderFactory.newInstance();
    private static final MessageDigest DIGEST;
    private static final Document DOCUMENT;

    static {
        try {
            DIGEST = MessageDigest.getInstance("SHA-256");
            DOCUMENT = XML.newDocumentBuilder().newDocument();
        } catch (NoSuchAlgorithmException | ParserConfigurationException impossible) {
            throw new IllegalStateException(impossible);
        }
        DOCUMENT.appendChild(DOCUMENT.createElement("root"));
    }

    private SharedJdk() {}

    private static final class Login extends Authenticator {}

    public static boolean unsafeChecksum() {
        CHECKSUM.update(1);
        return true;
    }

    public static boolean unsafeDigest() {
        DIGEST.update((byte) 1);
        return true;
    }

    public static boolean unsafeListen() {
        LISTENERS.addPropertyChangeListener(event -> {});
        return true;
    }

    public static boolean unsafeAttribute() {
        DOCUMENT.getDocumentElement().setAttribute("name", "value");
        return true;
    }

    public static boolean unsafeFactory() {
        XML.setNamespaceAware(true);
        return true;
    }

    public static boolean unsafeSetter() {
        ImageIO.setUseCache(false);
        return true;
    }

    public static boolean unsafeDefaultLocale() {
        Locale.setDefault(Locale.KOREA);
        return true;
    }

    public static boolean unsafeInherited() {
        Login.setDefault(new Login());
        return true;
    }

    public static boolean unsafeQuiet() {
        Logger.getLogger("worldly").setUseParentHandlers(false);
        return true;
    }

    public static boolean unsafeClose() {
        try (PrintWriter out = new PrintWriter(System.out)) {
            out.println();
        }
        return true;
    }

    public static boolean safePrint() {
        System.out.println();
        return true;
    }

    public static boolean safeConstructorReference() {
        Supplier<HashMap<String, String>> maps = HashMap::new;
        return maps.get().isEmpty();
    }

    public static int safeDigest() {
        return DIGEST.digest(new byte[] {1})[0];
    }

    public static boolean safeValues() {
        return WORD.matcher(HOME.getAuthority()).matches() && HOME.hashCode() != 0;
    }
}
