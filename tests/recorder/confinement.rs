//! A trial runs a program that nobody wrote, so it may do only what the real runs did.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use serde_json::Value;

use crate::project::{GitProject, POM};
use crate::support::{run, write};
use crate::tools::{classpath, from_env};

const STORE: &str = "src/main/java/Store.java";
const IMPORTS: &str = "import java.io.*; import java.net.*; import java.nio.file.*; \
                       import java.nio.channels.*;";

/// A project whose test does `work`, and fails today because of an edit on line 3.
fn project_that_does(work: &str) -> GitProject {
    let store = |slots: u32| {
        format!(
            "{IMPORTS} class Store {{ static int slots() throws Exception {{\n{work}\nreturn {slots}; }} }}"
        )
    };
    let project = project_with(&store(4));
    project.write(STORE, &store(5));
    project
}

fn project_with(good: &str) -> GitProject {
    let project = GitProject::new();
    let test = "public class StoreTest { @org.junit.Test public void counts() throws Exception {\n\
                org.junit.Assert.assertEquals(4, Store.slots()); } }";
    project.write("src/test/java/StoreTest.java", test);
    project.write("pom.xml", POM);
    project.commit(STORE, good);
    project
}

/// A refactoring moves "/scratch" from a constant to its use. The likeliest change undone by itself
/// makes `harm` fall on the folder above.
fn half_refactored(data: &Path, harm: &str) -> GitProject {
    let store = |constant: &str, used: &str, extra: u32| {
        format!(
            "{IMPORTS} class Store {{\nstatic final String DIR = {data:?}{constant};\n\
             static int slots() throws Exception {{\n\
             Path file = Paths.get(DIR{used}, \"ledger\"); Files.write(Paths.get({data:?}, \"scratch/ledger\"), new byte[1]); {harm}\n\
             return Limits.slots() + {extra}; }} }}\n\
             class Limits {{ static int slots() {{\nreturn 4 + {extra}; }} }}"
        )
    };
    let project = project_with(&store(" + \"/scratch\"", "", 0));
    project.write(STORE, &store("", " + \"/scratch\"", 1));
    project
}

fn explain(project: &GitProject, jdk: &str, flags: &[&str]) -> (Value, String) {
    let mut command = project.jglean(&["explain", "--format=json", "--against=HEAD", "--verbose"]);
    command.args(["--test", "StoreTest#counts"]).env("JAVA_HOME", from_env(jdk));
    if !flags.contains(&"--build=maven") {
        command.arg("--classpath").arg(classpath(&[], &["junit4"]));
    }
    let outcome = run(command.args(flags));
    let log = outcome.stderr.clone();
    (outcome.json(), log)
}

fn is_confirmed(report: &Value) -> bool {
    report["cause"]["confirmed"] == true
}

#[test]
#[ignore = "needs JDKs and jars"]
fn a_trial_is_stopped_before_it_harms_what_both_versions_keep() {
    let secure = "try (DirectoryStream<Path> in = Files.newDirectoryStream(file.getParent())) { \
                  ((SecureDirectoryStream<Path>) in).deleteFile(file.getFileName()); }";
    let linked = "Path link = Files.createTempDirectory(\"own\").resolve(\"link\"); \
                  Files.write(Files.createLink(link, file), new byte[0]);";
    for (jdk, harm) in [
        ("JDK17", linked),
        ("JDK8", "new FileWriter(file.toFile()).close();"),
        (
            "JDK8",
            "Files.move(file, file.resolveSibling(\"old\"), StandardCopyOption.REPLACE_EXISTING);",
        ),
        ("JDK17", "try { Files.delete(file); } catch (Throwable swallowed) {}"),
        ("JDK17", "file.toFile().deleteOnExit();"),
        (
            "JDK25",
            "Thread other = new Thread(() -> file.toFile().delete()); other.start(); other.join();",
        ),
        ("JDK25", "new RandomAccessFile(file.toFile(), \"rw\").setLength(0);"),
        ("JDK25", secure),
    ] {
        let data = tempfile::tempdir().unwrap();
        let ledger = write(data.path(), "ledger", "the only copy");
        fs::create_dir(data.path().join("scratch")).unwrap();
        let (report, log) = explain(&half_refactored(data.path(), harm), jdk, &[]);
        assert_eq!(fs::read_to_string(ledger).unwrap(), "the only copy", "{harm}");
        assert!(log.contains("stopped with") && is_confirmed(&report), "{harm}\n{log}");
    }
}

