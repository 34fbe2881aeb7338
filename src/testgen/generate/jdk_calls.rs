//! Judges a call of a JDK method where it is made.
//!
//! Two kinds of static method can hardly do anything but deal with the JDK's own state: those that
//! return nothing, and those that take nothing. So they are stopped unless they are known to be
//! harmless, and one that a later JDK adds is stopped too.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Hazard;
use crate::lang::jvm::Member;

/// The class that makes a call.
#[derive(Clone, Default)]
pub struct CallingClass {
    pub is_library: bool,
    /// Whether it holds generated tests.
    pub is_test: bool,
    /// The JDK's classes among those that it names.
    pub jdk_classes: Rc<FxHashSet<String>>,
}

/// Their static `void` methods change only their arguments, or lead to a gate.
const HARMLESS_PROCEDURES: &[&str] = &[
    "java/awt/geom/",
    "java/lang/",
    "java/nio/file/",
    "java/security/AccessController",
    "java/text/",
    "java/util/Arrays",
    "java/util/Collections",
    "java/util/concurrent/",
    "javax/swing/text/StyleConstants",
];

/// Their static methods without parameters make an object or give a constant, or lead to a gate.
const HARMLESS_FACTORIES: &[&str] = &[
    "java/io/",
    "java/lang/",
    "java/net/http/",
    "java/nio/charset/",
    "java/nio/file/",
    "java/security/AccessController",
    "java/security/SecureRandom",
    "java/text/",
    "java/time/",
    "java/util/",
    "javax/net/SocketFactory",
    "javax/net/ServerSocketFactory",
    "javax/swing/BorderFactory",
    "javax/xml/",
];

/// What lies outside the standard API is the vendor's, and mostly a way to the system.
const VENDORS: &[&str] = &["com/sun/", "jdk/", "sun/"];
const HARMLESS_OF_VENDORS: &[&str] =
    &["com/sun/net/httpserver/", "com/sun/org/", "com/sun/source/", "sun/misc/Unsafe"];

pub fn hazard(callee: &Member<'_>, is_static: bool, caller: &CallingClass) -> Option<Hazard> {
    if let Some(hazard) = without_gate(callee) {
        return Some(hazard);
    }
    if !caller.jdk_classes.contains(callee.owner) {
        return None;
    }
    let is_in = |places: &[&str]| places.iter().any(|it| callee.owner.starts_with(it));
    if is_in(VENDORS) || asks_how_it_was_loaded(callee) {
        // Libraries try these ways in turn, and come to the same result by any of them.
        let is_harmless = caller.is_library || is_in(HARMLESS_OF_VENDORS);
        return (!is_harmless).then_some(Hazard::Machine);
    }
    if !is_static {
        return None;
    }
    if callee.descriptor.ends_with(")V") {
        let is_harmless = is_in(HARMLESS_PROCEDURES) || only_empties_a_cache(callee);
        return (!is_harmless).then_some(Hazard::Global);
    }
    let is_harmless = is_in(HARMLESS_FACTORIES) && !lists_what_is_installed(callee);
    let is_question = callee.descriptor.starts_with("()") && callee.name != "values";
    (is_question && !is_harmless).then_some(Hazard::Machine)
}

/// These cannot take a probe of their own, mostly as they are native.
fn without_gate(callee: &Member<'_>) -> Option<Hazard> {
    let takes_nothing = callee.descriptor.starts_with("()");
    Some(match (callee.owner, callee.name) {
        ("java/lang/Thread", "sleep" | "join")
        | ("java/util/concurrent/TimeUnit", "sleep" | "timedJoin" | "timedWait")
        | ("java/lang/System" | "java/lang/Runtime", "gc" | "runFinalization") => Hazard::Wait,
        (_, "wait") if matches!(callee.descriptor, "()V" | "(J)V" | "(JI)V") => Hazard::Wait,
        ("java/awt/EventQueue" | "javax/swing/SwingUtilities", "invokeLater" | "invokeAndWait") => {
            Hazard::Thread
        }
        ("java/util/concurrent/ThreadLocalRandom", "current") => Hazard::Random,
        ("java/util/SplittableRandom", "<init>")
        | ("java/util/random/RandomGeneratorFactory", "create")
            if takes_nothing =>
        {
            Hazard::Random
        }
        ("java/util/random/RandomGeneratorFactory", _) => return None,
        (owner, "of" | "getDefault") if owner.starts_with("java/util/random/") => Hazard::Random,
        (
            "java/lang/Runtime",
            "availableProcessors" | "freeMemory" | "maxMemory" | "totalMemory",
        ) => Hazard::Machine,
        _ => return None,
    })
}

/// The search loads classes by itself, so its answers are not those of a build.
fn asks_how_it_was_loaded(callee: &Member<'_>) -> bool {
    let starts = |start| callee.name.starts_with(start);
    match callee.owner {
        "java/lang/Class" => callee.name == "getProtectionDomain",
        "java/lang/ClassLoader" => starts("getSystem") || starts("getParent") || starts("getName"),
        "java/lang/Module" => callee.name == "getDescriptor",
        "java/lang/ModuleLayer" => true,
        "java/lang/Package" => starts("getImplementation") || starts("getSpecification"),
        _ => false,
    }
}

fn only_empties_a_cache(callee: &Member<'_>) -> bool {
    matches!(
        (callee.owner, callee.name),
        ("java/beans/Introspector", "flushCaches" | "flushFromCaches")
            | ("java/util/ResourceBundle", "clearCache")
    )
}

/// Each JDK has other charsets, locales, zones and currencies.
fn lists_what_is_installed(callee: &Member<'_>) -> bool {
    ["available", "getAvailable", "installed", "getPackages", "runtimeVersion"]
        .iter()
        .any(|start| callee.name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Judges a static call, such as `java/util/List.of()L`.
    fn judge(call: &str, is_of_jdk: bool, is_library: bool) -> Option<Hazard> {
        let (owner, method) = call.split_once('.').unwrap();
        let (name, descriptor) = method.split_at(method.find('(').unwrap());
        let jdk_classes = Rc::new(is_of_jdk.then(|| owner.to_owned()).into_iter().collect());
        hazard(
            &Member { owner, name, descriptor },
            true,
            &CallingClass { is_library, is_test: false, jdk_classes },
        )
    }

    #[test]
    fn a_static_method_that_we_do_not_know_is_judged_by_its_signature() {
        assert_eq!(judge("javax/later/Hub.install(I)V", true, true), Some(Hazard::Global));
        assert_eq!(judge("javax/later/Hub.current()I", true, true), Some(Hazard::Machine));
        assert_eq!(judge("javax/later/Hub.convert(I)I", true, true), None);
        assert_eq!(judge("javax/later/Kind.values()L", true, true), None);
        assert_eq!(judge("java/util/Arrays.sort([I)V", true, true), None);
        assert_eq!(judge("java/util/List.of()L", true, true), None);
    }

    #[test]
    fn a_library_in_a_package_like_the_jdks_is_left_to_the_gates() {
        assert_eq!(judge("javax/money/Monetary.getDefaultRounding()L", false, false), None);
    }

    #[test]
    fn only_a_library_may_ask_for_the_system_class_loader() {
        let call = "java/lang/ClassLoader.getSystemClassLoader()L";
        assert_eq!(judge(call, true, false), Some(Hazard::Machine));
        assert_eq!(judge(call, true, true), None);
    }
}
