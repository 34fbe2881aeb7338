package jglean;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Swaps each project class, and a few of the test framework, for a copy with jglean's probes. */
public final class Agent implements ClassFileTransformer {
    private static final int CLASSES_PER_SIGN = 100;

    private final Link link;
    private final Launch launch;
    private final AtomicInteger loaded = new AtomicInteger();
    private final Confinement confinement;
    private final Set<String> hooked;
    private final Set<String> watched;
    private final Map<String, Boolean> tracedLocations = new ConcurrentHashMap<>();

    private Agent(Link link, Launch launch, Confinement confinement, Properties options) {
        this.link = link;
        this.launch = launch;
        this.confinement = confinement;
        this.hooked = new HashSet<>(Arrays.asList(options.getProperty("hooked").split(",")));
        this.watched = new HashSet<>(Arrays.asList(options.getProperty("watched").split(",")));
    }

    /** The options are in a private file, since anyone can read a command line. */
    public static void premain(String file, Instrumentation instrumentation)
            throws IOException, UnmodifiableClassException {
        Properties options = new Properties();
        try (InputStream in = new FileInputStream(file)) {
            options.load(in);
        }
        Link link =
                new Link(
                        Integer.parseInt(options.getProperty("port")),
                        options.getProperty("agentSecret"),
                        options.getProperty("serverSecret"));
        Log.isAbridged = Boolean.parseBoolean(options.getProperty("abridged"));
        Abridger.plannedGap = Integer.parseInt(options.getProperty("plannedGap"));
        Abridger.plannedTurn = Long.parseLong(options.getProperty("plannedTurn"));
        Log.open(link, Long.parseLong(options.getProperty("maxSteps")));
        for (int left = Integer.parseInt(options.getProperty("skippedHashes")); left > 0; left--) {
            System.identityHashCode(new Object());
        }
        Launch launch = new Launch();
        Reporter.open(link, Boolean.parseBoolean(options.getProperty("describe")) ? launch : null);
        Confinement confinement = new Confinement(link, options.getProperty("tools").split(","));
        if (Boolean.parseBoolean(options.getProperty("reach"))) {
            Reach.open(link, confinement);
        }
        Gates.install(instrumentation, options.getProperty("gated").split(","), confinement);
        instrumentation.addTransformer(new Agent(link, launch, confinement, options));
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || old != null) {
            return null;
        } else if (hooked.contains(name)) {
            return link.hook(bytes);
        }
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        if (location != null && loaded.incrementAndGet() % CLASSES_PER_SIGN == 0) {
            link.loading();
        }
        if (location != null && isTraced(location.toString())) {
            return instrument(loader, name, location.toString(), bytes);
        }
        String folder = loader == ClassLoader.getSystemClassLoader() ? null : folderOf(name);
        if (folder != null && isTraced(folder)) {
            return instrument(loader, name, folder, bytes);
        }
        boolean isWatched =
                name != null && (watched.contains(name) || Sightings.mayBeOfDriver(name));
        return isWatched && seesProbes(loader) ? link.framework(bytes) : null;
    }

    private byte[] instrument(ClassLoader loader, String name, String location, byte[] bytes) {
        launch.endSetUp();
        confinement.addProjectClass(String.valueOf(name).replace('/', '.'));
        if (!seesProbes(loader)) {
            link.isolated(location, bytes);
            return null;
        }
        return link.instrument(location, bytes);
    }

    /** A loader that rewrites classes, as PowerMock's does, may not say where it found them. */
    private static String folderOf(String name) {
        URL file = name == null ? null : ClassLoader.getSystemResource(name + ".class");
        if (file == null || !file.getProtocol().equals("file")) {
            return null;
        }
        String folder = file.toString();
        for (int parts = name.split("/").length; parts > 0; parts--) {
            folder = folder.substring(0, folder.lastIndexOf('/'));
        }
        return folder + "/";
    }

    /** A loader that delegates only {@code java.*}, as those of OSGi do, cannot link the probes. */
    private static boolean seesProbes(ClassLoader loader) {
        boolean wasPaused = Probes.pause(true);
        try {
            if (loader.getClass().getName().startsWith("org.powermock.")) {
                keepOutOfPowerMock(loader);
            }
            return Class.forName(Probes.class.getName(), false, loader) == Probes.class;
        } catch (ReflectiveOperationException | LinkageError | RuntimeException hidden) {
            return false;
        } finally {
            Probes.pause(wasPaused);
        }
    }

    /**
     * Makes PowerMock's loader ignore our package, or it would load a second copy of the probes.
     */
    private static void keepOutOfPowerMock(ClassLoader loader) throws ReflectiveOperationException {
        Object settings;
        try {
            settings = loader.getClass().getMethod("getConfiguration").invoke(loader);
        } catch (NoSuchMethodException beforeVersion2) {
            settings = loader;
        }
        Object packages = new String[] {"jglean.*"};
        settings.getClass()
                .getMethod("addIgnorePackage", String[].class)
                .invoke(settings, packages);
    }

    private boolean isTraced(String location) {
        Boolean traced = tracedLocations.get(location);
        if (traced == null) {
            traced = location.startsWith("file:") && link.traces(location);
            tracedLocations.put(location, traced);
        }
        return traced;
    }
}