#[test]
#[ignore = "needs JDKs, jars and Maven"]
fn ordinary_files_and_servers_of_its_own_cost_no_proof() {
    let outside = tempfile::tempdir().unwrap();
    let work = format!(
        "Files.delete(Files.createTempFile(Files.createTempDirectory(Paths.get({0:?}), \"a\"), \"b\", null)); \
         File.createTempFile(\"own\", null).deleteOnExit(); new FileWriter(\"here.txt\").close(); \
         new FileWriter(new File({0:?}, \"log\"), true).close(); \
         try (ServerSocket old = new ServerSocket(0, 1, InetAddress.getLoopbackAddress()); \
              ServerSocketChannel modern = ServerSocketChannel.open().bind(new InetSocketAddress(\"127.0.0.1\", 0))) {{ \
             SocketChannel.open(old.getLocalSocketAddress()).close(); \
             new Socket(\"localhost\", modern.socket().getLocalPort()).close(); }}",
        outside.path()
    );
    for (jdk, flags) in [("JDK8", &[][..]), ("JDK17", &["--build=maven"]), ("JDK25", &[])] {
        let (report, log) = explain(&project_that_does(&work), jdk, flags);
        assert!(is_confirmed(&report), "{jdk}: {}\n{log}", report["notes"]);
    }
}

#[test]
#[ignore = "needs JDKs and jars"]
fn a_test_that_reaches_outside_gets_trials_only_on_request() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port();
    let address = format!("new InetSocketAddress(\"127.0.0.1\", {port})");
    let connects = format!("connect to localhost:{port}");
    for (jdk, work, reason, connections) in [
        ("JDK8", format!("new Socket().connect({address});"), &*connects, 2),
        ("JDK25", format!("SocketChannel.open({address}).close();"), &connects, 2),
        (
            "JDK17",
            "new ProcessBuilder(\"git\", \"version\").start().waitFor();".into(),
            "run `git`",
            0,
        ),
    ] {
        let project = project_that_does(&work);
        let (report, log) = explain(&project, jdk, &[]);
        assert_eq!(
            [&report["cause"]["line"], &report["cause"]["confirmed"]],
            [&Value::from(3), &false.into()]
        );
        assert!(report["notes"].to_string().contains(reason), "{}", report["notes"]);
        assert_eq!(server.incoming().take_while(Result::is_ok).count(), connections, "{log}");
        assert!(is_confirmed(&explain(&project, jdk, &["--confirm"]).0), "{work}");
        server.incoming().take_while(Result::is_ok).for_each(drop);
    }
}

#[test]
#[ignore = "needs a JDK and jars"]
fn what_only_one_real_run_did_needs_confirm() {
    let outside = tempfile::tempdir().unwrap();
    let store = |name: &str| {
        format!(
            "{IMPORTS} class Store {{ static int slots() throws Exception {{\nString name = \"{name}\";\n\
             new FileWriter(new File({:?}, name)).close(); return name.length(); }} }}",
            outside.path()
        )
    };
    let project = project_with(&store("four"));
    project.write(STORE, &store("three"));
    let (report, _) = explain(&project, "JDK17", &[]);
    assert!(!is_confirmed(&report) && report["notes"].to_string().contains("a trial was stopped"));
    assert!(is_confirmed(&explain(&project, "JDK17", &["--confirm"]).0));
}
