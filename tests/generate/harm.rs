//! A generated test is safe and true wherever it runs, and generating again blesses no regression.

use std::fs;
use std::path::Path;

use regex::Regex;
use tempfile::TempDir;

use crate::support::{Outcome, fixture, jglean, run, scratch_copy, write};
use crate::{compile_and_run, from_env, generate, jars, report};

const FEES: &str = "src/main/java/demo/Fees.java";
const FEES_TESTS: &str = "src/test/java/demo/FeesGeneratedTest.java";
const FEE: &str = "public int fee(int age) { if (age >= 65) return 0; return age < 18 ? 5 : 10; }";
const PAYER: &str = "public String payer() { return System.getProperty(\"user.name\"); }";

fn text_of(folder: &Path) -> String {
    let files = fs::read_dir(folder).unwrap();
    files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect()
}

/// A copy of `tests/cases/worldly`, with a resource that Git ignores.
fn worldly() -> TempDir {
    let root = scratch_copy(&fixture("cases/worldly"));
    write(root.path(), ".gitignore", "local.key");
    write(root.path(), "src/main/resources/local.key", "made-up-secret");
    write(root.path(), "src/main/resources/shared.txt", "shared");
    root
}

/// The methods in such a copy whose names start so.
fn methods(root: &TempDir, prefix: &str) -> Vec<String> {
    let sources = text_of(&root.path().join("src/main/java/worldly"));
    let declaration = Regex::new(&format!(r" ({prefix}[A-Z]\w*)\(")).unwrap();
    let names: Vec<_> = declaration.captures_iter(&sources).map(|it| it[1].to_owned()).collect();
    assert!(!names.is_empty());
    names
}

