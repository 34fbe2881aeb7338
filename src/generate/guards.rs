//! Where the probes of `Guard.java` go: into the JDK's gates to the outside, and before the calls
//! in project code that would make a test unreliable.

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::agent::rewriter::{Assembler, Probes, rewrite};
use crate::jvm::{ClassFile, Code, Member, MethodDescriptor, MethodInfo, Op, Sort};

pub const GUARD: &str = "jglean/runtime/Guard";

/// Why a call was stopped. The order is that of `Guard.Reason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hazard {
    File,
    Network,
    Process,
    Exit,
    Thread,
    Wait,
    Random,
    Global,
    Read,
    Steps,
    Memory,
    Hang,
}

impl Hazard {
    pub const ALL: [Self; 12] = [
        Self::File,
        Self::Network,
        Self::Process,
        Self::Exit,
        Self::Thread,
        Self::Wait,
        Self::Random,
        Self::Global,
        Self::Read,
        Self::Steps,
        Self::Memory,
        Self::Hang,
    ];

    /// What the stopped calls would do.
    pub fn deed(self) -> &'static str {
        match self {
            Self::File => "write files",
            Self::Network => "use the network",
            Self::Process => "start processes",
            Self::Exit => "exit the JVM",
            Self::Thread => "start threads",
            Self::Wait => "sleep or wait",
            Self::Random => "draw random numbers",
            Self::Global => "change global state",
            Self::Read => "read this machine's files",
            Self::Steps => "run too long",
            Self::Memory => "need too much memory",
            Self::Hang => "hang",
        }
    }
}

#[derive(Clone, Copy)]
enum JdkGate {
    /// Stops every thread at all times.
    Refuse(Hazard),
    /// Stops only the call under test.
    Avoid(Hazard),
    /// The second parameter says whether a file is opened for writing.
    Mode,
    Options,
    /// Tells the time.
    Clock,
    /// Makes the arrays of long numbers.
    Magnitude,
    /// Seeds a generator, or draws from it.
    Random,
}

/// The start of a class's name, its methods, and their probe. A `;` ends a whole name, and no
/// methods means all. The rows cover every JDK since 8, so each JDK lacks some of the methods.
const GATES: &[(&str, &[&str], JdkGate)] = &[
    ("java/io/FileOutputStream;", &["open"], JdkGate::Refuse(Hazard::File)),
    ("java/io/RandomAccessFile;", &["open"], JdkGate::Mode),
    (
        "java/io/File;",
        &[
            "createNewFile",
            "createTempFile",
            "delete",
            "deleteOnExit",
            "mkdir",
            "renameTo",
            "setExecutable",
            "setLastModified",
            "setReadOnly",
            "setReadable",
            "setWritable",
        ],
        JdkGate::Refuse(Hazard::File),
    ),
    ("sun/nio/fs/UnixFileSystemProvider;", FILE_CHANGES, JdkGate::Refuse(Hazard::File)),
    ("sun/nio/fs/UnixFileSystemProvider;", CHANNELS, JdkGate::Options),
    ("sun/nio/fs/WindowsFileSystemProvider;", FILE_CHANGES, JdkGate::Refuse(Hazard::File)),
    ("sun/nio/fs/WindowsFileSystemProvider;", CHANNELS, JdkGate::Options),
    (
        "sun/nio/fs/UnixSecureDirectoryStream;",
        &["implDelete", "move"],
        JdkGate::Refuse(Hazard::File),
    ),
    ("sun/nio/fs/UnixSecureDirectoryStream;", CHANNELS, JdkGate::Options),
    ("sun/nio/fs/UnixFileAttributeViews$", ATTRIBUTES, JdkGate::Refuse(Hazard::File)),
    ("sun/nio/fs/WindowsFileAttributeViews$", ATTRIBUTES, JdkGate::Refuse(Hazard::File)),
    ("java/net/Socket;", &["connect", "bind"], JdkGate::Refuse(Hazard::Network)),
    ("java/net/ServerSocket;", &["bind"], JdkGate::Refuse(Hazard::Network)),
    ("java/net/DatagramSocket;", &["bind", "connect", "send"], JdkGate::Refuse(Hazard::Network)),
    ("sun/nio/ch/Net;", &["socket", "serverSocket"], JdkGate::Refuse(Hazard::Network)),
    ("sun/nio/ch/UnixDomainSockets;", &["socket"], JdkGate::Refuse(Hazard::Network)),
    (
        "java/net/InetAddress;",
        &["getAddressesFromNameService", "getHostFromNameService", "getLocalHost", "isReachable"],
        JdkGate::Refuse(Hazard::Network),
    ),
    ("java/lang/ProcessBuilder;", &["start"], JdkGate::Refuse(Hazard::Process)),
    ("java/lang/ProcessHandleImpl;", &["destroyProcess"], JdkGate::Refuse(Hazard::Process)),
    ("java/lang/Runtime;", &["exit", "halt"], JdkGate::Refuse(Hazard::Exit)),
    ("java/lang/Thread;", &["start"], JdkGate::Avoid(Hazard::Thread)),
    (
        "java/util/concurrent/locks/LockSupport;",
        &["park", "parkNanos", "parkUntil"],
        JdkGate::Avoid(Hazard::Wait),
    ),
    ("java/time/Clock;", &["currentInstant"], JdkGate::Clock),
    ("java/time/Clock$SystemClock;", &["instant", "millis"], JdkGate::Clock),
    ("java/util/Date;", &["<init>"], JdkGate::Clock),
    ("java/util/GregorianCalendar;", &["<init>"], JdkGate::Clock),
    ("sun/util/locale/provider/CalendarProviderImpl;", &["getInstance"], JdkGate::Clock),
    ("java/util/Random;", &["<init>", "setSeed", "next"], JdkGate::Random),
    ("java/math/BigInteger;", &[], JdkGate::Magnitude),
    ("java/math/MutableBigInteger;", &[], JdkGate::Magnitude),
];
const FILE_CHANGES: &[&str] =
    &["implDelete", "copy", "move", "createDirectory", "createLink", "createSymbolicLink"];
