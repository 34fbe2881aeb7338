//! `jglean generate` and `jglean randoop`, with the JDKs and jars of `.ci/suites/generate.sh`.

#[path = "../support/mod.rs"]
mod support;

use std::ffi::OsString;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use support::{fixture, jglean, run, scratch_copy, write};
use tempfile::TempDir;

const TARIFF_TESTS: &str = "src/test/java/shop/TariffGeneratedTest.java";

fn from_env(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_else(|| panic!("set {name}, as .ci/run does")).into()
}

fn jars(folder: &str) -> OsString {
    from_env("TOOLS").join("jars").join(folder).join("*").into()
}

fn shop() -> TempDir {
    scratch_copy(&fixture("cases/generate"))
}

fn generate(root: &Path, class: &str) -> Command {
    let mut command = jglean();
    command.current_dir(root).args(["generate", "--format", "json", "--class", class]);
    command
}

/// The report on the one class, generated for the framework in a folder of jars.
fn report(command: &mut Command, framework: &str) -> Value {
    run(command.arg("--classpath").arg(jars(framework))).json()["classes"][0].take()
}

/// Compiles the project with no warning, and runs `java` with these arguments.
fn compile_and_run(root: &Path, jdk: &str, framework: &str, arguments: &str) {
    let classpath = env::join_paths(["classes".into(), jars(framework)]).unwrap();
    let files =
        walkdir::WalkDir::new(root.join("src")).into_iter().map(|it| it.unwrap().into_path());
    let tool = |name: &str| {
        let mut command = Command::new(from_env(jdk).join("bin").join(name));
        command.current_dir(root).arg("-cp").arg(&classpath);
        command
    };
    fs::create_dir_all(root.join("classes")).unwrap();
    run(tool("javac")
        .args(["-Xlint:all,-path,-classfile", "-Werror", "-d", "classes"])
        .args(files.filter(|it| it.is_file())))
    .succeeded();
    let outcome = run(tool("java").args(arguments.split(' ')));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stdout);
}

#[test]
fn a_wrong_name_is_refused_before_anything_runs() {
    let root = scratch_copy(&fixture("example"));
    run(&mut generate(root.path(), "Gate")).failed_with("names include the package");
    run(&mut generate(root.path(), "demo.GateTest")).failed_with("is test code");
}

