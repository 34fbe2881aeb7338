//! Recording through Maven and Gradle, and against a Git revision.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tempfile::TempDir;

use crate::project::{POM, git};
use crate::support::{fixture, run, scratch_copy, write};
use crate::tools::{classpath, compile, explain, input_lines, wait_for};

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

/// Has a unit test and an integration test. Each fails, or first hangs if the file `hang` exists.
fn project_with_a_server(build_file: &str, text: &str) -> TempDir {
    let project = tempfile::tempdir().unwrap();
    write(project.path(), build_file, text);
    write(project.path(), "src/main/java/demo/Sum.java", "package demo; class Sum {}");
    for class in ["SumTest", "SumIT"] {
        let source = format!(
            r#"package demo; import java.io.File; public class {class} {{
            @org.junit.Test public void adds() throws Exception {{
                if (new File("hang").renameTo(new File("hanging"))) Thread.currentThread().join();
                org.junit.Assert.assertEquals(5, 2 * 3); }}
            @org.junit.Test public void other() {{}} }}"#
        );
        write(project.path(), &format!("src/test/java/demo/{class}.java"), source);
    }
    project
}

/// The POM overrides every property that could keep our run out of the user's files.
fn maven_project(surefire: &str) -> TempDir {
    let step = |phase: &str, task: &str| {
        format!(
            "<execution><id>{task}</id><phase>{phase}-integration-test</phase>
             <goals><goal>run</goal></goals>
             <configuration><target><{task} file='server'/></target></configuration></execution>"
        )
    };
    let (start, stop) = (step("pre", "touch"), step("post", "delete"));
    let plugins = format!(
        "<plugins><plugin><artifactId>maven-surefire-plugin</artifactId>
           <version>{surefire}</version><configuration><runOrder>failedfirst</runOrder>
           <reportsDirectory>${{basedir}}/unit</reportsDirectory></configuration></plugin>
         <plugin><artifactId>maven-failsafe-plugin</artifactId><version>{surefire}</version>
           <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals>
           </execution></executions></plugin>
         <plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId>
           <version>0.8.12</version><configuration><skip>false</skip></configuration><executions>
           <execution><goals><goal>prepare-agent</goal></goals></execution></executions></plugin>
         <plugin><artifactId>maven-antrun-plugin</artifactId><version>3.1.0</version>
           <executions>{start}{stop}</executions></plugin></plugins></build></project>"
    );
    let head = POM.split("<plugins>").next().unwrap();
    let project = project_with_a_server("pom.xml", &format!("{head}{plugins}"));
    for report in ["unit/TEST-demo.SumTest.xml", "target/failsafe-reports/TEST-demo.SumIT.xml"] {
        write(project.path(), report, "<testsuite name='of the user'/>");
    }
    project
}

/// Each file with its time of change, but for what compiling and packaging make.
fn state(root: &Path) -> BTreeSet<(PathBuf, SystemTime)> {
    let made = ["classes", "maven-", "antrun", ".jar", ".gradle", "hang"];
    let is_made = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && made.iter().any(|it| entry.file_name().to_string_lossy().contains(it))
    };
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|it| !is_made(it));
    let files = entries.map(Result::unwrap).filter(|it| it.file_type().is_file());
    files.map(|it| (it.path().into(), it.metadata().unwrap().modified().unwrap())).collect()
}

