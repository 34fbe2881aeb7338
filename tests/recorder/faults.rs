//! Whatever goes wrong gets a clear message, and leaves no process or temporary file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Outcome, jglean, run, write};
use crate::tools::{classpath, compile, explain, from_env};

struct Project(TempDir);

impl Project {
    fn with_test(body: &str) -> Self {
        let project = Self(tempfile::Builder::new().prefix("a b+c").tempdir().unwrap());
        let source = format!(
            "package demo; import java.net.*; import java.nio.file.*;\npublic class OddTest {{\n\
             @org.junit.Test public void odd() throws Exception {{\nint before = 7;\n{body}\n}}}}"
        );
        write(project.0.path(), "src/test/java/demo/OddTest.java", source);
        for folder in ["temporary", "classes"] {
            fs::create_dir(project.path(folder)).unwrap();
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, test: &str) -> Command {
        let mut command = jglean();
        command.current_dir(&self.0).env("TMPDIR", self.path("temporary")).env_remove("CLASSPATH");
        command.args(["record", "--test", test, "-o", "run.jgt"]);
        command
    }

    fn on_classpath(&self, test: &str) -> Command {
        let mut command = self.command(test);
        command.arg("--classpath").arg(classpath(&[Path::new("classes")], &["junit4"]));
        command
    }

    fn finish(&self, command: &mut Command) -> Outcome {
        let outcome = run(command);
        assert_eq!(fs::read_dir(self.path("temporary")).unwrap().count(), 0);
        assert_eq!(self.path("run.jgt").exists(), outcome.status == Some(0), "{}", outcome.stderr);
        outcome
    }

    fn record(&self, flags: &[&str]) -> Outcome {
        self.finish(self.on_classpath("demo.OddTest#odd").args(flags))
    }

    #[track_caller]
    fn assert_partial(&self, flags: &[&str], words: &str) {
        let stderr = self.record(flags).succeeded().stderr;
        assert!(stderr.contains("the trace is partial") && stderr.contains(words), "{stderr}");
        let steps = run(jglean().arg("steps").arg(self.path("run.jgt"))).succeeded().stdout;
        assert!(steps.contains("before"), "{steps}");
    }
}

#[test]
fn no_jdk() {
    let project = Project::with_test("");
    let mut command = project.command("demo.OddTest#odd");
    command.args(["--classpath", "."]);
    project.finish(command.env_remove("JAVA_HOME").env("PATH", "")).failed_with("no JDK");
    project.finish(command.env("JAVA_HOME", "nowhere")).failed_with("JAVA_HOME is nowhere");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn nothing_to_run() {
    let project = Project::with_test("");
    project.finish(&mut project.command("demo.OddTest#odd")).failed_with("pass --classpath");
    project.finish(&mut project.on_classpath("demo.Gone#odd")).failed_with("no such test class");
    project
        .finish(&mut project.on_classpath("demo.OddTest#even"))
        .failed_with("the class has: odd");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn compile_error() {
    Project::with_test("int x = \"\";").record(&[]).failed_with("OddTest.java:5: error");
}

#[test]
#[ignore = "needs JDKs and jars"]
fn class_too_new() {
    let project = Project::with_test("");
    compile("JDK25", project.0.path(), &["junit4"], "-g", &project.path("classes"));
    let mut command = project.on_classpath("demo.OddTest#odd");
    project.finish(command.env("JAVA_HOME", from_env("JDK8"))).failed_with("too new");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn missing_debug_information() {
    let project = Project::with_test("");
    for (flag, words) in [("-g:none", "no line numbers"), ("-g:lines", "have no names")] {
        compile("JDK17", project.0.path(), &["junit4"], flag, &project.path("classes"));
        let stderr = project.record(&[]).succeeded().stderr;
        assert!(stderr.contains(words) && stderr.contains("javac -g"), "{stderr}");
    }
}

#[test]
#[ignore = "needs a JDK and jars"]
fn system_exit() {
    Project::with_test("System.exit(0);").assert_partial(&[], "System.exit");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn an_endless_loop_is_stopped() {
    Project::with_test("while (true) before++;")
        .assert_partial(&["--max-steps", "999"], "endless loop");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_hanging_test_is_stopped() {
    // The test holds a port, which is free again only if its JVM has gone.
    let project = Project::with_test(
        "ServerSocket held = new ServerSocket(0, 1, InetAddress.getByName(\"127.0.0.1\"));
         Files.write(Paths.get(\"port\"), (\"\" + held.getLocalPort()).getBytes());
         held.accept();",
    );
    project.assert_partial(&["--timeout", "10"], "timed out");
    let port: u16 = fs::read_to_string(project.path("port")).unwrap().parse().unwrap();
    std::net::TcpListener::bind(("127.0.0.1", port)).unwrap();
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_method_too_large_to_trace_still_runs() {
    let cells = "\"x\",".repeat(7000);
    let body = format!(
        "big(); }} void big() {{ org.junit.Assert.assertNotNull(new String[] {{{cells}}});"
    );
    let stderr = Project::with_test(&body).record(&[]).succeeded().stderr;
    assert!(
        stderr.contains("demo.OddTest.big: too large") && stderr.contains("passed"),
        "{stderr}"
    );
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_crash_in_the_set_up_of_one_class_is_not_blamed_on_another() {
    let root = tempfile::tempdir().unwrap();
    let class = |name: &str, body: &str| {
        let source = format!("import org.junit.*; public class {name} {{ {body} }}");
        write(root.path(), &format!("src/test/java/{name}.java"), source);
    };
    class(
        "ATest",
        "@BeforeClass public static void up() { Integer.parseInt(\"a\"); } @Test public void a() {}",
    );
    class("BTest", "@Test(expected = Error.class) public void b() { Integer.parseInt(\"1\"); }");
    let mut command = explain(root.path(), "ATest#a");
    command.args(["--test", "BTest#b", "--classpath"]).arg(classpath(&[], &["junit4"]));
    let tests = run(&mut command).json()["tests"].take();
    let classes = [0, 1].map(|at| tests[at]["output"]["class"].as_str());
    assert_eq!(classes, [Some("ATest"), Some("BTest")], "{tests}");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_cache_that_is_a_file_costs_no_answer_and_leaves_nothing() {
    let project = Project::with_test("");
    let cache = write(project.0.path(), "cache", "");
    let mut command = project.on_classpath("demo.OddTest#odd");
    let stderr = project.finish(command.env("XDG_CACHE_HOME", cache)).succeeded().stderr;
    assert!(stderr.contains("passed"), "{stderr}");
}

#[cfg(unix)]
#[test]
#[ignore = "needs a JDK and jars"]
fn what_a_run_keeps_is_private_and_is_swept_once_it_is_dead() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::with_test(
        "if (new java.io.File(\"started\").createNewFile()) Thread.sleep(60_000);",
    );
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let modes = || -> BTreeSet<u32> {
        let folders = fs::read_dir(project.path("temporary")).unwrap();
        folders.map(|it| mode(&it.unwrap().path())).collect()
    };
    let mut first = project.on_classpath("demo.OddTest#odd").spawn().unwrap();
    crate::tools::wait_for(&project.path("started"), &mut first);
    run(&mut project.on_classpath("demo.OddTest#odd")).succeeded();
    assert_eq!(modes(), [0o700].into(), "the folder of a live run stays");
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(modes(), [0o700].into());
    project.record(&[]).succeeded();
    assert_eq!(mode(&project.path("run.jgt")), 0o600);
}

#[test]
#[ignore = "needs a JDK and jars"]
fn jupiter_is_configured_without_its_launcher_too() {
    let root = tempfile::tempdir().unwrap();
    let test = "class OnceTest { int calls; @org.junit.jupiter.api.BeforeAll void open() { calls++; } \
                @org.junit.jupiter.api.Test void runs() { assert calls == 1; } }";
    write(root.path(), "src/test/java/OnceTest.java", test);
    let setting = "junit.jupiter.testinstance.lifecycle.default=per_class";
    write(root.path(), "src/test/resources/junit-platform.properties", setting);
    let mut command = explain(root.path(), "OnceTest#runs");
    let report = run(command.arg("--classpath").arg(classpath(&[], &["engine"]))).json();
    assert_eq!(report["verdict"], "passed", "{report}");
}
