//! Records real tests and holds the explanation against the right answer.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{fixture, run};
use crate::tools::{classpath, compile, explain, from_env, input_lines};

/// A test whose source carries its answer, as `tests/cases/recorded/README.md` describes.
struct Marked {
    test: String,
    output: String,
    inputs: Vec<u64>,
}

fn marked_cases(file: &Path) -> Vec<Marked> {
    let package = file.parent().unwrap().file_name().unwrap().display();
    let class = format!("{package}.{}", file.file_stem().unwrap().display());
    let source = fs::read_to_string(file).unwrap();
    let (mut cases, mut method, mut inputs) = (Vec::new(), "", Vec::new());
    for (number, line) in (1..).zip(source.lines()) {
        if let Some((_, declaration)) = line.split_once("void ") {
            method = declaration.split('(').next().unwrap();
        }
        let mark = line.split_once("// ").map_or("", |(_, mark)| mark);
        inputs.extend(mark.starts_with("input").then_some(number));
        if let Some((_, output)) = mark.split_once("=> ") {
            let (test, inputs) = (format!("{class}#{method}"), std::mem::take(&mut inputs));
            cases.push(Marked { test, output: output.into(), inputs });
        }
    }
    cases
}

/// Checks the cases of those test classes whose names start with `prefix`.
fn check_marked(project: &str, prefix: &str, jdk: &str, libraries: &[&str]) {
    let (root, classes) = (fixture("cases/recorded").join(project), tempfile::tempdir().unwrap());
    compile(jdk, &root, libraries, "-g", classes.path());
    let files = walkdir::WalkDir::new(root.join("src/test")).into_iter().map(Result::unwrap);
    let files = files.filter(|it| it.file_type().is_file());
    let files = files.filter(|it| it.file_name().to_str().unwrap().starts_with(prefix));
    let cases: Vec<Marked> = files.flat_map(|file| marked_cases(file.path())).collect();
    assert!(!cases.is_empty());
    let mut wrong = Vec::new();
    for Marked { test, output, inputs } in cases {
        let mut command = explain(&root, &test);
        command.args(["--no-confirm", "--classpath"]).arg(classpath(&[classes.path()], libraries));
        let outcome = run(command.env("JAVA_HOME", from_env(jdk)));
        wrong.extend(
            outcome
                .stderr
                .lines()
                .filter(|it| !it.starts_with("jglean: "))
                .map(|warning| format!("{test}: {warning}")),
        );
        let report = outcome.json();
        let (value, lines) = (&report["output"]["value"], input_lines(&report));
        if *value != output || lines != inputs || report["passed"] != false {
            wrong.push(format!("{test}: {value} from {lines:?}, not {output:?} from {inputs:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const CLASSIC: &[&str] = &["junit4", "testng", "assertj"];

#[test]
#[ignore = "needs JDK 8 and jars"]
fn junit4_and_testng_on_jdk_8() {
    check_marked("classic", "", "JDK8", CLASSIC);
}

#[test]
#[ignore = "needs JDK 25 and jars"]
fn junit4_on_jdk_25() {
    check_marked("classic", "Flow", "JDK25", CLASSIC);
}

#[test]
#[ignore = "needs JDK 17 and jars"]
fn junit5_on_jdk_17() {
    check_marked("modern", "", "JDK17", &["junit5"]);
}

#[test]
#[ignore = "needs JDK 25 and jars"]
fn junit6_on_jdk_25() {
    check_marked("modern", "Language", "JDK25", &["junit6"]);
}

#[test]
#[ignore = "needs JDK 17 and jars"]
fn junit5_without_its_launcher() {
    check_marked("modern", "Parameters", "JDK17", &["engine"]);
}

/// The report, if it is not the answer in the folder's `case.json`.
fn misexplained(case: &Path) -> Option<String> {
    let answer: Value = serde_json::from_slice(&fs::read(case.join("case.json")).unwrap()).unwrap();
    let [class, method] = ["testClass", "testMethod"].map(|key| answer[key].as_str().unwrap());
    let mut command = explain(&case.join("buggy"), &format!("{class}#{method}"));
    command.arg("--fixed-root").arg(case.join("fixed"));
    let report = run(command.arg("--classpath").arg(classpath(&[], CLASSIC))).json();

    let (cause, right_cause) = (&report["cause"], &answer["rootCause"]);
    let is_exact = report["passed"] == answer["buggyPassed"]
        && report["output"]["value"] == answer["output"]["value"]
        && input_lines(&report) == input_lines(&answer)
        && cause["class"] == right_cause["class"]
        && right_cause["lines"].as_array().is_none_or(|lines| lines.contains(&cause["line"]));
    (!is_exact).then(|| format!("{}: {report}", case.display()))
}

#[test]
#[ignore = "needs a JDK and jars"]
fn the_microbat_cases_are_exact_from_their_sources() {
    let entries = fs::read_dir(fixture("cases/traces")).unwrap().map(|it| it.unwrap().path());
    let cases: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    assert!(cases.len() >= 18);
    let wrong: Vec<String> = cases.par_iter().filter_map(|case| misexplained(case)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_search_of_rows_that_reaches_its_limit_gets_a_note() {
    let has_note = [3, 100].map(|count| {
        // JUnit converts each string to a number, so no row fits.
        let source = format!(
            "import org.junit.jupiter.params.*; class RowsTest {{
            static String[] rows() {{
                String[] rows = new String[{count}];
                for (int i = 0; i < rows.length; i++) rows[i] = \"\" + i;
                return rows; }}
            @ParameterizedTest @org.junit.jupiter.params.provider.MethodSource(\"rows\")
            void positive(int row) {{ org.junit.jupiter.api.Assertions.assertTrue(row > 0); }} }}"
        );
        let root = tempfile::tempdir().unwrap();
        crate::support::write(root.path(), "src/test/java/RowsTest.java", source);
        let mut command = explain(root.path(), "RowsTest#positive");
        let report = run(command.arg("--classpath").arg(classpath(&[], &["junit5"]))).json();
        report["notes"].to_string().contains("too many rows")
    });
    assert_eq!(has_note, [false, true]);
}
