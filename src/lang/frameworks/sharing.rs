//! How libraries keep what one test has made for the tests after it.

/// A test that names one of these gets an application, or imported classes, that outlive its class.
const CONTEXTS: [&str; 11] = [
    "com/tngtech/archunit/",
    "io/cucumber/",
    "io/dropwizard/testing/",
    "io/helidon/",
    "io/micronaut/test/",
    "io/quarkus/test/",
    "org/jboss/arquillian/",
    "org/jboss/weld/junit",
    "org/springframework/boot/test/",
    "org/springframework/modulith/",
    "org/springframework/test/context/",
];

/// The ends of the names of types that compute a value when it is first asked for.
const LAZY_TYPES: [&str; 9] = [
    "Cache;",
    "ClassValue;",
    "Future;",
    "FutureTask;",
    "Initializer;",
    "Lazy;",
    "Pool;",
    "Supplier;",
    "ThreadLocal;",
];

/// For a text of a class file.
pub fn names_a_context(text: &str) -> bool {
    CONTEXTS.iter().any(|it| text.contains(it))
}

pub fn is_lazy(descriptor: &str) -> bool {
    LAZY_TYPES.iter().any(|it| descriptor.ends_with(it))
}

/// Whether a library's method of this name leaves a value in its receiver.
pub fn stores(method: &str) -> bool {
    let verbs = ["add", "compareAndSet", "compute", "getAnd", "load", "merge", "offer", "put"];
    verbs.iter().any(|it| method.starts_with(it)) || matches!(method, "set" | "updateAndGet")
}

/// Whether a method of this name makes a value only if its receiver does not have one.
pub fn memoizes(method: &str) -> bool {
    method.ends_with("IfAbsent")
}
