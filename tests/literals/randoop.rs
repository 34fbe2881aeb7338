//! Real Randoop 4.3.4, whose class path is in `RANDOOP_CLASSPATH`.

use std::env;
use std::process::Command;

use crate::Project;
use crate::check::{BAD_LINES, GOOD_LINES, record};
use crate::support::{Outcome, fixture, run, scratch_copy};

fn compiled_example() -> Project {
    let project = Project(scratch_copy(&fixture("example")));
    let sources = ["src/main/java/demo/Gate.java", "src/main/java/demo/Limits.java"];
    run(Command::new("javac").current_dir(project.root()).args(["-d", "classes"]).args(sources))
        .succeeded();
    project
}

fn randoop(project: &Project, literals: &str, attempts: u32) -> Outcome {
    let randoop = env::var_os("RANDOOP_CLASSPATH").expect("RANDOOP_CLASSPATH is not set");
    let classpath = env::join_paths(env::split_paths(&randoop).chain(["classes".into()])).unwrap();
    run(Command::new("java")
        .current_dir(project.root())
        .arg("-cp")
        .arg(classpath)
        .args(["randoop.main.Main", "gentests", "--testclass=demo.Gate", "--time-limit=0"])
        .args([format!("--attempted-limit={attempts}"), format!("--literals-file={literals}")]))
}

#[test]
#[ignore = "needs Randoop in RANDOOP_CLASSPATH, and a JDK"]
fn the_export_reaches_branches_that_randoop_misses_alone() {
    let project = compiled_example();
    let reached = |literals| {
        randoop(&project, literals, 500).succeeded();
        let tests = project.read("RegressionTest0.java");
        ["opened by the password", "opened by a ticket", "too heavy"].map(|answer| {
            tests.lines().any(|line| line.contains("assertEquals") && line.contains(answer))
        })
    };
    project.write("none.txt", "");
    assert_eq!(reached("none.txt"), [false; 3]);
    project.run("literals -o ours.txt").succeeded();
    assert_eq!(reached("ours.txt"), [true; 3]);
}

#[test]
#[ignore = "needs Randoop in RANDOOP_CLASSPATH, and a JDK"]
fn check_reports_an_error_exactly_where_randoop_aborts() {
    let project = compiled_example();
    for lines in BAD_LINES.chunks(1).chain([GOOD_LINES]) {
        project.write("f", record("demo.Gate", lines));
        let is_error = project.run("check f").stdout.contains(": error: ");
        assert_eq!(is_error, randoop(&project, "f", 1).status != Some(0), "{lines:?}");
    }
}

#[test]
fn an_export_before_a_build_fails() {
    let project = Project(scratch_copy(&fixture("example")));
    project
        .run("literals --classpath target/classes -o ours.txt")
        .failed_with("build the project first");
    assert!(!project.root().join("ours.txt").exists());
}

#[test]
#[ignore = "needs Randoop in RANDOOP_CLASSPATH, and a JDK"]
fn the_printed_command_works_as_printed() {
    let project = compiled_example();
    let said = project.run("literals --classpath classes -o ours.txt").succeeded().stderr;
    std::fs::copy(
        env::var_os("RANDOOP_CLASSPATH").unwrap(),
        project.root().join("randoop-all.jar"),
    )
    .unwrap();
    let command = format!("{} --time-limit=0 --attempted-limit=500", said.lines().last().unwrap());
    run(Command::new("sh").current_dir(project.root()).args(["-c", &command])).succeeded();
    assert!(project.read("RegressionTest0.java").contains("opened by the password"));
}

#[test]
#[ignore = "needs Randoop in RANDOOP_CLASSPATH, and a JDK"]
fn one_command_runs_randoop_with_what_the_search_found() {
    let project = Project(scratch_copy(&fixture("cases/generate")));
    let mut command = project.command("randoop --class shop.Tariff -o kit --time-limit 60 --jar");
    run(command
        .arg(env::var_os("RANDOOP_CLASSPATH").unwrap())
        .args(["--", "--attempted-limit=300"]))
    .succeeded();
    assert!(project.read("kit/tests/RegressionTest0.java").contains("TariffRandoopValues."));
}
