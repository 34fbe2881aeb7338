//! The gates through which Java changes something outside its JVM. Their probes are in `Gates.java`.

use super::gates::ProbeOperand::{Parameter, Text, This};
use super::gates::{At, JdkGate, ProbeOperand};

const FIRST: &[ProbeOperand] = &[Parameter(0)];
const BOTH: &[ProbeOperand] = &[Parameter(0), Parameter(1)];
const RECEIVER_AND_FIRST: &[ProbeOperand] = &[This, Parameter(0)];

const FILE: &str = "java/io/File;";
const SECURE_FOLDER: &str = "sun/nio/fs/UnixSecureDirectoryStream;";
const CHANNELS: &[&str] = &["newByteChannel", "newFileChannel", "newAsynchronousFileChannel"];
const WITH_PATH: &[&str] = &["<init>(Lsun/nio/fs/"];

/// The search stops every call at these. A recording notes them, and a trial is held to its notes.
pub fn exits() -> Vec<JdkGate> {
    [files(), sockets(), programs()].concat()
}

fn gate(
    class: &'static str,
    methods: &'static [&'static str],
    probe: &'static str,
    operands: &'static [ProbeOperand],
) -> JdkGate {
    JdkGate { class, methods, at: At::Entry, probe: ("jglean/Gates", probe), operands }
}

fn files() -> Vec<JdkGate> {
    let attributes =
        &["setExecutable", "setLastModified", "setReadOnly", "setReadable", "setWritable"];
    let temporary = gate("java/io/File$TempDirectory;", &["generateFile"], "createTemporary", &[]);
    let mut gates = vec![
        gate("java/io/FileOutputStream;", &["open"], "openStream", BOTH),
        gate("java/io/RandomAccessFile;", &["open"], "openRandomAccess", BOTH),
        gate(FILE, &["createNewFile", "mkdir"], "create", &[This]),
        gate(FILE, &["delete", "deleteOnExit"], "delete", &[This]),
        gate(FILE, &["renameTo"], "move", RECEIVER_AND_FIRST),
        gate(FILE, attributes, "write", &[This]),
        JdkGate { at: At::Result, ..temporary },
        JdkGate { at: At::Exit, ..gate(SECURE_FOLDER, WITH_PATH, "opened", RECEIVER_AND_FIRST) },
        gate(SECURE_FOLDER, &["implDelete"], "deleteIn", RECEIVER_AND_FIRST),
        gate(SECURE_FOLDER, &["move"], "moveIn", &[This, Parameter(0), Parameter(1), Parameter(2)]),
        gate(SECURE_FOLDER, CHANNELS, "openChannelIn", &[This, Parameter(0), Parameter(1)]),
    ];
    for provider in super::FILE_SYSTEMS {
        gates.extend([
            gate(
                provider,
                &["createDirectory", "createLink", "createSymbolicLink"],
                "create",
                FIRST,
            ),
            gate(provider, &["implDelete"], "delete", FIRST),
            // A hard link is a way to write to its file under a name that does not show it.
            gate(provider, &["copy", "createLink"], "write", &[Parameter(1)]),
            gate(provider, &["move"], "move", BOTH),
            gate(provider, CHANNELS, "openChannel", BOTH),
        ]);
    }
    for view in ["sun/nio/fs/UnixFileAttributeViews$", "sun/nio/fs/WindowsFileAttributeViews$"] {
        let setters = &["setTimes", "setMode", "setOwners", "updateAttributes"];
        gates.extend([
            JdkGate { at: At::Exit, ..gate(view, WITH_PATH, "opened", RECEIVER_AND_FIRST) },
            gate(view, setters, "setAttributes", &[This]),
        ]);
    }
    gates
}

fn sockets() -> Vec<JdkGate> {
    const DATAGRAMS: &str = "sun/nio/ch/DatagramChannelImpl;";
    const ADDRESSED: &[&str] = &[
        "send(Ljava/nio/ByteBuffer;Ljava/net/SocketAddress;",
        "blockingSend(Ljava/nio/ByteBuffer;Ljava/net/SocketAddress;",
    ];
    let clients = [
        "java/net/Socket;",
        "java/net/DatagramSocket;",
        "sun/nio/ch/SocketChannelImpl;",
        "sun/nio/ch/UnixAsynchronousSocketChannelImpl;",
        "sun/nio/ch/WindowsAsynchronousSocketChannelImpl;",
        DATAGRAMS,
    ];
    let connects = &[
        "connect(Ljava/net/SocketAddress;",
        "connectInternal(Ljava/net/SocketAddress;",
        "blockingConnect",
        "implConnect",
    ];
    let servers = [
        "java/net/ServerSocket;",
        "java/net/DatagramSocket;",
        "sun/nio/ch/ServerSocketChannelImpl;",
        "sun/nio/ch/AsynchronousServerSocketChannelImpl;",
        DATAGRAMS,
    ];
    let mut gates = vec![
        gate("java/net/DatagramSocket;", &["send"], "send", FIRST),
        gate(DATAGRAMS, &["blockingSend(Ljava/net/DatagramPacket;"], "send", FIRST),
        gate(DATAGRAMS, ADDRESSED, "connect", &[Parameter(1)]),
    ];
    gates.extend(clients.map(|it| gate(it, connects, "connect", FIRST)));
    gates.extend(
        servers.map(|it| JdkGate { at: At::Exit, ..gate(it, &["bind"], "bound", &[This]) }),
    );
    gates
}

fn programs() -> Vec<JdkGate> {
    let registry = &["putSpi", "removeSpi", "removeNodeSpi"];
    vec![
        gate("java/lang/ProcessImpl;", &["start"], "start", FIRST),
        gate("java/lang/ProcessHandleImpl;", &["destroyProcess"], "command", &[Text("kill")]),
        gate("java/util/prefs/WindowsPreferences;", registry, "command", &[Text("reg")]),
    ]
}
