//! The gates of the JDK that the search guards, beside those through which it changes the world.

use super::Hazard::{self, Environment, Exit, File, Global, Hook, Network, Read, Thread, Wait};
use crate::run::recorder::confinement::gates::ProbeOperand::{Number, Parameter, This};
use crate::run::recorder::confinement::gates::{At, JdkGate, ProbeOperand};
use crate::run::recorder::confinement::{FILE_SYSTEMS, exits};

pub const GUARD: &str = "jglean/runtime/Guard";
pub const IDENTIFIERS: &str = "jglean/runtime/Identifiers";
pub const MACHINE: &str = "jglean/runtime/Machine";
pub const OUTSIDE: &str = "jglean/runtime/Outside";

/// Classes, each with some of its methods. No methods means all.
type Methods = &'static [(&'static str, &'static [&'static str])];

pub fn search_gates() -> Vec<JdkGate> {
    let mut gates = [exits(), reads(), variations()].concat();
    let mut add = |probe, operands, methods: Methods| {
        let gate = |&(class, methods)| entry(class, methods, (GUARD, probe), operands);
        gates.extend(methods.iter().map(gate));
    };
    add("refuse", &[Number(Network as usize)], NETWORK);
    add("refuse", &[Number(Exit as usize)], &[("java/lang/Runtime;", &["exit", "halt"])]);
    // On Windows they are kept in the registry, and elsewhere written by a timer.
    add(
        "refuse",
        &[Number(File as usize)],
        &[("java/util/prefs/Preferences;", &["userRoot", "systemRoot"])],
    );
    add("avoid", &[Number(Thread as usize)], THREADS);
    add("avoid", &[Number(Wait as usize)], &[(LOCKS, &["park", "parkNanos", "parkUntil"])]);
    add("avoid", &[Number(Hazard::Machine as usize)], SCREEN);
    add("avoidCall", &[Number(Read as usize)], LOADERS);
    add("avoidCall", &[Number(Hook as usize)], HOOKS);
    add("avoidCall", &[Number(Global as usize)], SETTINGS);
    add("avoidCall", &[Number(Environment as usize)], ENVIRONMENT);
    add("avoidCall", &[Number(Hazard::Machine as usize)], FACTS);
    for class in ["java/math/BigInteger;", "java/math/MutableBigInteger;"] {
        gates.push(JdkGate {
            at: At::ArrayLength,
            ..entry(class, &[], (GUARD, "allocateMagnitude"), &[])
        });
    }
    gates
}

const LOCKS: &str = "java/util/concurrent/locks/LockSupport;";
const SECURE_RANDOM: &str = "java/security/SecureRandom;";

/// What a class loader reads passes for the JDK's own work.
const LOADERS: Methods = &[("java/net/URLClassLoader;", &["<init>", "addURL", "newInstance"])];

const NETWORK: Methods = &[
    ("sun/nio/ch/Net;", &["socket", "serverSocket"]),
    ("sun/nio/ch/UnixDomainSockets;", &["socket"]),
];

/// A thread that is running already can be given work too.
const THREADS: Methods = &[
    ("java/lang/Thread;", &["start"]),
    ("java/lang/VirtualThread;", &["start"]),
    ("java/util/Timer;", &["sched"]),
    ("java/util/concurrent/ForkJoinPool;", &["signalWork"]),
    ("java/util/concurrent/ForkJoinTask;", &["fork"]),
    ("java/util/concurrent/ScheduledThreadPoolExecutor;", &["delayedExecute"]),
    ("java/util/concurrent/ThreadPoolExecutor;", &["execute"]),
    (LOCKS, &["unpark"]),
];

const HOOKS: Methods =
    &[("java/lang/Runtime;", &["addShutdownHook"]), ("java/lang/ref/Cleaner;", &["register"])];

/// `jdk_calls.rs` stops most static ones too, but not a call by reflection or through a subclass.
const SETTINGS: Methods = &[
    ("java/lang/ClassLoader;", &["clearAssertionStatus", "setClassAssertionStatus"]),
    ("java/lang/ClassLoader;", &["setDefaultAssertionStatus", "setPackageAssertionStatus"]),
    ("java/lang/System;", &["setIn", "setOut", "setErr", "setSecurityManager"]),
    ("java/lang/System;", &["setProperty", "setProperties", "clearProperty"]),
    ("java/lang/Thread;", &["setContextClassLoader", "setName", "setPriority"]),
    ("java/lang/Thread;", &["setDefaultUncaughtExceptionHandler", "setUncaughtExceptionHandler"]),
    ("java/net/Authenticator;", &["setDefault"]),
    ("java/net/CookieHandler;", &["setDefault"]),
    ("java/net/HttpURLConnection;", &["setFollowRedirects"]),
    ("java/net/ProxySelector;", &["setDefault"]),
    ("java/net/ResponseCache;", &["setDefault"]),
    ("java/net/URL;", &["setURLStreamHandlerFactory"]),
    ("java/net/URLConnection;", &["setDefaultUseCaches"]),
    ("java/security/Security;", &["addProvider", "insertProviderAt", "removeProvider"]),
    ("java/security/Security;", &["setProperty"]),
    ("java/sql/DriverManager;", &["deregisterDriver", "registerDriver"]),
    ("java/sql/DriverManager;", &["setLoginTimeout", "setLogWriter"]),
    ("java/util/Locale;", &["setDefault"]),
    ("java/util/TimeZone;", &["setDefault"]),
    ("java/util/logging/LogManager;", &["addLogger", "readConfiguration", "reset"]),
    ("java/util/logging/LogManager;", &["updateConfiguration"]),
    ("java/util/logging/Logger;", &["addHandler", "getHandlers", "removeHandler", "setFilter"]),
    ("java/util/logging/Logger;", &["setLevel", "setResourceBundle", "setUseParentHandlers"]),
    ("javax/net/ssl/HttpsURLConnection;", &["setDefaultHostnameVerifier"]),
    ("javax/net/ssl/HttpsURLConnection;", &["setDefaultSSLSocketFactory"]),
    ("javax/net/ssl/SSLContext;", &["setDefault"]),
    ("javax/swing/UIManager;", &["put", "setLookAndFeel"]),
];

