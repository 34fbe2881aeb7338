//! The library methods that are known to leave the project's objects alone.
//!
//! A method that is not listed here may change all that it can reach, then or later. So a gap in
//! these lists makes a value unknown, and only a false entry can make one wrong.

use super::{Verbs, chains, mocks};
use crate::lang::jvm::Member;

/// What a library method does with its receiver and its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conduct {
    /// It changes no array, collection or object of the project's, and keeps no way to.
    Reads,
    /// It changes nothing, but its result may hold or show what it was given.
    Looks,
    /// It may also change its receiver, and store its arguments there.
    Keeps,
    Unknown,
}

/// Tools of tests and logs, which only compare or print what they are given.
const OBSERVERS: &[&str] = &[
    "ch/qos/logback/",
    "java/util/logging/Logger",
    "junit/framework/",
    "org/apache/commons/logging/",
    "org/apache/log4j/",
    "org/apache/logging/log4j/",
    "org/hamcrest/",
    "org/junit/Assert",
    "org/junit/Assume",
    "org/junit/jupiter/api/Assertions",
    "org/junit/jupiter/api/Assumptions",
    "org/junit/rules/",
    "org/mockito/ArgumentCaptor",
    "org/mockito/ArgumentMatchers",
    "org/slf4j/",
    "org/testng/Assert",
    "org/testng/asserts/",
];

/// Whether a class, named with slashes, belongs to the JDK and cannot write the project's fields.
pub fn is_plain_jdk(class: &str) -> bool {
    const REFLECTION: &[&str] =
        &["java/beans/", "java/io/ObjectInput", "java/lang/invoke/", "java/lang/reflect/"];
    (class.starts_with("java/") || class.starts_with('['))
        && !REFLECTION.iter().any(|it| class.starts_with(it))
        && !class.ends_with("FieldUpdater")
}

/// Whether a type, named with slashes, is one of the JDK's for code that is passed around.
pub fn is_function(class: &str) -> bool {
    class.starts_with("java/util/function/")
        || matches!(class, "java/util/Comparator" | "java/util/stream/Collector")
}

/// Whether a class, named with slashes, holds only text or numbers. What it returns is new.
pub fn is_value(class: &str) -> bool {
    let is_basic = |simple| {
        matches!(
            simple,
            "String" | "StringBuilder" | "StringBuffer" | "CharSequence" | "Math" | "StrictMath"
        ) || matches!(
            simple,
            "Boolean" | "Byte" | "Character" | "Short" | "Integer" | "Long" | "Float" | "Double"
        ) || simple == "Number"
    };
    class.strip_prefix("java/lang/").is_some_and(is_basic)
        || class.starts_with("java/math/")
        || class.starts_with("java/time/")
        || matches!(class, "java/util/regex/Pattern" | "java/util/StringJoiner" | "java/util/UUID")
}

/// Whether a method of a collection, an iterator or an entry leaves the collection as it is.
pub fn is_query(method: &str) -> bool {
    const QUERIES: Verbs = Verbs(&[
        "ceiling",
        "clone",
        "contains",
        "element",
        "empty",
        "ensureCapacity",
        "equals",
        "first",
        "floor",
        "forEach",
        "get",
        "has",
        "higher",
        "indexOf",
        "isEmpty",
        "last",
        "lower",
        "next",
        "parallelStream",
        "peek",
        "previous",
        "size",
        "stream",
        "toArray",
        "toString",
        "trimToSize",
    ]);
    matches!(method, "get" | "next" | "hasNext" | "hashCode") || QUERIES.matches(method)
}

/// Whether a method of a collection returns an object through which the collection can be changed.
pub fn is_view(method: &str) -> bool {
    matches!(method, "iterator" | "listIterator" | "descendingIterator")
        || matches!(method, "keySet" | "values" | "entrySet" | "subList")
}

/// Whether a method of any class only identifies or prints its receiver.
pub fn is_of_object(method: Member<'_>) -> bool {
    matches!(
        (method.name, method.descriptor),
        ("equals", "(Ljava/lang/Object;)Z")
            | ("hashCode", "()I")
            | ("toString", "()Ljava/lang/String;")
            | ("getClass", "()Ljava/lang/Class;")
    )
}

