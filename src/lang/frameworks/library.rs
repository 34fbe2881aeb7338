//! What library methods do, judged by their names, since their code is not traced.

use super::Verbs;

/// These change their receiver.
pub const MUTATORS: Verbs = Verbs(&[
    "accumulate",
    "add",
    "append",
    "clear",
    "compareAnd",
    "compute",
    "decrement",
    "delete",
    "drain",
    "find",
    "flip",
    "getAnd",
    "increment",
    "insert",
    "lookingAt",
    "matches",
    "merge",
    "next",
    "offer",
    "poll",
    "pop",
    "push",
    "put",
    "read",
    "region",
    "remove",
    "replace",
    "reset",
    "retain",
    "reverse",
    "set",
    "skip",
    "submit",
    "take",
    "update",
    "use",
    "write",
]);

/// These return nothing, yet leave their receiver's contents as they are.
const PURE_PROCEDURES: Verbs = Verbs(&[
    "await",
    "close",
    "ensureCapacity",
    "flush",
    "forEach",
    "getChars",
    "ifPresent",
    "join",
    "notify",
    "printStackTrace",
    "trimToSize",
    "wait",
]);

/// Compilers put these in, or callers ignore what they return.
pub const HOUSEKEEPERS: Verbs =
    Verbs(&["add", "desiredAssertionStatus", "hasNext", "offer", "ordinal", "put"]);

/// These return the builder that they changed.
pub const FLUENT_MUTATORS: Verbs = Verbs(&["append", "delete", "insert", "replace", "reverse"]);

/// These write into a buffer that they are passed.
pub const FILLERS: Verbs = Verbs(&[
    "append",
    "drainTo",
    "getBytes",
    "getChars",
    "nextBytes",
    "read",
    "toChars",
    "transferTo",
    "writeTo",
]);

/// These, when static and without a result, move the elements of an array or a list.
pub const REARRANGERS: Verbs = Verbs(&[
    "copy",
    "fill",
    "parallel",
    "replaceAll",
    "reverse",
    "rotate",
    "setAll",
    "shift",
    "shuffle",
    "sort",
    "swap",
]);

/// These find one key of a sorted collection by comparing it with the others.
pub const NAVIGATORS: Verbs =
    Verbs(&["first", "last", "floor", "ceiling", "lower", "higher", "poll", "getFirst", "getLast"]);

/// These return a future of the function that they are given.
pub const TASK_STARTERS: Verbs = Verbs(&[
    "submit",
    "supplyAsync",
    "runAsync",
    "schedule",
    "then",
    "handle",
    "exceptionally",
    "whenComplete",
]);

/// The whole names of methods that wait for another thread.
pub const WAITERS: &[&str] =
    &["join", "get", "await", "awaitTermination", "invokeAll", "take", "sleep", "acquire", "wait"];

/// The whole names of methods that hold a string against another.
pub const TEXT_COMPARISONS: &[&str] =
    &["contains", "contentEquals", "endsWith", "equalsIgnoreCase", "matches", "startsWith"];

/// Whether a method changes its receiver. Most that return nothing do.
pub fn mutates(name: &str, descriptor: &str) -> bool {
    MUTATORS.matches(name) || (descriptor.ends_with(")V") && !PURE_PROCEDURES.matches(name))
}

/// Whether objects of a class never change. The name may be simple or have dots.
pub fn is_immutable(class: &str) -> bool {
    let simple = class.rsplit('.').next().unwrap_or_default();
    class.starts_with("java.time.")
        || matches!(simple, "BigDecimal" | "BigInteger" | "Optional" | "Pattern" | "UUID")
}

/// Whether a class, named with slashes, is one of the JDK's string builders.
pub fn is_builder(class: &str) -> bool {
    class.ends_with("java/lang/StringBuilder") || class.ends_with("java/lang/StringBuffer")
}

/// Whether a method's result comes from outside the program: a file, a database, the network, the
/// environment or the clock. The class is named with slashes.
pub fn reads_outside(class: &str, method: &str) -> bool {
    match class {
        "java/lang/System" => {
            matches!(method, "getenv" | "getProperty" | "currentTimeMillis" | "nanoTime")
        }
        "java/lang/Integer" | "java/lang/Long" | "java/lang/Boolean" => {
            matches!(method, "getInteger" | "getLong" | "getBoolean")
        }
        "java/lang/Class" | "java/lang/ClassLoader" => method == "getResourceAsStream",
        "java/io/FileInputStream" | "java/io/FileReader" | "java/io/RandomAccessFile" => {
            method == "<init>"
        }
        "java/nio/file/Files" => {
            Verbs(&["read", "lines", "newBufferedReader", "newInputStream", "list"]).matches(method)
        }
        "java/net/URL" | "java/net/Socket" | "java/net/http/HttpClient" => {
            matches!(method, "openStream" | "getInputStream" | "send")
        }
        "java/util/ResourceBundle" => method == "getBundle",
        "java/util/UUID" | "java/lang/Math" => method.starts_with("random"),
        _ if class.starts_with("java/sql/") => method == "executeQuery",
        _ => class.starts_with("java/time/") && method == "now",
    }
}

/// Whether a call changes nothing, and gives the same for the same arguments while nothing changes.
/// `receiver` is the qualified class of the object that it is called on.
pub fn is_pure(owner: &str, name: &str, receiver: &str) -> bool {
    const VALUES: &[&str] =
        &["String", "Character", "Integer", "Long", "Double", "Boolean", "Math"];
    const QUERIES: &[&str] = &[
        "size",
        "isEmpty",
        "get",
        "peek",
        "contains",
        "containsKey",
        "length",
        "charAt",
        "indexOf",
        "hasNext",
    ];
    let is_value = owner.strip_prefix("java/lang/").is_some_and(|it| VALUES.contains(&it))
        || owner.starts_with("java/math/");
    let is_container = receiver
        .strip_prefix("java.util.")
        .is_some_and(|it| !it.contains('.') && !it.contains("Weak") && !it.contains("Scanner"))
        || receiver == "java.lang.StringBuilder";
    is_value && !matches!(name, "random" | "getChars") || is_container && QUERIES.contains(&name)
}
