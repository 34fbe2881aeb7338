//! The marks of JUnit and TestNG in source code, and the places where they report on tests.

const PACKAGES: &[&str] = &["org.junit.", "junit.", "org.testng."];

/// The keys of TestNG's `@Test` that name what must run first.
pub const NEEDED_METHODS: &str = "dependsOnMethods";
pub const NEEDED_GROUPS: &str = "dependsOnGroups";

/// The simple names of the annotations on methods that run once, before all tests of a class.
pub const BEFORE_ALL_ANNOTATIONS: &[&str] = &["BeforeClass", "BeforeAll"];

/// The ends of the descriptors of the annotations by which jqwik and junit-quickcheck mark a property.
pub const PROPERTIES: [&str; 2] = ["jqwik/api/Property;", "quickcheck/Property;"];

/// How the names of set-up and tear-down methods usually start, in lower case.
pub const FIXTURE_PREFIXES: &[&str] = &["setup", "teardown", "before", "after", "cleanup"];

/// Whether a qualified name belongs to a test framework.
pub fn is_framework(name: &str) -> bool {
    PACKAGES.iter().any(|package| name.starts_with(package))
}

/// Whether an annotation of this simple name makes a method a test. Extensions of JUnit follow its
/// habit of ending such names in `Test`, which TestNG's `@BeforeTest` and `@AfterTest` do not mean.
pub fn is_test_annotation(name: &str) -> bool {
    let is_fixture =
        name.starts_with("Before") || name.starts_with("After") || name.starts_with("Prepare");
    name.ends_with("Test") && !is_fixture
        || matches!(name, "TestFactory" | "TestTemplate" | "Theory" | "Property" | "Example")
}

/// Spring loads a broken context once. For a later test's message, gives how that of the first began.
pub fn first_report_of(message: &str) -> Option<String> {
    let (_, context) = message.split_once("skipping repeated attempt to load context for ")?;
    Some(format!("Failed to load ApplicationContext for {}", context.split(' ').next()?))
}

/// A method that a framework calls to report on a test, under any build tool.
pub struct Hook {
    pub class: &'static str,
    pub method: &'static str,
    pub parameters: usize,
    /// The method of the agent's `Hooks` that gets the first `passed` arguments. With none, it
    /// gets the receiver.
    pub handler: &'static str,
    pub passed: u16,
}

const PLATFORM: &str = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
const ENGINE: &str = "org/junit/platform/engine/support/hierarchical/HierarchicalTestEngine";
const JUNIT4: &str = "org/junit/runner/notification/RunNotifier";
const JUNIT3: &str = "junit/framework/TestResult";
const TESTNG_FIXTURES: &str = "org/testng/TestRunner$ConfigurationListener";

pub const HOOKS: &[Hook] = &[
    hook(ENGINE, "execute", 1, "platformExecuting", 1),
    hook(PLATFORM, "executionStarted", 1, "platformStarted", 1),
    hook(PLATFORM, "executionSkipped", 2, "platformSkipped", 2),
    hook(PLATFORM, "executionFinished", 2, "platformFinished", 2),
    hook("org/junit/runners/ParentRunner", "run", 1, "junit4Running", 0),
    hook("junit/framework/TestSuite", "run", 1, "junit3Running", 0),
    hook("org/testng/TestRunner", "run", 0, "testNgRunning", 0),
    hook(JUNIT4, "fireTestStarted", 1, "junit4Started", 1),
    hook(JUNIT4, "fireTestFailure", 1, "junit4Failed", 1),
    hook(JUNIT4, "fireTestAssumptionFailed", 1, "junit4Assumed", 1),
    hook(JUNIT4, "fireTestIgnored", 1, "junit4Ignored", 1),
    hook(JUNIT4, "fireTestFinished", 1, "junit4Finished", 1),
    hook(JUNIT3, "startTest", 1, "junit3Started", 1),
    hook(JUNIT3, "addError", 2, "junit3Failed", 2),
    hook(JUNIT3, "addFailure", 2, "junit3Failed", 2),
    hook(JUNIT3, "endTest", 1, "junit3Finished", 1),
    hook("org/testng/internal/TestListenerHelper", "runTestListeners", 2, "testNgResult", 1),
    hook("org/testng/internal/Invoker", "runTestListeners", 2, "testNgResult", 1),
    hook(TESTNG_FIXTURES, "onConfigurationFailure", 1, "testNgFixtureFailed", 1),
];

const fn hook(
    class: &'static str,
    method: &'static str,
    parameters: usize,
    handler: &'static str,
    passed: u16,
) -> Hook {
    Hook { class, method, parameters, handler, passed }
}
