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
