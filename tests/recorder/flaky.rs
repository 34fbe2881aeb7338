//! Tests that fail only sometimes: after another test, or by chance.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{GitProject, POM};
use crate::support::run;

fn sample() -> GitProject {
    let (project, case) = (GitProject::new(), Path::new("tests/cases/sometimes"));
    for file in walkdir::WalkDir::new(case).into_iter().flatten().filter(|it| it.path().is_file()) {
        let path = file.path().strip_prefix(case).unwrap().to_str().unwrap();
        project.write(path, &fs::read_to_string(file.path()).unwrap());
    }
    project
}

fn build(project: &GitProject, arguments: &[&str]) {
    let mut maven = Command::new("mvn");
    maven.current_dir(project.root()).args(["--batch-mode", "test"]).args(arguments);
    maven.output().unwrap();
}

fn explain(project: &GitProject, arguments: &[&str]) -> Value {
    let printed = run(project.jglean(&["explain", "--brief"]).args(arguments)).succeeded().stdout;
    serde_json::from_str(&printed).unwrap()
}

fn place(answer: &Value) -> String {
    let (path, line) = (answer["cause"]["path"].as_str(), &answer["cause"]["line"]);
    format!("{}:{line}", path.unwrap_or_else(|| panic!("{answer}")).rsplit('/').next().unwrap())
}

#[test]
#[ignore = "needs Maven"]
fn the_write_of_an_earlier_test_is_named() {
    let project = sample();
    build(&project, &["-Dtest=EarlyTest,LateTest"]);
    let all = explain(&project, &[]);
    let summary = |it: &Value| json!([it["test"], it["cause"]["polluters"], place(it)]);
    assert_eq!(
        Value::from_iter(all["tests"].as_array().unwrap().iter().map(summary)),
        json!([
            ["demo.LateTest#chargesInFull", ["demo.EarlyTest#discounts"], "Shop.java:23"],
            ["demo.LateTest#greetsStrangers", ["demo.EarlyTest#greets"], "Shop.java:34"],
            [
                "demo.LateTest#opensAtMidnight",
                ["demo.EarlyTest#opensInKathmandu"],
                "EarlyTest.java:33"
            ],
            ["demo.LateTest#paysInEuros", ["demo.EarlyTest#paysInPounds"], "EarlyTest.java:25"],
        ])
    );

    let leaning = explain(&project, &["--test", "LateTest#welcomes"]);
    assert_eq!(leaning["cause"]["leansOn"], json!(["demo.EarlyTest#opens"]));
    assert_eq!(place(&leaning), "Shop.java:51");
    assert_eq!(leaning["output"]["message"], "expected \"Welcome to Rome\" but was null");

    let alone = explain(&project, &["--test", "LateTest#paysInEuros", "--alone"]);
    assert_eq!((&alone["verdict"], &alone["cause"]), (&json!("passed"), &Value::Null));
    assert_eq!(alone["buildFailure"]["message"], "expected: <EUR> but was: <GBP>");

    let shop = "src/main/java/demo/Shop.java";
    project.write(shop, &fs::read_to_string(project.root().join(shop)).unwrap());
    let edited = explain(&project, &["--test", "LateTest#paysInEuros"]);
    assert!(edited["notes"].to_string().contains("Shop.java has changed since"), "{edited}");
}

#[test]
#[ignore = "needs Maven"]
fn the_draw_that_decides_is_named() {
    let project = sample();
    for (test, expected, words) in [
        ("hasATicket", "Luck.java:12", "the clock"),
        ("theFirstWins", "Luck.java:21", "an order"),
        ("countsAVisit", "Luck.java:35", "threads"),
    ] {
        let answer = explain(&project, &["--test", &format!("LuckCheck#{test}"), "--repeat", "60"]);
        assert_eq!((place(&answer), &answer["cause"]["kind"]), (expected.into(), &json!("chance")));
        assert!(answer["cause"]["message"].as_str().unwrap().contains(words), "{answer}");
        assert!(answer["cause"]["runs"]["failed"].as_u64() > Some(0), "{answer}");
    }
    let steady = explain(&project, &["--test", "LateTest#paysInEuros", "--repeat", "3"]);
    assert_eq!(
        steady["notes"].as_array().unwrap().last().unwrap(),
        "alone it passes in all of 3 runs; raise --repeat for more"
    );
}

#[test]
#[ignore = "needs Maven"]
fn a_failure_that_passed_on_a_retry_is_shown() {
    let project = GitProject::new();
    project.write("pom.xml", POM);
    project.write(
        "src/test/java/OnceTest.java",
        "public class OnceTest {
            @org.junit.Test public void fails() throws Exception {
                org.junit.Assert.assertFalse(\"the first time\", new java.io.File(\"seen\").createNewFile());
            }
        }",
    );
    build(&project, &["-Dsurefire.rerunFailingTestsCount=1"]);
    let answer = &explain(&project, &["--alone"])["tests"][0];
    let expected = json!({"exception": "java.lang.AssertionError", "message": "the first time", "passedOnRetry": true});
    assert_eq!((&answer["verdict"], &answer["buildFailure"]), (&json!("passed"), &expected));
}

#[test]
#[ignore = "needs Maven"]
fn a_test_that_starts_a_process_runs_only_once_more() {
    let project = GitProject::new();
    let outside = tempfile::tempdir().unwrap();
    let log = outside.path().join("log");
    project.write("pom.xml", POM);
    let test = |class: &str, body: &str| {
        let method = format!("@org.junit.Test public void runs() throws Exception {{ {body} }}");
        project.write(
            &format!("src/test/java/{class}.java"),
            &format!("public class {class} {{ {method} }}"),
        );
    };
    let sends = format!(
        "new ProcessBuilder(\"sh\", \"-c\", \"echo >> {}\").start().waitFor();",
        log.display()
    );
    test("ATest", &format!("{sends} System.setProperty(\"sent\", \"true\");"));
    test("BTest", "org.junit.Assert.assertFalse(Boolean.getBoolean(\"sent\"));");
    build(&project, &["-Dsurefire.runOrder=alphabetical"]);
    let answer = explain(&project, &["--test", "BTest#runs"]);
    assert!(answer["notes"].to_string().contains("pass --confirm to try those"), "{answer}");
    assert_eq!(fs::read_to_string(&log).unwrap(), "\n\n");
    let answer = explain(&project, &["--test", "BTest#runs", "--confirm"]);
    assert_eq!(answer["cause"]["polluters"], json!(["ATest#runs"]));
}