#[test]
#[ignore = "needs JDKs"]
fn no_test_depends_on_the_world_or_changes_it() {
    let declared = Regex::new(r"class (\w+GeneratedTest)").unwrap();
    for jdk in ["JDK8", "JDK17", "JDK25"] {
        let root = worldly();
        // It needs records and `Set.of`.
        if jdk == "JDK8" {
            fs::remove_file(root.path().join("src/main/java/worldly/Platform.java")).unwrap();
        }
        let mut command = generate(root.path(), "worldly.*");
        command.env("JAVA_HOME", from_env(jdk)).env("WORLDLY_TOKEN", "made-up-secret");
        let stopped = run(command.arg("--classpath").arg(jars("junit4"))).json().to_string();
        let tests = text_of(&root.path().join("src/test/java/worldly"));
        let pins = |method: &String| {
            let calls = tests.lines().filter(|line| line.contains(&format!(".{method}(")));
            calls.filter(|line| line.contains("assert")).any(|it| !it.contains("assertNotNull"))
        };
        for method in methods(&root, "unsafe") {
            assert!(!tests.contains(&method) && stopped.contains(&method), "{jdk}: {method}");
        }
        assert_eq!(methods(&root, "varying").into_iter().find(pins), None, "{jdk}: {tests}");
        assert_eq!(methods(&root, "safe").into_iter().find(|it| !pins(it)), None, "{jdk}: {tests}");
        assert!(!tests.contains("made-up-secret"));
        let classes = declared.captures_iter(&tests).map(|it| format!("worldly.{}", &it[1]));
        let classes = Vec::from_iter(classes).join(" ");
        fs::create_dir(root.path().join("classes")).unwrap();
        fs::rename(
            root.path().join("src/main/resources/shared.txt"),
            root.path().join("classes/shared.txt"),
        )
        .unwrap();
        fs::remove_dir_all(root.path().join("src/main/resources")).unwrap();
        let elsewhere = format!("-Dline.separator=\r\n org.junit.runner.JUnitCore {classes}");
        compile_and_run(root.path(), jdk, "junit4", &elsewhere);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn randoop_is_kept_from_the_same_and_from_branches_that_the_search_missed() {
    let root = worldly();
    let hidden = "package worldly; public class Hidden { public static boolean unsafeRarely(String key) { \
                  return key.hashCode() * 7919 == 123456789 && new java.io.File(key).delete(); } }";
    write(root.path(), "src/main/java/worldly/Hidden.java", hidden);
    run(jglean().current_dir(&root).args(["randoop", "--class", "worldly.*", "-o", "kit"]))
        .succeeded();
    let read = |file: &str| fs::read_to_string(root.path().join("kit").join(file)).unwrap();
    let omitted = read("omitted-methods.txt");
    for method in [methods(&root, "unsafe"), methods(&root, "varying")].concat() {
        assert!(omitted.contains(&format!(".{method}(")), "{method} is not in {omitted}");
    }
    assert!(!omitted.contains("safeSquare"));
    assert_eq!(read("omitted-fields.txt"), "worldly.Environment.TOKEN\n");
}

#[test]
#[ignore = "needs a JDK"]
fn a_test_may_log_but_leaves_the_logging_as_it_was() {
    let root = tempfile::tempdir().unwrap();
    let source = r#"import ch.qos.logback.classic.*; import org.slf4j.LoggerFactory; import org.slf4j.MDC;
        public class Audit {
            static final Logger LOG = (Logger) LoggerFactory.getLogger("audit");
            public static int enter() { MDC.put("user", "a"); return 1; }
            public static int silence() { LOG.setLevel(Level.OFF); return 2; }
            public static int visit() { MDC.put("user", "a"); LOG.info("seen"); MDC.remove("user"); return 3; }
        }"#;
    write(root.path(), "src/main/java/Audit.java", source);
    let class = report(&mut generate(root.path(), "Audit"), "logback");
    let stopped = class["stopped"]["global"].as_array().unwrap().iter().map(|it| &it["name"]);
    assert_eq!(Vec::from_iter(stopped), ["enter", "silence"]);
    assert!(text_of(&root.path().join("src/test/java")).contains("assertEquals(3, Audit.visit())"));
}

struct Fees(TempDir);

impl Fees {
    fn generate(&self, members: &str, flags: &[&str]) -> Outcome {
        write(self.0.path(), FEES, format!("package demo; public class Fees {{ {members} }}"));
        let mut command = generate(self.0.path(), "demo.Fees");
        run(command
            .env("JAVA_HOME", from_env("JDK8"))
            .args(flags)
            .arg("--classpath")
            .arg(jars("junit4")))
    }

    fn tests(&self) -> String {
        fs::read_to_string(self.0.path().join(FEES_TESTS)).unwrap()
    }

    fn of_first_release() -> Self {
        let fees = Self(tempfile::tempdir().unwrap());
        write(
            fees.0.path(),
            FEES_TESTS,
            fs::read(fixture("cases/stored/FeesGeneratedTest.java")).unwrap(),
        );
        fees
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_changed_answer_keeps_the_file_until_it_is_forced() {
    let fees = Fees(tempfile::tempdir().unwrap());
    fees.generate(FEE, &[]).succeeded();
    let formatted = fees.tests().replace("    ", "\t").replace("(0, new", "(0,\n\tnew");
    let formatted = format!("// Copyright\n{formatted}");
    write(fees.0.path(), FEES_TESTS, &formatted);
    let broken = FEE.replace(">=", ">");
    let refused = fees.generate(&broken, &[]);
    let told = ["assertEquals(0, new Fees().fee(65));", "expected:<0> but was:<10>", "--force"];
    assert!(told.iter().all(|it| refused.stderr.contains(it)), "{}", refused.stderr);
    assert_eq!((refused.status, fees.tests()), (Some(1), formatted.clone()));
    let endless = fees.generate(&FEE.replace("return 0", "for (;;) {}").replace("{};", "{}"), &[]);
    assert!(endless.stderr.contains("it would now run too long"), "{}", endless.stderr);
    assert_eq!(fees.tests(), formatted);
    fees.generate(&broken, &["--force"]).succeeded();
    assert!(
        fees.tests().starts_with("// Copyright\n")
            && fees.tests().contains("assertEquals(10, new Fees().fee(65))")
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_file_of_the_first_release_is_run_too_and_loses_only_unsafe_or_obsolete_tests() {
    let fees = Fees::of_first_release();
    assert_eq!(fees.generate(&format!("{} {PAYER}", FEE.replace(">=", ">")), &[]).status, Some(1));
    let class = fees.generate(&format!("{FEE} {PAYER}"), &[]).json()["classes"][0].take();
    assert_eq!(class["withdrawn"], serde_json::json!(["payerReturnsString"]));
    assert!(fees.tests().contains("fee(65)") && !fees.tests().contains("somebody"));
    let class = Fees::of_first_release().generate(FEE, &[]).json()["classes"][0].take();
    assert_eq!(class["obsolete"], serde_json::json!(["payerReturnsString"]));
}

#[test]
#[ignore = "needs a JDK"]
fn a_class_whose_loading_could_do_harm_gets_no_tests() {
    let root = tempfile::tempdir().unwrap();
    let source = "public class Cache { static { java.io.File old = new java.io.File(\"old\"); \
                  if (old.exists()) old.delete(); } public static int size() { return 1; } }";
    write(root.path(), "src/main/java/Cache.java", source);
    write(
        root.path(),
        "src/main/java/Cash.java",
        "public class Cash { public int size() { return 1; } }",
    );
    let class = report(&mut generate(root.path(), "Ca*"), "junit4");
    assert_eq!([&class["status"], &class["stopped"]["read"][0]["name"]], ["empty", "<clinit>"]);
}