const CHANNELS: &[&str] = &["newByteChannel", "newFileChannel", "newAsynchronousFileChannel"];
const ATTRIBUTES: &[&str] = &["setTimes", "setMode", "setOwners", "updateAttributes"];

/// The classes for [`guard_jdk`], one a line.
pub fn guarded_classes() -> String {
    GATES.iter().map(|(class, ..)| *class).collect::<Vec<_>>().join("\n")
}

/// Fails rather than leave a gate open.
pub fn guard_jdk(bytes: &[u8]) -> Result<Vec<u8>> {
    let class = ClassFile::parse(bytes).context("cannot read a class of the JDK")?;
    let name = format!("{};", class.name);
    let gate = |method: &MethodInfo| {
        let has = |names: &[&str]| names.is_empty() || names.contains(&method.name.as_str());
        GATES
            .iter()
            .find(|(class, names, _)| name.starts_with(class) && has(names))
            .map(|row| row.2)
    };
    let rewritten = rewrite(&class, bytes, |_, method, code, class| {
        Some(Box::new(GateProbes { class, method, code, gate: gate(method)? }))
    });
    let rewritten = rewritten.with_context(|| format!("cannot guard {}", class.name))?;
    let ungated = class.methods.iter().filter(|it| it.code.is_some() && gate(it).is_none());
    ensure!(
        rewritten.unchanged.len() == ungated.count(),
        "cannot guard {} of this JDK",
        class.name
    );
    Ok(rewritten.bytes)
}

struct GateProbes<'a> {
    class: &'a ClassFile,
    method: &'a MethodInfo,
    code: &'a Code,
    gate: JdkGate,
}