#[test]
#[ignore = "needs JDKs"]
fn every_branch_is_reached_for_each_framework_and_jdk() {
    let test = "shop.TariffGeneratedTest";
    for (jdk, framework, arguments) in [
        ("JDK8", "junit4", format!("org.junit.runner.JUnitCore {test}")),
        (
            "JDK17",
            "testng",
            format!("org.testng.TestNG -usedefaultlisteners false -testclass {test}"),
        ),
        (
            "JDK25",
            "junit5",
            format!(
                "org.junit.platform.console.ConsoleLauncher execute --fail-if-no-tests -c {test}"
            ),
        ),
    ] {
        let root = shop();
        let class =
            report(generate(root.path(), "shop.Tariff").env("JAVA_HOME", from_env(jdk)), framework);
        assert_eq!(
            (&class["branches"], &class["coveredBranches"]),
            (&12.into(), &12.into()),
            "{jdk}: {class}"
        );
        compile_and_run(root.path(), jdk, framework, &arguments);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_seed_fixes_the_tests_and_an_edit_protects_them() {
    let root = shop();
    let generated = || {
        report(generate(root.path(), "shop.Tariff").arg("--seed=7"), "junit4");
        fs::read_to_string(root.path().join(TARIFF_TESTS)).unwrap()
    };
    let first = generated();
    assert_eq!(first, generated());
    let edited = first + "// mine\n";
    let path = write(root.path(), TARIFF_TESTS, &edited);
    run(generate(root.path(), "shop.Tariff").arg("--classpath").arg(jars("junit4")))
        .failed_with("pass --force");
    assert_eq!(fs::read_to_string(path).unwrap(), edited);
}

#[test]
#[ignore = "needs a JDK"]
fn nothing_is_asserted_that_depends_on_time_place_identity_or_order() {
    let root = shop();
    report(&mut generate(root.path(), "shop.Moody"), "junit4");
    let tests =
        fs::read_to_string(root.path().join("src/test/java/shop/MoodyGeneratedTest.java")).unwrap();
    let pins =
        |method: &str| tests.lines().any(|it| it.contains("assertEquals") && it.contains(method));
    assert!(pins("twice("), "{tests}");
    assert!(
        !["now(", "day(", "zone(", "identity(", "next(", "dice("].into_iter().any(pins),
        "{tests}"
    );
    let elsewhere = "-Duser.timezone=Asia/Tehran -Duser.language=fr org.junit.runner.JUnitCore shop.MoodyGeneratedTest";
    compile_and_run(root.path(), "JDK17", "junit4", elsewhere);
}

#[test]
#[ignore = "needs JDKs"]
fn harmful_and_endless_calls_cost_only_themselves() {
    let (root, listener) = (shop(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (kept, made) = (write(root.path(), "kept.txt", "kept"), root.path().join("made.txt"));
    let port = listener.local_addr().unwrap().port();
    let source = format!(
        r#"import java.io.*; import java.nio.file.*;
        public class Risky {{
            public static void save() throws Exception {{ new FileOutputStream({made:?}).close(); }}
            public static void wipe() throws Exception {{ Files.delete(Paths.get({kept:?})); }}
            public static void call() throws Exception {{ new java.net.Socket("127.0.0.1", {port}).close(); }}
            public static void spawn() throws Exception {{ new ProcessBuilder("touch", {made:?}).start().waitFor(); }}
            public static void quit() {{ System.exit(3); }}
            public static void spin() {{ while (true) {{}} }}
            public static Object eat() {{ return new long[2000000000]; }}
            public static boolean backtrack() {{ return "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa".matches("(.*a){{30}}b"); }}
            public static int sign(int number) {{ return number < 0 ? -1 : 1; }}
        }}"#
    );
    write(root.path(), "src/main/java/Risky.java", source);
    for jdk in ["JDK8", "JDK25"] {
        let class =
            report(generate(root.path(), "Risky").env("JAVA_HOME", from_env(jdk)), "junit4");
        let stopped: Vec<_> =
            class["stopped"].as_object().unwrap().keys().map(String::as_str).collect();
        for hazard in ["file", "network", "process", "exit", "steps", "memory", "hang"] {
            assert!(stopped.contains(&hazard), "{jdk}: no {hazard} in {stopped:?}");
        }
        assert_eq!(class["coveredBranches"], 2, "{jdk}");
    }
    listener.set_nonblocking(true).unwrap();
    assert!(kept.exists() && !made.exists() && listener.accept().is_err());
}

#[test]
#[ignore = "needs a JDK"]
fn code_that_reads_a_file_gets_one() {
    let root = shop();
    let source = r#"public class Notes { public static boolean isDone(java.nio.file.Path file) throws Exception {
        return java.nio.file.Files.readAllLines(file).get(0).equals("done") ? true : false; } }"#;
    write(root.path(), "src/main/java/Notes.java", source);
    assert_eq!(report(&mut generate(root.path(), "Notes"), "junit4")["coveredBranches"], 2);
    compile_and_run(
        root.path(),
        "JDK17",
        "junit4",
        "org.junit.runner.JUnitCore NotesGeneratedTest",
    );
}

#[test]
#[ignore = "needs JDKs"]
fn awkward_classes_are_covered() {
    let root = shop();
    for jdk in ["JDK8", "JDK25"] {
        let mut command = generate(root.path(), "awkward.*");
        command.env("JAVA_HOME", from_env(jdk)).arg("--classpath").arg(jars("junit4"));
        let classes = run(&mut command).json()["classes"].take();
        let covered: Vec<_> = (classes.as_array().unwrap().iter())
            .filter(|it| it["branches"] != 0 && it["coveredBranches"] == it["branches"])
            .map(|it| format!("{}GeneratedTest", it["class"].as_str().unwrap()))
            .collect();
        assert_eq!(covered.len(), 6, "{jdk}: {classes}");
        let arguments = format!("org.junit.runner.JUnitCore {}", covered.join(" "));
        compile_and_run(root.path(), jdk, "junit4", &arguments);
        fs::remove_dir_all(root.path().join("classes")).unwrap();
    }
}

#[test]
#[ignore = "needs a JDK"]
fn nothing_is_used_that_the_projects_release_lacks() {
    let root = shop();
    let source = "public class Era { public static int of(java.time.LocalDate day) { return day.getYear() == 1970 ? 1 : 0; } }";
    write(root.path(), "src/main/java/Era.java", source);
    let mut command = generate(root.path(), "Era");
    let class = report(command.args(["--javac-arg=--release", "--javac-arg=8"]), "junit4");
    assert_eq!([&class["coveredBranches"], &class["uncompilable"]], [2, 0], "{class}");
}

#[test]
#[ignore = "needs Maven"]
fn a_maven_module_gets_tests_that_its_build_runs() {
    let root = tempfile::tempdir().unwrap();
    let pom = |name: &str, rest: &str| {
        let properties = "<maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>";
        format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>{name}</artifactId><version>1</version><properties>{properties}</properties>{rest}</project>"
        )
    };
    let needs = "<dependencies>\
        <dependency><groupId>shop</groupId><artifactId>core</artifactId><version>1</version></dependency>\
        <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.12</version><scope>test</scope></dependency>\
        </dependencies><build><testSourceDirectory>checks</testSourceDirectory></build>";
    write(
        root.path(),
        "pom.xml",
        pom(
            "all",
            "<packaging>pom</packaging><modules><module>app</module><module>core</module></modules>",
        ),
    );
    write(root.path(), "core/pom.xml", pom("core", ""));
    write(root.path(), "app/pom.xml", pom("app", needs));
    write_modules(root.path());
    run(&mut generate(root.path(), "app.Till")).succeeded();
    assert!(root.path().join("app/checks/app/TillGeneratedTest.java").exists());
    let built =
        run(Command::new("mvn").current_dir(&root).args(["--batch-mode", "test"])).succeeded();
    assert!(built.stdout.contains("Running app.TillGeneratedTest"), "{}", built.stdout);
}

#[test]
#[ignore = "needs Gradle"]
fn a_gradle_module_gets_tests_for_its_framework() {
    let root = tempfile::tempdir().unwrap();
    let junit = from_env("TOOLS").join("jars/junit5");
    write(root.path(), "settings.gradle", "rootProject.name = 'shop'; include 'app', 'core'");
    write(root.path(), "core/build.gradle", "plugins { id 'java' }");
    let needs = format!("implementation project(':core'); testImplementation fileTree({junit:?})");
    write(
        root.path(),
        "app/build.gradle",
        format!("plugins {{ id 'java' }}\ndependencies {{ {needs} }}"),
    );
    write_modules(root.path());
    run(&mut generate(root.path(), "app.*")).succeeded();
    let tests =
        fs::read_to_string(root.path().join("app/src/test/java/app/TillGeneratedTest.java"))
            .unwrap();
    assert!(tests.contains("org.junit.jupiter") && tests.contains("Tariff.Zone."), "{tests}");
}

fn write_modules(root: &Path) {
    let tariff = fs::read(fixture("cases/generate/src/main/java/shop/Tariff.java")).unwrap();
    write(root, "core/src/main/java/shop/Tariff.java", tariff);
    let till = "package app; import shop.Tariff; public class Till { \
        public static int charge(Tariff.Zone zone) { \
        if (zone == null) throw new IllegalArgumentException(); return new Tariff().price(zone, 1); } }";
    write(root, "app/src/main/java/app/Till.java", till);
}

#[test]
#[ignore = "needs a JDK"]
fn randoop_gets_values_helpers_and_flags() {
    let root = shop();
    let randoop = || {
        run(jglean().current_dir(&root).args(["randoop", "--class", "shop.Tariff", "-o", "kit"]))
    };
    randoop().succeeded();
    let read = |file: &str| fs::read_to_string(root.path().join("kit").join(file)).unwrap();
    assert!(
        read("literals.txt").contains("int:2337") && read("methods.txt").contains("zoneAbroad()")
    );
    assert!(read("arguments").lines().all(|it| it.starts_with("--")));
    assert!(root.path().join("kit/classes/shop/TariffRandoopValues.class").exists());
    run(jglean().arg("check").arg(root.path().join("kit/literals.txt"))).succeeded();
    write(root.path(), "kit/methods.txt", "mine");
    randoop().failed_with("methods.txt was changed by hand");
}
