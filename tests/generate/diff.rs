//! `jglean diff`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{jglean, run, write};
use crate::{compile_and_run, jars};

/// The folders `old` and `now`. In the source, `«a|b»` is `a` in the one and `b` in the other.
fn versions(sources: &[(&str, &str)]) -> TempDir {
    let (folder, edit) =
        (TempDir::new().unwrap(), regex::Regex::new("«([^|]*)\\|([^»]*)»").unwrap());
    for (class, source) in sources {
        for (version, part) in [("old", "$1"), ("now", "$2")] {
            let path = format!("{version}/src/main/java/demo/{class}.java");
            write(
                folder.path(),
                &path,
                format!("package demo; {}", edit.replace_all(source, part)),
            );
        }
    }
    folder
}

fn diff(folder: &Path, framework: &str) -> Command {
    let mut command = jglean();
    command.current_dir(folder).args(["diff", "--root", "now", "--fixed-root", "old"]);
    command.arg("--classpath").arg(jars(framework));
    command
}

/// Each as its kind, the line of its confirmed cause, and what it says.
fn differences(answer: &Value) -> Vec<String> {
    let line = |it: &Value| {
        assert_eq!(it["cause"]["confirmed"], true, "{it}");
        let text = |key: &str| it[key].as_str().unwrap().replace('\n', " ");
        let [kind, call, before, after] = ["kind", "call", "before", "after"].map(text);
        format!("{kind} {}: {call}: {before} -> {after}", it["cause"]["line"])
    };
    answer["differences"].as_array().unwrap().iter().map(line).collect()
}

const FARE: &str = r#"public class Fare {
    private static final int NIGHT = «30|35»;
    public static int of(int age, int km) {
        if (km < 0) throw new IllegalArgumentException(«"negative"|"below `zero`"»);
        if (age «>=|>» 6517) return 0;
        return «km * 2|km + km»;
    }
    public static int atNight() { return NIGHT; }
    private static int unused() { return «1|2»; }
    public static void «gone(long one)|added(String one)» {}
}"#;

#[test]
fn without_an_old_version_it_says_what_to_pass() {
    let folder = versions(&[("Fare", FARE)]);
    run(jglean().arg("diff").current_dir(folder.path().join("now"))).failed_with("pass --against");
}

#[test]
fn no_change_needs_no_build_and_a_wrong_name_is_refused() {
    let folder = versions(&[("Same", "class Same {}")]);
    let diff = || {
        let mut command = jglean();
        command.current_dir(&folder).args(["diff", "--root", "now", "--fixed-root", "old"]);
        command
    };
    assert!(run(diff().arg("--exit-code")).succeeded().stdout.contains("no proof"));
    run(diff().args(["--class", "Same"])).failed_with("names include the package");
}

#[test]
#[ignore = "needs a JDK"]
fn each_cause_is_reported_once_with_its_simplest_call_and_a_test() {
    let folder = versions(&[("Fare", FARE)]);
    let flags = ["--format", "json", "-o", "old/src/test/java"];
    let answer = run(diff(folder.path(), "junit4").args(flags)).json();
    assert_eq!(
        differences(&answer),
        [
            "result 2: Fare.atNight(): 30 -> 35",
            "result 5: Fare.of(6517, 1): 0 -> 2",
            r#"message 4: Fare.of(0, -1): throws IllegalArgumentException: "negative" -> throws IllegalArgumentException: "below `zero`""#
        ]
    );
    let path = answer["differences"][0]["cause"]["path"].as_str().unwrap();
    assert!(Path::new(path).ends_with("now/src/main/java/demo/Fare.java"), "{path}");
    let unreached = answer["unreached"].as_array().unwrap();
    assert!(unreached.iter().all(|it| it["line"] != 6), "{answer}");
    assert!(unreached.iter().any(|it| it["line"] == 9), "{answer}");
    assert_eq!(
        answer["signatures"],
        json!({"added": ["void demo.Fare.added(String)"], "removed": ["void demo.Fare.gone(long)"]})
    );
    let old = folder.path().join("old");
    compile_and_run(&old, "JDK17", "junit4", "org.junit.runner.JUnitCore demo.FareDiffTest");
}

#[test]
#[ignore = "needs a JDK"]
fn time_chance_identity_and_private_structure_are_no_differences_and_harm_is_stopped() {
    let source = r#"import java.util.*; public class Quiet {
        private final «ArrayList|LinkedList»<String> items = new «ArrayList|LinkedList»<>();
        public void add(String item) { items.add(item); }
        public List<String> getItems() { return «items|new ArrayList<>(items)»; }
        public static long now() { return System.«currentTimeMillis|nanoTime»(); }
        public static double dice() { return Math.random()«| / 2»; }
        public static int id() { return «new Object()|Quiet.class».hashCode(); }
        public static int size(String «text|words») { return «text|words».length()«| + 0»; }
        public static boolean wipe() { return «false|new java.io.File("KEPT").delete()»; }
    }"#;
    let outside = TempDir::new().unwrap();
    let kept = write(outside.path(), "kept.txt", "kept");
    let folder = versions(&[("Quiet", &source.replace("\"KEPT\"", &format!("{kept:?}")))]);
    let output = run(diff(folder.path(), "junit4").arg("--exit-code")).succeeded().stdout;
    assert!(output.contains("No difference found in 1 class"), "{output}");
    assert!(output.contains("wipe would now"), "{output}");
    assert_eq!(fs::read_to_string(kept).unwrap(), "kept");
}

#[test]
#[ignore = "needs a JDK and Git"]
fn a_call_on_a_collaborator_differs_against_the_last_commit() {
    let mailer = "public interface Mailer { void send(String to, int cents); }";
    let service = r#"public class BillingService {
        private final Mailer mailer;
        public BillingService(Mailer mailer) { this.mailer = mailer; }
        public void remind(String to, int cents) {
            if (cents > «0|100») mailer.send(to, cents);
        }
    }"#;
    let folder = versions(&[("Mailer", mailer), ("BillingService", service)]);
    let (root, file) = (folder.path().join("old"), "src/main/java/demo/BillingService.java");
    for words in ["init -q", "add .", "-c user.name=a -c user.email=a@localhost commit -qm Old"] {
        run(Command::new("git").args(words.split(' ')).current_dir(&root)).succeeded();
    }
    fs::copy(folder.path().join("now").join(file), root.join(file)).unwrap();
    let mut command = jglean();
    command.current_dir(&root).args(["diff", "--exit-code", "--format", "markdown", "--classpath"]);
    let outcome = run(command.arg(jars("services")));
    assert_eq!(outcome.status, Some(1), "{}", outcome.stderr);
    for words in [
        "1 difference in 1 class against `HEAD`",
        "Now: `does not call send`",
        &format!("Cause: `{file}:5`"),
    ] {
        assert!(outcome.stdout.contains(words), "{}", outcome.stdout);
    }
}