impl Probes for GateProbes<'_> {
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()> {
        match self.gate {
            JdkGate::Refuse(hazard) => stop(out, "refuse", hazard),
            JdkGate::Avoid(hazard) => stop(out, "avoidInJdk", hazard),
            JdkGate::Mode => {
                out.load(Sort::Int, 2);
                out.call(GUARD, "openWithMode", "(I)V");
            }
            JdkGate::Options => {
                out.load(Sort::Reference, 2);
                out.call(GUARD, "openWithOptions", "(Ljava/util/Set;)V");
            }
            JdkGate::Random if self.method.name == "next" => pass_this(out, "draw"),
            JdkGate::Clock | JdkGate::Magnitude | JdkGate::Random => {}
        }
        Some(())
    }

    fn before(&mut self, out: &mut Assembler<'_>, index: usize) -> Option<()> {
        match (self.gate, &self.code.instructions[index].op) {
            (JdkGate::Magnitude, Op::NewArray { .. }) => {
                out.duplicate(Sort::Int);
                out.call(GUARD, "allocateMagnitude", "(I)V");
            }
            (JdkGate::Clock, Op::Return(Some(Sort::Reference)))
                if self.class.name.starts_with("java/time/") =>
            {
                out.call(GUARD, "instant", "(Ljava/time/Instant;)Ljava/time/Instant;");
            }
            // The constructor without a seed calls the one with a seed, and returns after it.
            (JdkGate::Random, Op::Return(None)) => {
                pass_this(out, if self.method.descriptor == "(J)V" { "seed" } else { "unseed" });
            }
            _ => {}
        }
        Some(())
    }

    fn after(&mut self, out: &mut Assembler<'_>, index: usize) {
        if let (JdkGate::Clock, Op::Invoke(_, callee)) =
            (self.gate, &self.code.instructions[index].op)
        {
            self.class.pool.member(*callee).inspect(|callee| after_call(out, callee));
        }
    }

    fn on_catch(&mut self, _: &mut Assembler<'_>, _: usize) {}

    fn on_unwind(&mut self, _: &mut Assembler<'_>) {}

    fn super_call(&self) -> Option<usize> {
        None
    }

    fn watches_unwinding(&self) -> bool {
        false
    }
}

fn stop(out: &mut Assembler<'_>, probe: &str, hazard: Hazard) {
    out.push(hazard as usize);
    out.call(GUARD, probe, "(I)V");
}

fn pass_this(out: &mut Assembler<'_>, probe: &str) {
    out.load(Sort::Reference, 0);
    out.call(GUARD, probe, "(Ljava/lang/Object;)V");
}

/// Guards a call in project code.
pub fn before_call(out: &mut Assembler<'_>, callee: &Member<'_>) -> Option<()> {
    let &Member { owner, name, descriptor } = callee;
    if let Some(hazard) = unreliable(callee) {
        stop(out, "avoid", hazard);
    } else if allocates(owner, name)
        && MethodDescriptor::parse(descriptor)?.parameters.ends_with(&["I"])
    {
        out.duplicate(Sort::Int);
        out.call(GUARD, "allocate", "(I)V");
    } else if reads_file(owner, name) {
        let receiver = (owner == "java/io/File").then_some(Sort::Reference);
        let operands =
            out.spill(receiver.into_iter().chain(MethodDescriptor::parse(descriptor)?.sorts()))?;
        if let Some(&(Sort::Reference, file)) = operands.first() {
            out.load(Sort::Reference, file);
            out.call(GUARD, "read", "(Ljava/lang/Object;)V");
        }
        operands.iter().for_each(|&(sort, slot)| out.load(sort, slot));
    }
    Some(())
}

/// Stops a static method such as `register` before it changes a static collection. Caches are
/// filled in the same way, so only the method's name tells the two apart.
pub fn before_registering(
    out: &mut Assembler<'_>,
    (class, method, code): (&ClassFile, &MethodInfo, &Code),
    callee: &Member<'_>,
) {
    const CHANGES: [&str; 4] = ["put", "add", "remove", "clear"];
    const VERBS: [&str; 6] = ["register", "unregister", "deregister", "install", "reset", "set"];
    let is_static_collection = |(_, op): (usize, &Op)| {
        matches!(op, Op::GetStatic(field)
            if class.pool.member(*field).is_some_and(|it| it.descriptor == format!("L{};", callee.owner)))
    };
    if method.is_static
        && VERBS.iter().chain(&CHANGES).any(|verb| method.name.starts_with(verb))
        && callee.owner.starts_with("java/util/")
        && CHANGES.iter().any(|verb| callee.name.starts_with(verb))
        && code.ops().any(is_static_collection)
    {
        stop(out, "avoid", Hazard::Global);
    }
}

/// Puts our clock in the place of the real one.
pub fn after_call(out: &mut Assembler<'_>, callee: &Member<'_>) {
    match (callee.owner, callee.name) {
        ("java/lang/System", "currentTimeMillis") => out.call(GUARD, "millis", "(J)J"),
        ("java/lang/System", "nanoTime") => out.call(GUARD, "nanos", "(J)J"),
        _ => {}
    }
}

fn unreliable(callee: &Member<'_>) -> Option<Hazard> {
    Some(match (callee.owner, callee.name) {
        ("java/lang/Thread" | "java/util/concurrent/TimeUnit", "sleep" | "join") => Hazard::Wait,
        (_, "wait") if matches!(callee.descriptor, "()V" | "(J)V" | "(JI)V") => Hazard::Wait,
        ("java/util/UUID", "randomUUID")
        | ("java/util/concurrent/ThreadLocalRandom", "current") => Hazard::Random,
        ("java/security/SecureRandom", name)
            if name.starts_with("next") || name == "generateSeed" =>
        {
            Hazard::Random
        }
        ("java/util/SplittableRandom", "<init>") if callee.descriptor == "()V" => Hazard::Random,
        ("java/lang/System", name) if name.starts_with("set") || name == "clearProperty" => {
            Hazard::Global
        }
        (
            "java/lang/Thread",
            "interrupt" | "setContextClassLoader" | "setDefaultUncaughtExceptionHandler",
        )
        | ("java/util/Locale" | "java/util/TimeZone", "setDefault") => Hazard::Global,
        ("java/lang/System" | "java/lang/Runtime", "gc" | "runFinalization") => Hazard::Wait,
        _ => return None,
    })
}

/// Whether a JDK method's last parameter is the size of something that it allocates.
fn allocates(owner: &str, name: &str) -> bool {
    let is_container = [
        "List", "Map", "Set", "Deque", "Queue", "Vector", "table", "Builder", "Buffer", "Writer",
        "Reader", "Stream",
    ]
    .iter()
    .any(|suffix| owner.ends_with(suffix));
    let is_sized = matches!(
        name,
        "copyOf"
            | "repeat"
            | "allocate"
            | "allocateDirect"
            | "newInstance"
            | "ensureCapacity"
            | "setLength"
    );
    owner.starts_with("java/") && (is_sized || is_container && name == "<init>")
}

/// Whether a method looks at the file that its receiver or first parameter names.
fn reads_file(owner: &str, name: &str) -> bool {
    match owner {
        "java/io/File" => {
            ["exists", "is", "can", "list", "length", "lastModified"]
                .iter()
                .any(|it| name.starts_with(it))
                && !matches!(name, "isAbsolute" | "listRoots")
        }
        "java/nio/file/Files" => true,
        "java/io/FileInputStream" | "java/io/FileReader" | "java/io/RandomAccessFile" => {
            name == "<init>"
        }
        _ => false,
    }
}
