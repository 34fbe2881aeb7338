//! Other people's code whose dealings with the world say nothing about the program under test.

const LOGGING: [&str; 8] = [
    "ch.qos.logback.",
    "com.google.common.flogger.",
    "org.apache.commons.logging.",
    "org.apache.log4j.",
    "org.apache.logging.",
    "org.jboss.logging.",
    "org.slf4j.",
    "org.tinylog.",
];

/// What runs or measures a test. Mockito, for one, has Byte Buddy start a JVM that attaches its agent.
pub const TEST_TOOLS: [&str; 10] = [
    "mockit.internal.startup.",
    "net.bytebuddy.agent.",
    "org.apache.maven.",
    "org.codehaus.plexus.",
    "org.eclipse.aether.",
    "org.gradle.",
    "org.jacoco.agent.",
    "org.testng.reporters.",
    "worker.org.gradle.",
    "net.rubygrapefruit.",
];

/// The name may have dots or slashes.
pub fn is_logging(class: &str) -> bool {
    let class = class.replace('/', ".");
    LOGGING.iter().any(|prefix| class.starts_with(prefix))
}

/// Whether a method changes what a logging framework logs, or where to. Such a framework fills
/// caches with each message, so its state cannot be compared. The class is named with slashes.
pub fn configures_logging(class: &str, method: &str) -> bool {
    const SHARED: [&str; 7] = [
        "/Category",
        "/LogManager",
        "/Logger",
        "/LoggerConfig",
        "/LoggerContext",
        "/SLF4JBridgeHandler",
        "Configurator",
    ];
    const CHANGES: [&str; 10] = [
        "add",
        "configure",
        "detach",
        "doConfigure",
        "install",
        "reconfigure",
        "remove",
        "reset",
        "set",
        "stop",
    ];
    SHARED.iter().any(|name| class.ends_with(name))
        && CHANGES.iter().any(|verb| method.starts_with(verb))
        && is_logging(class)
}
