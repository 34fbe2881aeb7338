//! The calls that may give or do something else each time that the same program runs.

use crate::lang::jvm::Member;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chance {
    Random,
    Clock,
    IdentityHash,
    /// The order of a collection, which nothing promises.
    Order,
    Threads,
}

pub fn drawn_by(Member { owner: class, name: method, descriptor }: Member) -> Option<Chance> {
    let (chance, is_drawn) = match class {
        _ if class.contains("Random") || method.starts_with("random") => {
            (Chance::Random, method != "<init>")
        }
        "java/util/Collections" => (Chance::Random, method == "shuffle"),
        "java/lang/System" if method == "identityHashCode" => (Chance::IdentityHash, true),
        "java/lang/Object" => (Chance::IdentityHash, method == "hashCode"),
        "java/lang/System" => (Chance::Clock, matches!(method, "currentTimeMillis" | "nanoTime")),
        "java/util/Date" | "java/util/GregorianCalendar" => {
            (Chance::Clock, method == "<init>" && !descriptor.contains(['J', 'I']))
        }
        "java/util/Calendar" => (Chance::Clock, method == "getInstance"),
        "java/time/Clock" => (Chance::Clock, matches!(method, "instant" | "millis")),
        _ if class.starts_with("java/time/") => (Chance::Clock, method == "now"),
        // These are in another order in each JVM.
        "java/util/Set" | "java/util/Map" => {
            (Chance::Order, matches!(method, "of" | "ofEntries" | "copyOf"))
        }
        "java/util/IdentityHashMap" | "java/util/WeakHashMap" => {
            (Chance::Order, method == "<init>")
        }
        "java/util/stream/Collectors" => {
            (Chance::Order, matches!(method, "toUnmodifiableSet" | "toUnmodifiableMap"))
        }
        "java/lang/Class" => {
            (Chance::Order, method.starts_with("get") && method.ends_with("Methods"))
        }
        "java/io/File" => (Chance::Order, method.starts_with("list")),
        "java/nio/file/Files" => {
            (Chance::Order, matches!(method, "list" | "walk" | "newDirectoryStream"))
        }
        "java/lang/Thread" => (Chance::Threads, matches!(method, "sleep" | "start")),
        _ => (Chance::Threads, class.starts_with("java/util/") && method.starts_with("parallel")),
    };
    is_drawn.then_some(chance)
}

/// Whether the order of a collection follows the hashes of its keys. The class is named with dots.
pub fn is_hash_table(class: &str) -> bool {
    class.starts_with("java.util.") && class.contains("Hash") && !class.contains("Linked")
}
