package worldly;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;

public final class Environment {
    private static final Logger LOG = Logger.getLogger("worldly");
    public static final String TOKEN = System.getenv("WORLDLY_TOKEN");
    private static final int[] TABLE = {3, 5};
    private static final List<String> HOSTS = new ArrayList<>();
    private static final int WORKERS = Runtime.getRuntime().availableProcessors();
    private static int limit = 10;

    static {
        if (System.getenv("WORLDLY_LIMIT") != null) {
            limit = 20;
            HOSTS.add("more");
        }
    }

    private Environment() {}

    private enum Key {
        API(System.getenv("WORLDLY_TOKEN"));

        final String text;

        Key(String text) {
            this.text = text;
        }
    }

    private enum Family {
        UNIX,
        WINDOWS;

        static final String CURRENT = System.getProperty("os.name");
    }

    public static String unsafeConstant() {
        return Key.valueOf("API").text;
    }

    public static int safeConstant() {
        return Family.WINDOWS.ordinal();
    }

    public static String unsafeToken() {
        return "Bearer " + TOKEN;
    }

    public static int unsafeLimit() {
        return limit;
    }

    public static int unsafeHosts() {
        return HOSTS.size();
    }

    public static boolean unsafeWorkers() {
        return WORKERS < 1000;
    }

    public static boolean unsafeReference() {
        return Optional.of("CI").map(System::getenv).isPresent();
    }

    public static boolean unsafeSwitch() {
        return Boolean.getBoolean("worldly.debug");
    }

    public static boolean unsafeSystem() {
        return System.getProperty("os.name").startsWith("Windows");
    }

    public static boolean unsafeMemory() {
        return Runtime.getRuntime().maxMemory() > 0;
    }

    public static boolean unsafeManagement() {
        return ManagementFactory.getOperatingSystemMXBean().getArch().isEmpty();
    }

    public static int safeInput() throws IOException {
        return System.in.read();
    }

    public static int safeLookUp(boolean first) {
        LOG.fine("looking up");
        return TABLE[first ? 0 : 1];
    }
}