/// The method's owner must be the library's class, and not one of the project's that inherits it.
pub fn of(method: Member<'_>) -> Conduct {
    let Member { owner, name, descriptor } = method;
    if is_of_object(method) || only_reads(method) {
        return Conduct::Reads;
    }
    match (owner, name) {
        ("java/lang/System", "arraycopy") | ("java/util/Arrays", "fill") => Conduct::Keeps,
        ("java/util/Arrays", "copyOf" | "copyOfRange" | "stream") => Conduct::Looks,
        ("java/util/Collections", _) => of_collections(name),
        _ if name == "clone" && is_plain_jdk(owner) => Conduct::Looks,
        _ if owner.starts_with("java/util/Optional") => Conduct::Looks,
        // A collector fills what its supplier makes.
        _ if owner.starts_with("java/util/stream/") => {
            let is_supplied = descriptor.contains("Supplier;") || descriptor.contains("Gatherer;");
            if is_supplied { Conduct::Unknown } else { Conduct::Keeps }
        }
        _ if is_function(owner) => Conduct::Keeps,
        _ if !is_container(owner) => Conduct::Unknown,
        // An entry is part of a map, and the others fill their argument.
        (_, "setValue" | "drainTo" | "copyInto") => Conduct::Unknown,
        _ if is_query(name) && !owner.contains("/atomic/") || is_view(name) => Conduct::Looks,
        _ => Conduct::Keeps,
    }
}

fn only_reads(method: Member<'_>) -> bool {
    let Member { owner, name, descriptor } = method;
    if is_value(owner) {
        // These have forms that fill an array.
        let may_fill = matches!(name, "getChars" | "getBytes" | "toChars");
        return !(may_fill && descriptor.split(')').next().is_some_and(|it| it.contains('[')));
    }
    match owner {
        "java/lang/Object" => name == "<init>",
        "java/lang/Class" | "java/lang/Enum" | "java/lang/Record" | "java/util/Objects" => true,
        "java/lang/System" => matches!(name, "identityHashCode" | "lineSeparator" | "getProperty"),
        "java/lang/reflect/Array" => !name.starts_with("set"),
        "java/lang/reflect/Field" => name.starts_with("get") || name == "setAccessible",
        "java/util/Arrays" => {
            const READERS: Verbs = Verbs(&[
                "binarySearch",
                "compare",
                "deep",
                "equals",
                "hashCode",
                "mismatch",
                "toString",
            ]);
            READERS.matches(name)
        }
        "java/util/Base64$Encoder" | "java/util/Base64$Decoder" => descriptor.starts_with("([B)"),
        "java/security/MessageDigest" => name == "update" || descriptor == "([B)[B",
        "java/io/ByteArrayInputStream" => name == "<init>",
        _ if owner.starts_with("java/io/") && !owner.contains("Exception") => {
            matches!(name, "print" | "println" | "printf" | "format" | "write")
        }
        _ if owner.starts_with("java/") => {
            ["Exception", "Error", "Throwable"].iter().any(|it| owner.ends_with(it))
                && (name == "<init>" || name.starts_with("get"))
        }
        _ => {
            chains::is_fluent(owner)
                || mocks::part_of(method).is_some()
                || OBSERVERS.iter().any(|it| owner.starts_with(it))
        }
    }
}

fn of_collections(method: &str) -> Conduct {
    const LOOKERS: Verbs = Verbs(&[
        "binarySearch",
        "disjoint",
        "empty",
        "frequency",
        "max",
        "min",
        "nCopies",
        "reverseOrder",
        "singleton",
        "unmodifiable",
    ]);
    if LOOKERS.matches(method) { Conduct::Looks } else { Conduct::Unknown }
}

/// Whether a class of the JDK's holds objects without looking into them.
fn is_container(class: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "Collection",
        "Deque",
        "Entry",
        "Hashtable",
        "Iterator",
        "List",
        "Map",
        "Queue",
        "Set",
        "Stack",
        "Vector",
        "/AtomicReference",
    ];
    class == "java/lang/Iterable"
        || class.starts_with("java/util/") && ENDINGS.iter().any(|it| class.ends_with(it))
}

/// Whether a list, a set, a queue or a map of the JDK may have a method of this name.
pub fn is_of_collections(method: &str) -> bool {
    const STARTS: &str = "add ceiling clear compute contains descending element entrySet first floor forEach \
        get head higher insert isEmpty iterator keySet last listIterator lower merge offer peek poll pop \
        push put remove replace retain reversed set size sort stream sub tail toArray values";
    STARTS.split(' ').any(|it| method.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::Conduct::*;
    use super::*;

    #[test]
    fn an_overload_that_fills_an_array_is_no_reader() {
        let methods = [
            ("java/lang/String", "getBytes", "()[B"),
            ("java/lang/String", "getBytes", "(II[BI)V"),
            ("java/util/Base64$Decoder", "decode", "([B)[B"),
            ("java/util/Base64$Decoder", "decode", "([B[B)I"),
            ("java/util/List", "get", "(I)Ljava/lang/Object;"),
            ("com/example/List", "get", "(I)Ljava/lang/Object;"),
        ];
        assert_eq!(
            methods.map(|(owner, name, descriptor)| of(Member { owner, name, descriptor })),
            [Reads, Unknown, Reads, Unknown, Looks, Unknown]
        );
    }
}
