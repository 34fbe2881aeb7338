//! Tests for application code: collaborators, gaps, crashes, and what Lombok has written.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{fixture, run, scratch_copy, write};
use crate::{assert_snapshot, compile_and_run, from_env, generate, jars, report};

fn services() -> TempDir {
    scratch_copy(&fixture("cases/services"))
}

fn tests_of(root: &Path, class: &str) -> String {
    fs::read_to_string(root.join(format!("src/test/java/{class}GeneratedTest.java"))).unwrap()
}

#[test]
#[ignore = "needs a JDK"]
fn a_service_gets_mocks_and_only_the_tests_that_it_lacks() {
    let root = services();
    let class = report(&mut generate(root.path(), "orders.OrderService"), "services");
    assert_eq!([&class["coveredBranches"], &class["branches"]], [4, 4], "{class}");
    assert_eq!([&class["ownTests"]["tests"], &class["ownTests"]["coveredBranches"]], [1, 1]);
    assert_snapshot(root.path(), "orders.OrderService", "services");
    assert!(!tests_of(root.path(), "orders/OrderService").contains("nothing to order"));
    let launcher =
        "org.junit.platform.console.ConsoleLauncher execute --fail-if-no-tests -p orders";
    compile_and_run(root.path(), "JDK17", "services", launcher);
    report(generate(root.path(), "orders.OrderService").arg("--all"), "services");
    assert!(tests_of(root.path(), "orders/OrderService").contains("nothing to order"));
}

#[test]
#[ignore = "needs a JDK"]
fn what_lombok_wrote_gets_no_test() {
    let root = services();
    let class = report(&mut generate(root.path(), "orders.Order"), "services");
    assert_eq!([&class["coveredBranches"], &class["branches"]], [2, 2], "{class}");
    let tests = tests_of(root.path(), "orders/Order");
    assert_eq!(tests.matches("@Test").count(), tests.matches("void isBulk").count(), "{tests}");
}

#[test]
#[ignore = "needs a JDK"]
fn a_crash_is_reported_and_not_pinned_unless_our_null_caused_it() {
    let root = services();
    let class = report(&mut generate(root.path(), "orders.Rates"), "services");
    let findings = class["findings"].as_array().unwrap().iter();
    let told: Value = findings.map(|it| json!([it["line"], it["exception"], it["call"]])).collect();
    let expected = json!([
        [11, "java.lang.NullPointerException", "Rates.tax(\"a\");"],
        [15, "java.lang.ArithmeticException", "Rates.share(0, 0);"],
    ]);
    assert_eq!(told, expected);
    assert!(!tests_of(root.path(), "orders/Rates").contains("Exception"));
}

#[test]
#[ignore = "needs a JDK"]
fn a_logger_with_a_file_costs_no_test_and_writes_nothing() {
    let root = tempfile::tempdir().unwrap();
    let log = root.path().join("logs/audit.log");
    let configuration = format!(
        "<configuration><appender name='file' class='ch.qos.logback.core.FileAppender'><file>{}</file>\
         <encoder><pattern>%m</pattern></encoder></appender><root><appender-ref ref='file'/></root></configuration>",
        log.display()
    );
    write(root.path(), "src/main/resources/logback.xml", configuration);
    let source = r#"public class Audit { static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger("audit");
        public static int sign(int number) { LOG.info("asked"); return number < 0 ? -1 : 1; } }"#;
    write(root.path(), "src/main/java/Audit.java", source);
    assert_eq!(report(&mut generate(root.path(), "Audit"), "logback")["coveredBranches"], 2);
    assert!(!log.parent().unwrap().exists());
}

#[test]
#[ignore = "needs a JDK"]
fn the_version_in_a_librarys_manifest_is_not_pinned() {
    let root = tempfile::tempdir().unwrap();
    let library = "package stamps; public class Stamp { public static String version() {
        return Stamp.class.getPackage().getImplementationVersion(); } }";
    write(root.path(), "library/Stamp.java", library);
    let tool = |name: &str, arguments: &str| {
        let mut command = Command::new(from_env("JDK17").join("bin").join(name));
        run(command.current_dir(root.path().join("library")).args(arguments.split(' ')))
            .succeeded();
    };
    tool("javac", "--release 8 -d . Stamp.java");
    tool("jar", "cf stamps.jar stamps");
    let source = r#"public class Footer { public static String of(boolean isLong) {
        return isLong ? "made by " + stamps.Stamp.version() : "plain"; } }"#;
    write(root.path(), "project/src/main/java/Footer.java", source);
    let classpath =
        env::join_paths([root.path().join("library/stamps.jar").into(), jars("junit4")]);
    let project = root.path().join("project");
    run(generate(&project, "Footer").arg("--classpath").arg(classpath.unwrap())).succeeded();
    let tests = tests_of(&project, "Footer");
    assert!(tests.contains("plain") && !tests.contains("made by null"), "{tests}");
}

#[test]
#[ignore = "needs Maven"]
fn the_builds_formatter_lays_out_the_tests_and_no_other_file() {
    let root = tempfile::tempdir().unwrap();
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>\
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>\
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>\
        <build><plugins><plugin><groupId>io.spring.javaformat</groupId><artifactId>spring-javaformat-maven-plugin</artifactId>\
        <version>0.0.47</version></plugin></plugins></build></project>";
    write(root.path(), "pom.xml", pom);
    let source =
        "public class Sign { public static int of(int number) { return number < 0 ? -1 : 1; } }";
    let file = write(root.path(), "src/main/java/Sign.java", source);
    // The second run shows that the formatted file is still known as ours.
    for _ in 0..2 {
        run(generate(root.path(), "Sign").env("JAVA_HOME", from_env("JDK17"))).succeeded();
    }
    assert!(tests_of(root.path(), "Sign").contains("\n\t@Test\n"));
    assert_eq!(fs::read_to_string(file).unwrap(), source);
}
