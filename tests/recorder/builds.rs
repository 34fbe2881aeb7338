//! Recording through Maven and Gradle, and against a Git revision.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::project::{POM, git};
use crate::support::{fixture, run, scratch_copy, write};
use crate::tools::{classpath, compile, explain, input_lines};

const TEST: &str = "demo.FenceTest#measuresPerimeter";
const PROGRAM: &str = "src/main/java/demo/Fence.java";

fn version(name: &str) -> TempDir {
    scratch_copy(&fixture("cases/traces/arithmetic-locals").join(name))
}

/// A repository whose last commit works and has no test, and whose working tree has the bug.
fn repository_with_regression(build_file: Option<(&str, &str)>) -> TempDir {
    let project = version("buggy");
    let root = project.path();
    let bug = fs::read(root.join(PROGRAM)).unwrap();
    fs::copy(version("fixed").path().join(PROGRAM), root.join(PROGRAM)).unwrap();
    build_file.map(|(name, text)| write(root, name, text));
    git(root, &["init", "--quiet"]);
    git(root, &["add", "--", ".", ":!src/test"]);
    git(root, &["commit", "--quiet", "--message", "Good"]);
    write(root, PROGRAM, bug);
    project
}

#[track_caller]
fn assert_explained(report: &Value) {
    assert_eq!(report["output"]["value"], "56", "{report}");
    assert_eq!(report["output"]["fixedValue"], "22", "{report}");
    assert_eq!(input_lines(report), [10, 12]);
    assert_eq!(report["cause"]["line"], 5);
}

#[test]
#[ignore = "needs Maven"]
fn maven_with_its_own_arg_line() {
    let project = repository_with_regression(Some(("pom.xml", POM)));
    assert_explained(&run(explain(project.path(), TEST).args(["--against", "HEAD"])).json());
    run(&mut explain(project.path(), "demo.FenceTest#missing")).failed_with("no such test");
    write(project.path(), PROGRAM, "package demo; class Fence { int }");
    run(&mut explain(project.path(), TEST)).failed_with("does not compile");
}

#[test]
#[ignore = "needs Gradle and jars"]
fn gradle_with_the_program_in_another_module() {
    let (project, parts) = (tempfile::tempdir().unwrap(), version("buggy"));
    let root = project.path();
    let jars = crate::tools::from_env("TOOLS").join("jars/junit4");
    write(root, "settings.gradle", "rootProject.name = 'fence'\ninclude 'core', 'app'");
    write(root, "core/build.gradle", "plugins { id 'java' }");
    let dependencies = format!("implementation project(':core'), fileTree({jars:?})");
    write(
        root,
        "app/build.gradle",
        format!("plugins {{ id 'java' }}\ndependencies {{ {dependencies} }}"),
    );
    for (module, file) in [("core", PROGRAM), ("app", "src/test/java/demo/FenceTest.java")] {
        write(&root.join(module), file, fs::read(parts.path().join(file)).unwrap());
    }
    let trace = root.join("run.jgt");
    let mut record = crate::support::jglean();
    run(record.current_dir(root).args(["record", "--test", TEST, "-o"]).arg(&trace)).succeeded();
    let steps = run(crate::support::jglean().arg("steps").arg(&trace)).succeeded().stdout;
    assert!(steps.contains("half"), "the other module is traced: {steps}");
    let report = run(explain(root, TEST).arg(&trace)).json();
    assert_eq!((&report["output"]["value"], input_lines(&report)), (&"56".into(), vec![10, 12]));
}

#[test]
#[ignore = "needs a JDK and jars"]
fn against_leaves_the_repository_and_the_classes_alone() {
    let (project, classes) = (repository_with_regression(None), tempfile::tempdir().unwrap());
    let root = project.path();
    compile("JDK17", root, &["junit4"], "-g", classes.path());
    let state = || {
        let files =
            [root.join(".git/index"), root.join(PROGRAM), classes.path().join("demo/Fence.class")];
        (
            git(root, &["--no-optional-locks", "status", "--short"]),
            files.map(|it| fs::read(it).unwrap()),
        )
    };
    let before = state();
    let against = |revision: &str| {
        let mut command = explain(root, TEST);
        command.arg("--classpath").arg(classpath(&[classes.path()], &["junit4"]));
        run(command.arg(format!("--against={revision}")))
    };
    assert_explained(&against("HEAD").json());
    against("no-such-branch").failed_with("`no-such-branch` is not a revision");
    against("--empty").failed_with("is not a revision");
    assert!(before == state());
}

#[test]
#[ignore = "needs a JDK and jars"]
fn classes_older_than_their_sources_are_not_run() {
    let (project, classes) = (version("fixed"), tempfile::tempdir().unwrap());
    compile("JDK17", project.path(), &["junit4"], "-g", classes.path());
    write(project.path(), PROGRAM, fs::read(version("buggy").path().join(PROGRAM)).unwrap());
    let mut command = explain(project.path(), "FenceTest#measuresPerimeter");
    command.env("CLASSPATH", classpath(&[classes.path()], &["junit4"]));
    let report = run(&mut command).json();
    assert_eq!((&report["test"], &report["output"]["value"]), (&TEST.into(), &"56".into()));
}