const ENVIRONMENT: Methods = &[
    ("java/lang/ProcessBuilder;", &["environment"]),
    ("java/lang/System;", &["console", "getenv", "getProperties", "inheritedChannel"]),
    ("javax/naming/InitialContext;", &["init"]),
];

const FACTS: Methods = &[
    ("java/awt/GraphicsEnvironment;", &["isHeadless"]),
    ("java/io/File;", &["isAbsolute", "listRoots"]),
    ("java/lang/ProcessHandle;", &["allProcesses", "current", "of"]),
    ("java/lang/Runtime;", &["load", "loadLibrary", "version"]),
    ("java/lang/System;", &["load", "loadLibrary"]),
    ("java/lang/Thread;", &["activeCount", "getAllStackTraces"]),
    ("java/lang/management/ManagementFactory;", &[]),
    ("java/net/NetworkInterface;", &["getByIndex", "getByInetAddress", "getByName"]),
    ("java/net/NetworkInterface;", &["getNetworkInterfaces", "networkInterfaces"]),
    ("java/util/concurrent/ForkJoinPool;", &["getCommonPoolParallelism", "getParallelism"]),
    ("sun/nio/fs/UnixFileSystem;", &["getFileStores", "getRootDirectories"]),
    ("sun/nio/fs/UnixFileSystem;", &["getUserPrincipalLookupService"]),
    ("sun/nio/fs/UnixFileSystem;", &["supportedFileAttributeViews"]),
    ("sun/nio/fs/UnixPath;", &["isAbsolute"]),
    ("sun/nio/fs/WindowsFileSystem;", &["getFileStores", "getRootDirectories"]),
    ("sun/nio/fs/WindowsFileSystem;", &["getUserPrincipalLookupService"]),
    ("sun/nio/fs/WindowsFileSystem;", &["supportedFileAttributeViews"]),
    ("sun/nio/fs/WindowsPath;", &["isAbsolute"]),
    ("sun/security/ssl/X509TrustManagerImpl;", &["getAcceptedIssuers"]),
];

/// The search has no screen. On a desktop the same call would open a window.
const SCREEN: Methods = &[
    ("java/awt/Desktop;", &["isDesktopSupported"]),
    ("java/awt/HeadlessException;", &["<init>"]),
    ("java/awt/SystemTray;", &["isSupported"]),
    ("sun/font/FontManagerFactory;", &["getInstance"]),
];

fn entry(
    class: &'static str,
    methods: &'static [&'static str],
    probe: (&'static str, &'static str),
    operands: &'static [ProbeOperand],
) -> JdkGate {
    JdkGate { class, methods, at: At::Entry, probe, operands }
}

