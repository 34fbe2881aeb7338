package jglean.runtime;

import jglean.runtime.Guard.Reason;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The probes at the gates through which a call learns something that it was not given. */
public final class Outside {
    private static final File JDK = jdkFolder();
    private static final List<File> CLASS_PATH = new ArrayList<>();
    private static final List<String> PLACE_NAMES = new ArrayList<>();

    /** For each resource that was read, whether it is this machine's own. */
    private static final Map<String, Boolean> LOCAL = new HashMap<>();

    /** The generators that this call has seeded. Any other gives other numbers next time. */
    private static final Set<Object> SEEDED = Collections.newSetFromMap(new IdentityHashMap<>());

    static {
        addPlace(JDK);
        PLACE_NAMES.add(Fixtures.FOLDER.getName());
    }

    private Outside() {}

    /** Java 8 names the JRE inside it. */
    private static File jdkFolder() {
        File home = new File(System.getProperty("java.home"));
        return home.getName().equals("jre") ? home.getParentFile() : home;
    }

    public static void addToClassPath(File entry) throws IOException {
        // The class loader may spell it either way.
        for (File spelled : new File[] {entry.getAbsoluteFile(), entry.getCanonicalFile()}) {
            CLASS_PATH.add(spelled);
            addPlace(spelled);
        }
    }

    private static void addPlace(File place) {
        PLACE_NAMES.add(place.getPath());
        PLACE_NAMES.add(place.toURI().getRawPath());
    }

    /** Whether a text says where something lies on this machine. No test may hold such a text. */
    public static boolean isNamedIn(String text) {
        for (String name : PLACE_NAMES) {
            if (text.contains(name)) {
                return true;
            }
        }
        return false;
    }

    static void begin() {
        if (!SEEDED.isEmpty()) {
            SEEDED.clear();
        }
    }

    /** A file that is missing here may be there where the test runs. */
    public static void read(Object path) {
        if (path == null || !Guard.isWatching()) {
            return;
        }
        File file = Guard.unwatched(() -> new File(path.toString()));
        if (Guard.unwatched(() -> isResource(file))) {
            if (Guard.unwatched(() -> LOCAL.computeIfAbsent(file.getPath(), Outside::isLocal))) {
                Guard.avoid(Reason.READ, Asker.nearest());
            }
        } else if (!Guard.unwatched(() -> isAlwaysSame(file))) {
            Guard.avoid(Reason.READ, Asker.behindJdk());
        }
    }

    /** A resource that is missing here may be one that each developer adds. */
    public static void findResource(Object found) {
        if (found == null && Guard.isWatching()) {
            Guard.avoid(Reason.READ, Asker.PROJECT);
        }
    }

    /** Libraries look for many optional bundles. */
    public static void missBundle() {
        if (Guard.isWatching() && Asker.behindJdk() == Asker.PROJECT) {
            findResource(null);
        }
    }

    /** A folder is none, as other files lie in a build's folders of classes. */
    private static boolean isResource(File file) {
        for (File entry : CLASS_PATH) {
            if (isIn(file, entry)) {
                return file.isFile();
            }
        }
        return false;
    }

    private static boolean isLocal(String resource) {
        return !resource.endsWith(".jar")
                && Boolean.parseBoolean(Pipe.askText("isLocal", resource));
    }

    private static boolean isAlwaysSame(File file) {
        if (!leadsUp(file) && Fixtures.owns(file) || isIn(file, JDK)) {
            return true;
        }
        // Whoever lets calls write files also lets them look for their own.
        return !Guard.isArmed()
                && (!file.exists() || isIn(file.getAbsoluteFile(), Fixtures.FOLDER));
    }

    private static boolean leadsUp(File file) {
        return (file.getPath() + File.separator).contains(".." + File.separator);
    }

    private static boolean isIn(File file, File folder) {
        String path = file.getPath() + File.separator;
        return path.startsWith(folder.getPath() + File.separator) && !leadsUp(file);
    }

    /** A library's own switches are unset nearly everywhere. The project's are there to be set. */
    public static void property(Object key) {
        if (key == null || !Guard.isWatching()) {
            return;
        }
        if (Machine.varies((String) key)) {
            Machine.askedPlace |= key.equals("user.timezone") && Asker.ofMethod() == Asker.PROJECT;
            return;
        }
        Asker asker = Asker.ofMethod();
        if (asker == Asker.JDK) {
            return;
        }
        if (Guard.unwatched(() -> System.getProperty((String) key)) != null) {
            Guard.avoid(Reason.MACHINE, asker);
        } else if (asker == Asker.PROJECT) {
            Guard.avoid(Reason.ENVIRONMENT, asker);
        }
    }

    /** Log4j asks for this machine's name as it starts. */
    public static void lookUp() {
        if (Asker.behindJdk() != Asker.LOGGING) {
            Guard.refuse(Reason.NETWORK);
        }
    }

    /** Libraries only use it to spread threads over buffers. */
    public static void threadId() {
        if (Guard.isWatching() && Asker.ofMethod() == Asker.PROJECT) {
            Guard.avoid(Reason.MACHINE, Asker.PROJECT);
        }
    }

    public static void seed(Object generator) {
        if (Guard.isWatching()) {
            SEEDED.add(generator);
        }
    }

    public static void unseed(Object generator) {
        if (Guard.isWatching()) {
            SEEDED.remove(generator);
        }
    }

    public static void draw(Object generator) {
        if (Guard.isWatching() && !SEEDED.contains(generator)) {
            Guard.avoid(Reason.RANDOM, Asker.behindJdk());
        }
    }
}
