//! `jglean watch`: which tests a save runs, and what it says of them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::project::{GitProject, POM, git};
use crate::shop::{SHOP, TEST, good_shop, shop, test};
use crate::tools::classpath;

struct Watcher<'a> {
    project: &'a GitProject,
    child: Child,
    events: Receiver<Value>,
    /// Its temporary folder.
    scratch: tempfile::TempDir,
}

impl<'a> Watcher<'a> {
    /// Without `libraries`, the project's build is used.
    fn start(project: &'a GitProject, libraries: &[&str], arguments: &[&str]) -> Self {
        let mut command = project.jglean(&["watch", "--format", "json"]);
        if !libraries.is_empty() {
            command.arg("--classpath").arg(classpath(&[], libraries));
        }
        let scratch = tempfile::tempdir().unwrap();
        command.args(arguments).env("TMPDIR", project.root().with_extension("tmp"));
        fs::create_dir_all(project.root().with_extension("tmp")).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (lines, (sender, events)) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(serde_json::from_str(&it).unwrap()))
        });
        Self { project, child, events, scratch }
    }

    #[track_caller]
    fn next(&self, kind: &str) -> Value {
        loop {
            let event = self.events.recv_timeout(Duration::from_secs(240)).expect("an event comes");
            if event["event"] == kind {
                return event;
            }
            assert_eq!(event["event"], "explanation", "{event}");
        }
    }

    #[track_caller]
    fn save(&self, path: &str, text: &str) -> Value {
        self.project.write(path, text);
        self.next("verdicts")
    }

    #[track_caller]
    fn edit(&self, path: &str, old: &str, new: &str) -> Value {
        let text = fs::read_to_string(self.project.root().join(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        self.save(path, &text.replacen(old, new, 1))
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        Command::new("kill").arg(self.child.id().to_string()).status().unwrap();
        let status = self.child.wait().unwrap();
        let temporary = self.project.root().with_extension("tmp");
        let left = fs::read_dir(&temporary).unwrap().count();
        fs::remove_dir_all(temporary).unwrap();
        assert!(std::thread::panicking() || status.success() && left == 0, "{status}, {left} left");
    }
}

/// The methods of the tests that ran, and of those that fail.
fn methods(event: &Value) -> [String; 2] {
    assert_eq!(event["errors"], json!([]));
    ["ran", "failing"].map(|key| {
        let names = event[key].as_array().unwrap().iter();
        let mut names: Vec<_> =
            names.map(|it| it.as_str().unwrap().split('#').nth(1).unwrap()).collect();
        names.sort_unstable();
        names.join(" ")
    })
}

fn cause(event: &Value) -> Value {
    json!([event["cause"]["path"], event["cause"]["line"], event["cause"]["confirmed"]])
}

const PARTS: &str = "src/main/java/Parts.java";
const PARTS_CODE: &str = r#"import java.util.*;
class Limits { static final int MOST = 10; }
class Inlined { static int most() { return Limits.MOST; } }
class Table { static final int[] ROWS = {Rows.first()}; }
class Rows { static int first() { return 11; } }
class Lazy {
    private static Integer value;
    static int get() { if (value == null) { fill(); } return value; }
    private static void fill() { value = Slow.compute(); }
}
class Slow { static int compute() { return 12; } }
class Squares {
    static final Squares ONE = new Squares();
    private final Map<Integer, Integer> known = new HashMap<>();
    int of(int n) { if (!known.containsKey(n)) { known.put(n, square(n)); } return known.get(n); }
    private int square(int n) { return n * n; }
}
class Animal { int legs() { return 4; } }
class Bird extends Animal { /* nothing */ }
@Deprecated class Marked {}
class Texts { static String greeting() { return ResourceBundle.getBundle("texts").getString("hi"); } }
"#;

/// Each check stands in two classes, so that one of them comes after all is loaded and cached.
const CHECKS: [(&str, &str); 9] = [
    ("constant", "Inlined.most() == 10"),
    ("initialiser", "Table.ROWS[0] == 11"),
    ("lazy", "Lazy.get() == 12"),
    ("cache", "Squares.ONE.of(3) == 9"),
    ("inherited", "new Bird().legs() == 4"),
    ("annotation", "Marked.class.isAnnotationPresent(Deprecated.class)"),
    ("resource", "getClass().getResourceAsStream(\"/a.txt\").read() == 'a'"),
    ("file", "java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(\"data.txt\"))[0] == 'a'"),
    ("bundle", "Texts.greeting().equals(\"hello\")"),
];

fn a_save_runs_the_tests_that_reach_it(library: &str, annotation: &str) {
    let project = GitProject::new();
    project.write(PARTS, PARTS_CODE);
    project.write("src/test/resources/a.txt", "a");
    project.write("data.txt", "a");
    project.write("src/main/resources/texts.properties", "hi=hello");
    for (class, number) in [("OneTest", 1), ("OtherTest", 2)] {
        let method = |(name, check)| {
            format!(
                "@{annotation} public void {name}{number}() throws Exception {{ assert {check}; }}\n"
            )
        };
        let methods = String::from_iter(CHECKS.map(method));
        project.write(
            &format!("src/test/java/{class}.java"),
            &format!("public class {class} {{\n{methods}}}"),
        );
    }
    let watcher = Watcher::start(&project, &[library], &["--no-confirm"]);
    let first = watcher.next("verdicts");
    assert_eq!((first["ran"].as_array().unwrap().len(), &first["failing"]), (18, &json!([])));
    let edits = [
        ("constant", PARTS, "MOST = 10", "MOST = 20"),
        ("initialiser", PARTS, "return 11", "return 21"),
        ("lazy", PARTS, "return 12", "return 22"),
        ("cache", PARTS, "n * n", "n + n"),
        ("inherited", PARTS, "/* nothing */", "int legs() { return 2; }"),
        ("annotation", PARTS, "@Deprecated ", "/* new */"),
        ("resource", "src/test/resources/a.txt", "a", "b"),
        ("file", "data.txt", "a", "b"),
    ];
    for (name, path, old, new) in edits {
        let both = format!("{name}1 {name}2");
        assert_eq!(methods(&watcher.edit(path, old, new)), [&*both, &both]);
        assert_eq!(methods(&watcher.edit(path, new, old)), [&*both, ""]);
    }
    let bundle = watcher.edit("src/main/resources/texts.properties", "hello", "bye");
    assert_eq!(methods(&bundle)[1], "bundle1 bundle2");
    let moved = watcher.edit(PARTS, "class Limits", "// A comment.\nclass Limits");
    assert_eq!(
        (methods(&moved), &moved["changed"]),
        (["".into(), "bundle1 bundle2".into()], &json!([PARTS]))
    );
    fs::remove_file(project.root().join("data.txt")).unwrap();
    assert_eq!(methods(&watcher.next("verdicts"))[1], "bundle1 bundle2 file1 file2");
}

#[test]
#[ignore = "needs a JDK"]
fn a_save_runs_the_junit_4_tests_that_reach_it() {
    a_save_runs_the_tests_that_reach_it("junit4", "org.junit.Test");
}

#[test]
#[ignore = "needs a JDK"]
fn a_save_runs_the_junit_5_tests_that_reach_it() {
    a_save_runs_the_tests_that_reach_it("junit5", "org.junit.jupiter.api.Test");
}

#[test]
#[ignore = "needs a JDK"]
fn a_failure_is_held_against_the_files_on_which_it_last_passed() {
    let project = good_shop();
    project.write(TEST, &test("assertEquals(35, Shop.price(10));"));
    project.write(SHOP, &shop("3", "5"));
    let watcher = Watcher::start(&project, &["junit4"], &[]);
    assert_eq!(methods(&watcher.next("verdicts")), ["prices", ""]);
    assert_eq!(methods(&watcher.save(SHOP, &shop("3", "6"))), ["prices", "prices"]);
    assert_eq!(cause(&watcher.next("explanation")), json!([SHOP, 4, true]));
    drop(watcher);

    // The next process knows the verdicts, and that version.
    let watcher = Watcher::start(&project, &["junit4"], &[]);
    assert_eq!(methods(&watcher.next("verdicts")), ["prices", "prices"]);
    assert_eq!(watcher.next("explanation")["good"], "the last passing version");
    assert_eq!(methods(&watcher.save(SHOP, &shop("3", "5"))), ["prices", ""]);
    drop(watcher);
    assert_eq!(methods(&Watcher::start(&project, &["junit4"], &[]).next("verdicts")), ["", ""]);
    project.write(SHOP, &shop("4", "5"));
    assert_eq!(
        methods(&Watcher::start(&project, &["junit4"], &[]).next("verdicts")),
        ["prices", "prices"]
    );
}

#[test]
#[ignore = "needs a JDK"]
fn no_mishap_ends_it() {
    let project = good_shop();
    let watcher = Watcher::start(&project, &["junit4"], &["--timeout", "2", "--no-confirm"]);
    watcher.next("verdicts");
    let error = &watcher.save(SHOP, &shop("2", "fee"))["errors"][0];
    assert_eq!((&error["path"], &error["line"]), (&json!(SHOP), &json!(4)));
    for mishap in ["System.exit(3);", "while (grams > 0) {}", "Runtime.getRuntime().halt(1);"] {
        let broken = shop(&format!("2; {mishap}"), "5");
        assert_eq!(methods(&watcher.save(SHOP, &broken)), ["prices", "prices"], "{mishap}");
    }
    git(project.root(), &["checkout", "--quiet", "--force", "-b", "other"]);
    assert_eq!(methods(&watcher.next("verdicts")), ["prices", ""]);
}

#[test]
#[ignore = "needs a JDK"]
fn a_newer_save_cancels_the_older_work() {
    let project = good_shop();
    let mut watcher = Watcher::start(&project, &["junit4"], &["--timeout", "1000"]);
    watcher.next("verdicts");
    let sign = watcher.scratch.path().join("sleeps");
    let sleeps = format!("new java.io.File({sign:?}).createNewFile(); Thread.sleep(1000000);");
    project.write(TEST, &test(&sleeps).replace("prices", "sleeps"));
    crate::tools::wait_for(&sign, &mut watcher.child);
    assert_eq!(methods(&watcher.save(TEST, &test("").replace("prices", "wakes"))), ["wakes", ""]);
}

#[test]
#[ignore = "needs a JDK"]
fn a_test_that_reaches_outside_runs_again_only_if_it_is_named() {
    let project = good_shop();
    let starts = "@org.junit.Test public void starts() throws Exception { \
        new ProcessBuilder(\"true\").start().waitFor(); Shop.price(1); }";
    project.write(TEST, &test(&format!("Shop.price(1); }} {starts} void unused() {{")));
    let watcher = Watcher::start(&project, &["junit4"], &[]);
    assert_eq!(methods(&watcher.next("verdicts")), ["prices starts", ""]);
    let next = watcher.save(SHOP, &shop("3", "5"));
    assert_eq!(
        (&next["ran"], &next["outOfDate"]),
        (&json!(["ShopTest#prices"]), &json!(["ShopTest#starts"]))
    );
    drop(watcher);
    let watcher = Watcher::start(&project, &["junit4"], &["--test", "ShopTest#starts"]);
    watcher.next("verdicts");
    assert_eq!(methods(&watcher.save(SHOP, &shop("4", "5"))), ["starts", ""]);
}

/// It also writes a new value into the project each time, which must start no round.
fn follows_its_build(project: &GitProject, build_file: &str, [old, new]: [&str; 2]) {
    let writes = "java.nio.file.Files.write(java.nio.file.Paths.get(\"out.txt\"), (\"\" + System.nanoTime()).getBytes());";
    project.write(
        TEST,
        &test(&format!(
            "{writes} assertEquals(25 + Integer.getInteger(\"more\", 0), Shop.price(10));"
        )),
    );
    project.write("src/test/java/ShopIT.java", &test("fail();").replace("ShopTest", "ShopIT"));
    let watcher = Watcher::start(project, &[], &[]);
    assert_eq!(watcher.next("verdicts")["ran"], json!(["ShopTest#prices"]));
    project.write("src/main/java/.Shop.java.swp", "");
    let broken = watcher.save(SHOP, &shop("2", "6"));
    assert_eq!(
        (methods(&broken), &broken["changed"]),
        (["prices".into(), "prices".into()], &json!([SHOP]))
    );
    assert_eq!(cause(&watcher.next("explanation")), json!([SHOP, 4, true]));
    assert_eq!(methods(&watcher.edit(build_file, old, new)), ["prices", ""]);
    let added = test("").replace("ShopTest", "NewTest").replace("prices", "isNew");
    assert_eq!(methods(&watcher.save("src/test/java/NewTest.java", &added)), ["isNew", ""]);
    assert_ne!(watcher.edit(build_file, new, "<{")["errors"], json!([]));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn it_follows_maven() {
    let project = good_shop();
    project.write("pom.xml", POM);
    follows_its_build(&project, "pom.xml", ["-Xmx200m", "-Dmore=1"]);
}

#[test]
#[ignore = "needs a JDK and Gradle"]
fn it_follows_gradle() {
    let project = good_shop();
    let jars = classpath(&[], &["junit4"]).into_string().unwrap().replace("/*", "");
    let script = format!(
        "plugins {{ id 'java' }}\ndependencies {{ testImplementation fileTree({jars:?}) }}\n\
         test {{ exclude '**/*IT.class'; jvmArgs '-Xmx200m' }}"
    );
    project.write("build.gradle", &script);
    project.write("settings.gradle", "rootProject.name = 'shop'");
    follows_its_build(&project, "build.gradle", ["-Xmx200m", "-Dmore=1"]);
}

#[test]
#[ignore = "needs a JDK"]
fn a_test_that_flips_with_no_edit_is_marked() {
    let (project, outside) = (GitProject::new(), tempfile::tempdir().unwrap());
    let flag = outside.path().join("flag");
    let check = format!("assert !new java.io.File({flag:?}).exists();");
    let source =
        format!("public class ATest {{ @org.junit.Test public void flips() {{ {check} }} }}");
    project.write("src/test/java/ATest.java", &source);
    fs::write(&flag, "").unwrap();
    let first = Watcher::start(&project, &["junit4"], &[]).next("verdicts");
    assert_eq!((&first["failing"], &first["flaky"]), (&json!(["ATest#flips"]), &json!([])));
    fs::remove_file(flag).unwrap();
    let second = Watcher::start(&project, &["junit4"], &[]).next("verdicts");
    assert_eq!((&second["failing"], &second["flaky"]), (&json!([]), &json!(["ATest#flips"])));
}