/// What a call learns from files, properties, the name service and unseeded generators.
fn reads() -> Vec<JdkGate> {
    const OF_FILE: &[&str] = &[
        "canExecute",
        "canRead",
        "canWrite",
        "exists",
        "getAbsolutePath",
        "getCanonicalPath",
        "getFreeSpace",
        "getTotalSpace",
        "getUsableSpace",
        "isDirectory",
        "isFile",
        "isHidden",
        "lastModified",
        "length",
        "list",
        "listFiles",
    ];
    const OF_PROVIDER: &[&str] = &[
        "checkAccess",
        "exists",
        "getFileAttributeView",
        "getFileStore",
        "isDirectory",
        "isExecutable",
        "isHidden",
        "isReadable",
        "isRegularFile",
        "isSameFile",
        "isWritable",
        "newAsynchronousFileChannel",
        "newByteChannel",
        "newDirectoryStream",
        "newFileChannel",
        "readAttributes",
        "readAttributesIfExists",
        "readSymbolicLink",
    ];
    const OF_PATH: &[&str] = &["register", "toAbsolutePath", "toRealPath", "toUri"];
    const NAME_SERVICE: &[&str] =
        &["getAddressesFromNameService", "getHostFromNameService", "getLocalHost", "isReachable"];
    const BUNDLE: &str = "java/util/ResourceBundle;";
    const RANDOM: &str = "java/util/Random;";
    let read = |class, methods, path| entry(class, methods, (OUTSIDE, "read"), path);
    let mut gates = vec![
        read("java/io/File;", OF_FILE, &[This]),
        read("java/io/FileInputStream;", &["open"], &[Parameter(0)]),
        read("java/io/RandomAccessFile;", &["open"], &[Parameter(0)]),
        read("sun/nio/fs/UnixPath;", OF_PATH, &[This]),
        read("sun/nio/fs/WindowsPath;", OF_PATH, &[This]),
        entry("java/lang/System;", &["getProperty"], (OUTSIDE, "property"), &[Parameter(0)]),
        entry(BUNDLE, &["throwMissingResourceException"], (OUTSIDE, "missBundle"), &[]),
        entry("java/net/InetAddress;", NAME_SERVICE, (OUTSIDE, "lookUp"), &[]),
        entry("java/lang/Thread;", &["getId", "threadId"], (OUTSIDE, "threadId"), &[]),
        entry(RANDOM, &["next"], (OUTSIDE, "draw"), &[This]),
        entry(SECURE_RANDOM, &["nextBytes", "generateSeed"], (IDENTIFIERS, "drawSecurely"), &[]),
        JdkGate {
            at: At::Result,
            ..entry("java/util/UUID;", &["randomUUID"], (IDENTIFIERS, "next"), &[])
        },
        // The constructor without a seed calls the one with a seed, and returns after it.
        JdkGate {
            at: At::Exit,
            ..entry(RANDOM, &["<init>(J", "setSeed"], (OUTSIDE, "seed"), &[This])
        },
        JdkGate { at: At::Exit, ..entry(RANDOM, &["<init>()"], (OUTSIDE, "unseed"), &[This]) },
    ];
    gates.extend(FILE_SYSTEMS.map(|provider| read(provider, OF_PROVIDER, &[Parameter(0)])));
    gates
}

/// Where `Machine.java` puts its own answer in the place of the JDK's.
fn variations() -> Vec<JdkGate> {
    const LINKER: &str = "java/lang/invoke/MethodHandleNatives;";
    const FILE_TIMES: &[&str] = &["creationTime", "lastAccessTime", "lastModifiedTime"];
    const CLOCK_READERS: [&str; 10] = [
        "java/net/HttpCookie;",
        "java/text/SimpleDateFormat;",
        "java/time/Clock$System",
        "java/util/Date;",
        "java/util/GregorianCalendar;",
        "java/util/JapaneseImperialCalendar;",
        "java/util/logging/LogRecord;",
        "java/util/zip/ZipOutputStream;",
        "sun/util/calendar/ZoneInfo;",
        "sun/util/locale/provider/CalendarProviderImpl;",
    ];
    let vary =
        |class, methods, at, probe| JdkGate { at, ..entry(class, methods, (MACHINE, probe), &[]) };
    let mut gates = vec![
        vary("java/time/Clock;", &["currentInstant"], At::Result, "instant"),
        vary("java/time/Clock$SystemClock;", &["instant"], At::Result, "instant"),
        // A method reference such as `System::nanoTime` is linked to `Machine.java` instead.
        JdkGate {
            operands: &[Parameter(3)],
            ..vary(LINKER, &["linkMethodHandleConstant"], At::Argument(2), "ownerOfHandle")
        },
        vary("java/io/File;", &["getParent", "getPath"], At::Result, "shown"),
        vary("java/io/File;", &["lastModified"], At::Result, "fileTime"),
        vary("sun/nio/fs/UnixFileAttributes;", FILE_TIMES, At::Result, "fileTime"),
        vary("sun/nio/fs/WindowsFileAttributes;", FILE_TIMES, At::Result, "fileTime"),
        vary(
            "java/io/UnixFileSystem;",
            &["normalize(Ljava/lang/String;)"],
            At::Argument(0),
            "given",
        ),
        vary("sun/nio/fs/UnixFileSystem;", &["getSeparator"], At::Result, "shown"),
        vary("sun/nio/fs/UnixPath;", &["toString"], At::Result, "shown"),
        vary("sun/nio/fs/UnixPath;", &["normalizeAndCheck"], At::Argument(0), "parsed"),
        vary("sun/nio/fs/WindowsFileSystem;", &["getSeparator"], At::Result, "shown"),
        vary("sun/nio/fs/WindowsPath;", &["toString"], At::Result, "shown"),
        JdkGate {
            operands: &[This],
            ..vary("java/lang/Enum;", &["hashCode"], At::Result, "enumHash")
        },
    ];
    gates.extend(CLOCK_READERS.map(|it| vary(it, &[], At::ValueOf("currentTimeMillis"), "millis")));
    for iterators in [
        "java/util/ImmutableCollections$Set12",
        "java/util/ImmutableCollections$SetN$",
        "java/util/ImmutableCollections$MapN$",
    ] {
        gates.extend([
            vary(iterators, &[], At::ValueOf("REVERSE"), "reverse"),
            vary(iterators, &[], At::ValueOf("SALT32L"), "salt"),
            vary(iterators, &[], At::ValueOf("SALT"), "salt"),
        ]);
    }
    gates
}