#[track_caller]
fn assert_unchanged(root: &Path, before: &BTreeSet<(PathBuf, SystemTime)>) {
    let changed = &state(root) ^ before;
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
#[ignore = "needs Maven"]
fn no_version_of_surefire_writes_into_the_project() {
    for surefire in ["2.12.4", "2.22.2", "3.5.2"] {
        let project = maven_project(surefire);
        let before = state(project.path());
        let answer =
            run(explain(project.path(), "SumTest#adds").args(["--test", "SumIT#adds"])).json();
        assert_eq!([0, 1].map(|at| &answer["tests"][at]["verdict"]), ["failed"; 2], "{answer}");
        assert_unchanged(project.path(), &before);
    }
}

#[test]
#[ignore = "needs Maven"]
fn maven_cleans_up_after_a_hang_and_after_a_kill() {
    let project = maven_project("3.5.2");
    let (root, temporary) = (project.path(), tempfile::tempdir().unwrap());
    let before = state(root);
    write(root, "hang", "");
    let answer = run(explain(root, "SumIT#adds").args(["--timeout", "5"])).json();
    assert_eq!(answer["verdict"], "unfinished");
    assert_unchanged(root, &before);

    fs::rename(root.join("hanging"), root.join("hang")).unwrap();
    let mut command = explain(root, "SumIT#adds");
    let mut jglean = command.env("TMPDIR", temporary.path()).stderr(Stdio::null()).spawn().unwrap();
    wait_for(&root.join("hanging"), &mut jglean);
    assert!(root.join("server").exists());
    jglean.kill().unwrap();
    jglean.wait().unwrap();
    for _ in (0..1200).take_while(|_| root.join("server").exists()) {
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_unchanged(root, &before);
}

#[test]
#[ignore = "needs Gradle and jars"]
fn gradle_runs_the_finalizers_that_clean_up_and_not_those_that_report() {
    let jars = crate::tools::from_env("TOOLS").join("jars/junit4");
    let script = format!(
        "plugins {{ id 'java' }}
         dependencies {{ testImplementation fileTree({jars:?}) }}
         def server = file('server')
         tasks.register('start') {{ doLast {{ assert server.createNewFile() }} }}
         tasks.register('stop') {{ doLast {{ server.delete() }} }}
         tasks.register('again', Test) {{
             testClassesDirs = sourceSets.test.output.classesDirs
             classpath = sourceSets.test.runtimeClasspath
             ignoreFailures = true
             outputs.upToDateWhen {{ false }}
             finalizedBy 'stop'
         }}
         tasks.register('report', TestReport) {{
             testResults.from 'build/test-results/test/binary'
             mustRunAfter test
             outputs.upToDateWhen {{ false }}
             destinationDirectory = file('report')
         }}
         tasks.register('publish', Sync) {{
             from {{ test.binaryResultsDirectory.get().asFile.path }}
             into 'published'
         }}
         test {{ ignoreFailures = true; dependsOn 'start' }}
         test.finalizedBy 'again', 'report', 'publish'"
    );
    let project = project_with_a_server("build.gradle", &script);
    let root = project.path();
    write(root, "settings.gradle", "rootProject.name = 'sum'");
    let gradle_test = || {
        let mut gradle = Command::new("gradle");
        run(gradle.current_dir(root).args(["--no-daemon", "--console=plain", "test"])).succeeded()
    };
    gradle_test();
    let before = state(root);
    write(root, "hang", "");
    let answer = run(explain(root, "SumTest#adds").args(["--timeout", "5"])).json();
    assert_eq!(answer["verdict"], "unfinished");
    assert_unchanged(root, &before);
    let tasks = gradle_test().stdout;
    assert!(tasks.contains(":test UP-TO-DATE"), "{tasks}");
}

#[cfg(unix)]
#[test]
#[ignore = "needs a JDK"]
fn the_run_after_a_kill_repairs_a_report_that_was_overwritten() {
    use std::os::unix::fs::PermissionsExt;
    let (project, temporary) = (maven_project("3.5.2"), tempfile::tempdir().unwrap());
    let (root, report) = (project.path(), "target/surefire-reports/TEST-demo.SumTest.xml");
    write(root, report, "<testsuite><testcase classname='demo.SumTest' name='adds'/></testsuite>");
    let script = format!(
        "#!/bin/sh\necho ours > {report}\ntouch hanging\nwhile [ -e hanging ]; do sleep 0.1; done"
    );
    fs::set_permissions(write(root, "mvnw", script), PermissionsExt::from_mode(0o755)).unwrap();
    let before = state(root);
    let mut command = explain(root, "SumTest#adds");
    let mut jglean = command.env("TMPDIR", temporary.path()).stderr(Stdio::null()).spawn().unwrap();
    wait_for(&root.join("hanging"), &mut jglean);
    jglean.kill().unwrap();
    jglean.wait().unwrap();
    fs::remove_file(root.join("hanging")).unwrap();
    let answer = run(crate::support::jglean().current_dir(root).arg("explain")).succeeded();
    assert!(answer.stdout.contains("none of the 1 tests"), "{answer:?}");
    assert_unchanged(root, &before);
}
