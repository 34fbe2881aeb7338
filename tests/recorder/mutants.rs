//! A test with no good version is run again as mutants, which must do no harm and claim no more than they show.

use std::fs;

use serde_json::Value;

use crate::project::GitProject;
use crate::support::run;
use crate::tools::{classpath, from_env};

const FARE: &str = "class Fare { static int of(int age) {
int cents = 0;
for (int zone = 0; zone < 2; zone++) {
cents += 150;
}
if (age > 65) {
cents = 0;
}
return cents; } }";

fn project(main: &str, test: &str) -> GitProject {
    let project = GitProject::new();
    project.write("src/main/java/Fare.java", main);
    project.write("src/test/java/FareTest.java", test);
    project
}

fn junit4(body: &str) -> String {
    format!(
        "import static org.junit.Assert.*; public class FareTest {{
         @org.junit.Test public void testAdult() throws Exception {{ assertEquals(300, Fare.of(30)); }}
         @org.junit.Test public void testSenior() throws Exception {{ {body} }} }}"
    )
}

/// Each as `LINE: REASON`.
fn suspects(project: &GitProject, (jdk, library): (&str, &str), flags: &[&str]) -> Vec<String> {
    let mut command =
        project.jglean(&["explain", "--alone", "--format=json", "--test=FareTest#testSenior"]);
    command.arg("--classpath").arg(classpath(&[], &[library])).env("JAVA_HOME", from_env(jdk));
    let report = run(command.args(flags)).json();
    assert_eq!(report["verdict"], "failed");
    let row = |it: &Value| format!("{}: {}", it["line"], it["reason"].as_str().unwrap());
    report["suspects"].as_array().unwrap().iter().map(row).collect()
}

fn claims_a_pass(suspects: &[String]) -> bool {
    assert!(!suspects.is_empty());
    suspects.iter().any(|it| it.contains("test passes"))
}

#[test]
#[ignore = "needs three JDKs and jars"]
fn each_framework_and_jdk_finds_the_condition() {
    let of_junit4 = junit4("assertEquals(0, Fare.of(65));");
    let of_junit3 = of_junit4
        .replace("@org.junit.Test", "")
        .replace("FareTest", "FareTest extends junit.framework.TestCase");
    let of_jupiter = of_junit4
        .replace("junit.Test", "junit.jupiter.api.Test")
        .replace("junit.Assert", "junit.jupiter.api.Assertions");
    let of_testng = of_junit4
        .replace("junit.Test", "testng.annotations.Test")
        .replace("junit.Assert", "testng.AssertJUnit");
    let ways = [
        (of_junit3, ("JDK8", "junit4")),
        (of_jupiter, ("JDK25", "junit5")),
        (of_testng, ("JDK17", "testng")),
    ];
    for (test, way) in ways {
        // One mutant of the loop never ends, and another makes the test pass too.
        let found = suspects(&project(FARE, &test), way, &[]);
        assert!(
            found.contains(&"6: the test passes if this condition is true".into()),
            "{way:?}: {found:#?}"
        );
    }
    assert!(!claims_a_pass(&suspects(
        &project(FARE, &of_junit4),
        ("JDK17", "junit4"),
        &["--no-confirm"]
    )));
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_skipped_call_is_named_with_its_visit() {
    let main = "class Fare { static int of(int age) { return 300; }
        static String zones(int count) { StringBuilder text = new StringBuilder();
        for (char zone : \"ABC\".toCharArray()) { text.append(zone);
        text.append(','); }
        return text.toString(); } }";
    let found = suspects(
        &project(main, &junit4("assertEquals(\"A,B,C\", Fare.zones(3));")),
        ("JDK17", "junit4"),
        &[],
    );
    let reason = "4: the test passes if this call of append is skipped on visit 3 of 3; no passing test of the class runs it";
    assert_eq!(found[0], reason);
}

#[test]
#[ignore = "needs a JDK and jars"]
fn neither_a_mutant_nor_another_test_changes_a_file() {
    let delete = "new java.io.File(\"ledger\").delete();";
    let by_mutant =
        project(&FARE.replace("\ncents = 0;", delete), &junit4("assertEquals(0, Fare.of(65));"));
    let other = junit4("assertEquals(0, Fare.of(65));")
        .replace("assertEquals(300", &format!("{delete} assertEquals(300"));
    for project in [by_mutant, project(FARE, &other)] {
        project.write("ledger", "kept");
        let before = project.files();
        assert!(!suspects(&project, ("JDK17", "junit4"), &[]).is_empty());
        assert!(project.files() == before);
    }
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_test_that_leaves_its_jvm_runs_once() {
    let logs =
        "try (java.io.Writer log = new java.io.FileWriter(\"log\", true)) { log.write('x'); }";
    let project = project(FARE, &junit4(&format!("{logs} assertEquals(0, Fare.of(65));")));
    assert!(!claims_a_pass(&suspects(&project, ("JDK17", "junit4"), &[])));
    assert_eq!(fs::read_to_string(project.root().join("log")).unwrap(), "x");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_pass_that_the_mutant_did_not_cause_is_not_claimed() {
    for passes in ["runs > 4", "runs == 3"] {
        let test =
            junit4(&format!("runs++; int fare = Fare.of(65); assertTrue({passes} || fare < 0);"));
        let test = test.replace("FareTest {", "FareTest { static int runs;");
        let main = FARE.replace("return cents", "return Math.abs(cents)");
        let found = suspects(&project(&main, &test), ("JDK17", "junit4"), &[]);
        assert!(!claims_a_pass(&found), "{passes}: {found:#?}");
    }
}
