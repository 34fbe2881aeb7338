//! The marks of JUnit and TestNG in source code.

const PACKAGES: &[&str] = &["org.junit.", "junit.", "org.testng."];

/// The simple names of the annotations that make a method a test.
pub const TEST_ANNOTATIONS: &[&str] =
    &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "Theory"];

/// The simple names of the annotations on methods that run once, before all tests of a class.
pub const BEFORE_ALL_ANNOTATIONS: &[&str] = &["BeforeClass", "BeforeAll"];

/// How the names of set-up and tear-down methods usually start, in lower case.
pub const FIXTURE_PREFIXES: &[&str] = &["setup", "teardown", "before", "after", "cleanup"];

/// Whether a qualified name belongs to a test framework.
pub fn is_framework(name: &str) -> bool {
    PACKAGES.iter().any(|package| name.starts_with(package))
}
