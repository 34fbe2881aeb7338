package jglean;

import java.io.File;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Notes which spots, lines and files, are met. jglean gives each its number. The other end is
 * {@code reach/mod.rs}.
 */
public final class Reach {
    /** What ends a stretch. jglean knows these by their names. */
    public enum Cut {
        NOTICE,
        DISCOVERED,
        CLASS_ENDED
    }

    /** A method that may keep its result, and all that was met within its calls, on any thread. */
    private static final class Keeper {
        final BitSet met = new BitSet();
        int calls;
        boolean hasNews;
    }

    /** Spring reads the declarations of every class that it scans. */
    private static final String SCANNER = "org.springframework.core.type.classreading.";

    /** These parts of the JDK read a file only once. */
    private static final String[] CACHING = {
        "java.util.ResourceBundle", "java.util.ServiceLoader", "java.util.logging.", "sun.net.www.",
    };

    private static final int OUTSIDE = -1;
    private static final Object LOCK = new Object();
    private static final Map<String, Integer> FILES = new ConcurrentHashMap<>();
    private static final List<Keeper> OPEN = new ArrayList<>();
    private static final BitSet MET = new BitSet();
    private static final BitSet LASTING = new BitSet();

    /** By the spot of the first line. */
    private static Keeper[] keepers = new Keeper[0];

    /** A spot is noted once in each epoch. This holds the epoch in which each was noted last. */
    private static int[] noted = new int[0];

    private static volatile int epoch = 1;
    private static Link link;
    private static Confinement project;

    private Reach() {}

    static void open(Link to, Confinement knowsTheProject) {
        project = knowsTheProject;
        link = to;
    }

    public static void hit(int spot) {
        int[] all = noted;
        if (spot >= all.length || all[spot] != epoch) {
            note(spot);
        }
    }

    private static void note(int spot) {
        synchronized (LOCK) {
            MET.set(spot);
            for (int i = 0; i < OPEN.size(); i++) {
                Keeper keeper = OPEN.get(i);
                keeper.hasNews |= !keeper.met.get(spot);
                keeper.met.set(spot);
            }
            if (spot >= noted.length) {
                noted = Arrays.copyOf(noted, 2 * spot + 1);
            }
            noted[spot] = epoch;
        }
    }

    public static void enter(int first) {
        synchronized (LOCK) {
            if (first >= keepers.length) {
                keepers = Arrays.copyOf(keepers, 2 * first + 1);
            }
            if (keepers[first] == null) {
                keepers[first] = new Keeper();
            }
            if (keepers[first].calls == 0) {
                OPEN.add(keepers[first]);
                epoch++;
            }
            keepers[first].calls++;
        }
    }

    public static void leave(int first) {
        synchronized (LOCK) {
            if (--keepers[first].calls == 0) {
                OPEN.remove(keepers[first]);
            }
        }
    }

    public static void openChannel(Object path, Object openOptions) {
        Set<?> options = (Set<?>) openOptions;
        boolean writes =
                options.contains(StandardOpenOption.WRITE)
                        || options.contains(StandardOpenOption.APPEND);
        if (!writes || options.contains(StandardOpenOption.READ)) {
            read(path);
        }
    }

    /** The path is a String, a File or a Path. */
    public static void read(Object path) {
        if (link == null || path == null) {
            return;
        }
        String file = new File(path.toString()).getAbsolutePath();
        if (!file.endsWith(".class") && spotOf(file, false) == OUTSIDE) {
            return;
        }
        boolean isLasting = false;
        boolean isScanned = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (project.hasClass(name)) {
                break;
            } else if (frame.getMethodName().equals("loadClass") && file.endsWith(".class")) {
                return;
            }
            isScanned |= name.startsWith(SCANNER);
            isLasting |= mayKeep(name);
        }
        int spot = spotOf(file, isScanned);
        if (spot != OUTSIDE) {
            hit(spot);
            synchronized (LOCK) {
                LASTING.set(spot, isLasting || LASTING.get(spot));
            }
        }
    }

    private static boolean mayKeep(String reader) {
        for (String prefix : CACHING) {
            if (reader.startsWith(prefix) && !reader.startsWith("sun.net.www.protocol.file.")) {
                return true;
            }
        }
        return !Gates.isOfJdk(reader) && !reader.startsWith("jglean.");
    }

    private static int spotOf(String file, boolean isScanned) {
        String key = isScanned ? "?".concat(file) : file;
        Integer spot = FILES.get(key);
        if (spot == null) {
            spot = link.spotOf(new Message().text(file).number(isScanned ? 1 : 0));
            FILES.put(key, spot);
        }
        return spot;
    }

    /** Sends what has been met since the last cut. */
    public static void cut(Cut cut) {
        if (link == null || Spare.isWarmingUp) {
            return;
        }
        Message message = new Message().text(cut.name());
        synchronized (LOCK) {
            message.numbers(MET).numbers(LASTING);
            BitSet news = new BitSet();
            for (int first = 0; first < keepers.length; first++) {
                if (keepers[first] != null && keepers[first].hasNews) {
                    news.set(first);
                    keepers[first].hasNews = false;
                }
            }
            message.number(news.cardinality());
            for (int first = news.nextSetBit(0); first >= 0; first = news.nextSetBit(first + 1)) {
                message.number(first).numbers(keepers[first].met);
            }
            MET.clear();
            LASTING.clear();
            epoch++;
        }
        link.stretch(message);
    }
}
