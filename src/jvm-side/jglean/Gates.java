package jglean;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.SocketException;
import java.nio.channels.NetworkChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The JDK's few ways to change something outside the JVM. {@code gates.rs} makes each call a probe
 * here first, which asks the keeper. Native code gets past them, so this is no sandbox.
 */
public final class Gates implements ClassFileTransformer {
    /** What is about to be done. {@code footprint.rs} knows these by their names. */
    public enum Act {
        CREATE,
        APPEND,
        WRITE,
        DELETE,
        LISTEN,
        CONNECT,
        COMMAND
    }

    /** The search and the recorder each have one. */
    public interface Keeper {
        /** Returns a class of the JDK with its probes. */
        byte[] rewrite(byte[] original);

        /** Returns only if the act may go ahead. A path may be relative. */
        void admit(Act act, String target);
    }

    private static final String[] JDK_PACKAGES = {
        "java.",
        "javax.",
        "jdk.",
        "sun.",
        "com.sun.",
        "apple.",
        "org.jcp.",
        "org.w3c.",
        "org.xml.sax.",
    };

    /** The flag of {@code RandomAccessFile.open}. */
    private static final int READ_WRITE = 2;

    /** The path behind each open folder and each view of attributes, which they keep private. */
    private static final Map<Object, Path> PATHS = Collections.synchronizedMap(new WeakHashMap<>());

    private static Keeper keeper;

    private final String[] prefixes;

    private Gates(String[] prefixes) {
        this.prefixes = prefixes;
    }

    /** Rewrites the JDK's classes that start with one of the prefixes, loaded or not. */
    public static void install(Instrumentation instrumentation, String[] prefixes, Keeper asked)
            throws UnmodifiableClassException {
        keeper = asked;
        Gates gates = new Gates(prefixes);
        instrumentation.addTransformer(gates, true);
        List<Class<?>> loaded = new ArrayList<>();
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            String name = type.getName().replace('.', '/');
            if (gates.covers(name) && instrumentation.isModifiableClass(type)) {
                loaded.add(type);
            }
        }
        instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return loader == null && name != null && covers(name) ? keeper.rewrite(bytes) : null;
    }

    /** A name is followed by a semicolon, so that a prefix can also stand for one class alone. */
    private boolean covers(String name) {
        String ended = name.concat(";");
        for (String prefix : prefixes) {
            if (ended.startsWith(prefix)) {
                return !name.contains("$$Lambda");
            }
        }
        return false;
    }

    /** Whether a class is the JDK's, as far as its name tells. */
    public static boolean isOfJdk(String name) {
        for (String prefix : JDK_PACKAGES) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    // The rest are probes. A path is a String, a File or a Path.

    public static void create(Object path) {
        admit(Act.CREATE, path);
    }

    public static File createTemporary(File file) {
        create(file);
        return file;
    }

    public static void write(Object path) {
        admit(Act.WRITE, path);
    }

    public static void delete(Object path) {
        admit(Act.DELETE, path);
    }

    public static void move(Object from, Object to) {
        delete(from);
        write(to);
    }

    public static void openStream(Object path, int appends) {
        admit(appends == 0 ? Act.WRITE : Act.APPEND, path);
    }

    public static void openRandomAccess(Object path, int mode) {
        if ((mode & READ_WRITE) != 0) {
            write(path);
        }
    }

    public static void openChannel(Object path, Object openOptions) {
        Set<?> options = (Set<?>) openOptions;
        if (options.contains(StandardOpenOption.APPEND)) {
            admit(Act.APPEND, path);
        } else if (options.contains(StandardOpenOption.WRITE)) {
            write(path);
        }
        if (options.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
            delete(path);
        }
    }

    public static void opened(Object folderOrView, Object path) {
        PATHS.put(folderOrView, (Path) path);
    }

    public static void setAttributes(Object view) {
        write(PATHS.get(view));
    }

    public static void deleteIn(Object folder, Object name) {
        delete(resolve(folder, name));
    }

    public static void moveIn(Object folder, Object name, Object newFolder, Object newName) {
        move(resolve(folder, name), resolve(newFolder, newName));
    }

    public static void openChannelIn(Object folder, Object name, Object options) {
        openChannel(resolve(folder, name), options);
    }

    private static Path resolve(Object folder, Object name) {
        return PATHS.get(folder).resolve((Path) name);
    }

    public static void bound(Object socket) throws IOException {
        if (socket instanceof ServerSocket) {
            admit(Act.LISTEN, spell(((ServerSocket) socket).getLocalSocketAddress()));
        } else if (socket instanceof DatagramSocket) {
            admit(Act.LISTEN, spell(((DatagramSocket) socket).getLocalSocketAddress()));
        } else {
            admit(Act.LISTEN, spell(((NetworkChannel) socket).getLocalAddress()));
        }
    }

    public static void connect(Object address) {
        admit(Act.CONNECT, spell(address));
    }

    /** A packet without an address goes where its socket has connected. */
    public static void send(Object packet) {
        if (((DatagramPacket) packet).getAddress() != null) {
            connect(((DatagramPacket) packet).getSocketAddress());
        }
    }

    /** All ways to name a port of this machine are spelled alike. */
    private static String spell(Object address) {
        if (!(address instanceof InetSocketAddress)) {
            return address == null ? null : address.toString();
        }
        InetSocketAddress socket = (InetSocketAddress) address;
        boolean isLocal = socket.getAddress() != null && isLocal(socket.getAddress());
        return (isLocal ? "localhost" : socket.getHostString()) + ":" + socket.getPort();
    }

    /** Tomcat, for one, wakes its own listener through the address of a network card. */
    private static boolean isLocal(InetAddress host) {
        try {
            return host.isLoopbackAddress()
                    || host.isAnyLocalAddress()
                    || NetworkInterface.getByInetAddress(host) != null;
        } catch (SocketException unknown) {
            return false;
        }
    }

    public static void start(Object command) {
        admit(Act.COMMAND, ((String[]) command)[0]);
    }

    public static void command(Object what) {
        admit(Act.COMMAND, what);
    }

    /** The JDK itself refuses a null. */
    private static void admit(Act act, Object target) {
        if (target != null) {
            keeper.admit(act, target.toString());
        }
    }
}
