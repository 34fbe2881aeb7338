package worldly;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteOrder;
import java.security.Security;
import java.util.Locale;
import java.util.MissingResourceException;
import java.util.ResourceBundle;
import java.util.function.IntSupplier;

import javax.tools.ToolProvider;

public final class Installation {
    private Installation() {}

    public static int unsafeLocales() {
        return Locale.getAvailableLocales().length;
    }

    public static int unsafeProviders() {
        return Security.getProviders().length;
    }

    public static boolean unsafeCompiler() {
        return ToolProvider.getSystemJavaCompiler() != null;
    }

    public static boolean unsafeEndian() {
        return ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN;
    }

    public static boolean unsafeProcessors() {
        IntSupplier count = Runtime.getRuntime()::availableProcessors;
        return count.getAsInt() < 1000;
    }

    public static boolean unsafeSystemLoader() {
        return ClassLoader.getSystemResource("shared.txt") != null;
    }

    public static boolean unsafeLocation() {
        return Installation.class.getProtectionDomain().getCodeSource().getLocation() != null;
    }

    public static boolean unsafeOverride() {
        return Installation.class.getResource("/override.properties") != null;
    }

    public static String unsafeBundle() {
        try {
            return ResourceBundle.getBundle("override").getString("name");
        } catch (MissingResourceException none) {
            return "none";
        }
    }

    public static boolean unsafePlugIn() throws IOException {
        URL[] folders = {URI.create("file:plug-ins/").toURL()};
        try (URLClassLoader loader = new URLClassLoader(folders, null)) {
            return loader.findResource("plug-in.txt") != null;
        }
    }

    public static String varyingLoader() {
        return Installation.class.getClassLoader().getClass().getSimpleName();
    }

    public static long varyingBuildTime() throws IOException {
        return Installation.class.getResource("/shared.txt").openConnection().getLastModified();
    }

    public static int varyingFields() {
        return Class.class.getDeclaredFields().length;
    }

    public static String varyingMethod() {
        return Object.class.getMethods()[0].getName();
    }

    public static boolean varyingAssertions() {
        return Installation.class.desiredAssertionStatus();
    }
}
