//! Confirming a cause, and finding its commit. `tests/cases/projects/causes` has the kinds of change.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{GitProject, POM, git};
use crate::shop::{SHOP, TEST, cause, explain, good_shop, shop, test};
use crate::support::{fixture, jglean, run, scratch_copy};
use crate::tools::classpath;

#[test]
#[ignore = "needs a JDK and jars"]
fn two_faults_are_undone_together_and_a_proof_is_kept() {
    let project = good_shop();
    project.write(SHOP, &shop("3", "6"));
    let before = project.files();
    let first = run(explain(&project).args(["--against", "HEAD", "--verbose"]));
    assert!(first.stderr.contains("passed with 2 undone"), "{}", first.stderr);
    let report = first.json();
    assert_eq!(cause(&report), json!([3, true, null]));
    assert_eq!(report["cause"]["changes"][1]["line"], 4);
    assert!(before == project.files());
    let fixed = fs::read_to_string(report["cause"]["fixed"]["path"].as_str().unwrap()).unwrap();
    assert_eq!(fixed, shop("2", "5"));

    let second = run(explain(&project).args(["--against", "HEAD", "--verbose"]));
    assert!(!second.stderr.contains("undone"), "{}", second.stderr);
    assert_eq!(second.json(), report);
    project.write(SHOP, &shop("1 + 10", "6"));
    assert_eq!(
        cause(&run(explain(&project).args(["--against", "HEAD"])).json()),
        json!([4, true, null])
    );
    let unconfirmed = run(explain(&project).args(["--against", "HEAD", "--no-confirm"])).json();
    assert_eq!(unconfirmed["cause"]["confirmed"], false);
}

#[test]
#[ignore = "needs a JDK and jars"]
fn bisecting_skips_what_does_not_build_and_names_the_commit() {
    let project = good_shop();
    project.commit(SHOP, &shop("1 + 10", "5"));
    project.commit(SHOP, &shop("1 + 10", "no such value"));
    let guilty = project.commit(SHOP, &shop("1 + 10", "6"));
    project.commit(SHOP, &format!("// Prices.\n{}", shop("2", "  6")));
    project.commit("README", "A shop.");
    let report = run(explain(&project).arg("--bisect")).json();
    assert_eq!(cause(&report), json!([5, true, guilty]));
    assert!(report["notes"].to_string().contains("could not be tried on the next 1"), "{report}");
    assert_eq!(
        cause(&run(explain(&project).args(["--against", "HEAD~5"])).json()),
        json!([5, true, guilty])
    );

    project.commit(SHOP, &shop("2", "5"));
    project.write(SHOP, &shop("4", "5"));
    assert_eq!(cause(&run(explain(&project).arg("--bisect")).json()), json!([3, true, null]));
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_test_that_the_revision_cannot_compile_leaves_the_others_their_cause() {
    let project = good_shop();
    project.write(SHOP, &shop("3", "5"));
    project.write("src/main/java/Tax.java", "class Tax { static int rate() { return 0; } }");
    let newer = test("assertEquals(19, Tax.rate());").replace("ShopTest", "TaxTest");
    project.write("src/test/java/TaxTest.java", &newer);
    let mut command = explain(&project);
    let tests =
        run(command.args(["--test", "TaxTest#prices", "--against", "HEAD"])).json()["tests"].take();
    assert_eq!(cause(&tests[0]), json!([3, true, null]));
    assert!(
        tests[1]["notes"].to_string().contains("is new, and does not compile on HEAD"),
        "{tests}"
    );
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_revision_that_does_not_build_costs_only_the_cause() {
    let project = good_shop();
    project.commit(SHOP, "class Shop {}");
    project.write(SHOP, &shop("3", "5"));
    let report = run(explain(&project).args(["--against", "HEAD"])).json();
    assert_eq!((&report["output"]["value"], &report["cause"]), (&json!("35"), &Value::Null));
    assert!(report["notes"][0].as_str().unwrap().contains("does not compile"), "{report}");
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_revision_has_its_own_submodules() {
    let (library, project) = (GitProject::new(), GitProject::new());
    library.commit("Shop.java", &shop("2", "5"));
    let from = library.root().to_str().unwrap();
    git(
        project.root(),
        &["-c", "protocol.file.allow=always", "submodule", "add", from, "src/main/java"],
    );
    project.commit(TEST, &test("assertEquals(25, Shop.price(10));"));
    project.write(SHOP, &shop("2", "6"));
    let report = run(explain(&project).args(["--against", "HEAD"])).json();
    assert_eq!(cause(&report), json!([4, true, null]), "{}", report["notes"]);
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_flaky_test_gets_no_cause() {
    let (project, outside) = (good_shop(), tempfile::tempdir().unwrap());
    let mark = outside.path().join("mark");
    project.write(TEST, &test(&format!("Shop.price(1); assertFalse(!new java.io.File({mark:?}).delete() && new java.io.File({mark:?}).createNewFile());")));
    project.write(SHOP, &shop("3", "5"));
    let report = run(explain(&project).args(["--against", "HEAD"])).json();
    assert_eq!((&report["cause"], &report["candidates"][0]["line"]), (&Value::Null, &json!(3)));
    assert!(report["notes"].to_string().contains("flaky"), "{report}");
}

#[test]
#[ignore = "needs Maven"]
fn a_build_file_is_undone_through_the_build() {
    let project = good_shop();
    let pom = |fee: &str| POM.replace("<argLine>", &format!("\n<argLine>-Dfee={fee} "));
    project.write(SHOP, &shop("2", "Integer.getInteger(\"fee\")"));
    project.commit("pom.xml", &pom("5"));
    project.write(SHOP, &shop("1 + 10", "Integer.getInteger(\"fee\")"));
    project.write("pom.xml", &pom("6"));
    let report = run(&mut project.jglean(&[
        "explain",
        "--format",
        "json",
        "--test",
        "ShopTest#prices",
        "--against",
        "HEAD",
    ]))
    .json();
    let cause = &report["cause"];
    assert!(cause["path"].as_str().unwrap().ends_with("pom.xml"), "{report}");
    assert_eq!((&cause["class"], &cause["confirmed"]), (&Value::Null, &json!(true)));
}

#[test]
#[ignore = "needs Maven"]
fn the_failures_of_the_last_build_are_explained_and_its_reports_kept() {
    let project = good_shop();
    let more = "} static int runs; @org.junit.Test public void first() { runs++; }
        @org.junit.Test public void needsToBeAlone() { assertEquals(0, runs); }
        @org.junit.Test public void small() { assertEquals(7, Shop.price(1));";
    // JUnit runs `first` first, as it sorts by the hash codes of the names.
    project.write(TEST, &test(&format!("assertEquals(25, Shop.price(10)); {more}")));
    project.commit("pom.xml", POM);
    project.write(SHOP, &shop("3", "5"));
    run(&mut project.jglean(&["explain"])).failed_with("has no test reports");
    run(Command::new("mvn").args(["--batch-mode", "test"]).current_dir(project.root()));
    let reports = || {
        project
            .files()
            .into_iter()
            .filter(|(path, _)| path.to_string_lossy().contains("surefire-reports"))
            .collect::<Vec<_>>()
    };
    let before = reports();
    let text = run(&mut project.jglean(&["explain", "--against", "HEAD"])).succeeded().stdout;
    for words in
        ["more with the same cause, at Shop.java:3", "#first leaves `runs` changed", "3 failed"]
    {
        assert!(text.contains(words), "{text}");
    }
    assert!(!before.is_empty() && before == reports());
}

#[test]
fn an_input_or_a_source_is_never_overwritten() {
    let project = scratch_copy(&fixture("cases/traces/arithmetic-locals"));
    let explain = |output: &str| {
        run(jglean().current_dir(&project).args([
            "explain",
            "traces/buggy.exec",
            "--root",
            "buggy",
            "-o",
            output,
        ]))
    };
    explain("./traces/buggy.exec").failed_with("is the trace to explain");
    explain("buggy/src/main/java/demo/Fence.java").failed_with("is a source file");
    explain("report.txt").succeeded();
    explain("report.txt").succeeded();
}

/// Sends Ctrl-C in the last test's trial. Gives stdout before that and at the end, and stderr.
#[cfg(unix)]
fn interrupted(format: &str) -> [String; 3] {
    let project = scratch_copy(&fixture("cases/waiting-trial"));
    let [temporary, out, err] = ["temporary", "out", "err"].map(|it| project.path().join(it));
    fs::create_dir(&temporary).unwrap();
    let mut command = jglean();
    command.current_dir(project.path().join("buggy")).env("TMPDIR", &temporary);
    command.args(["explain", "--test", "ShopTest", "--fixed-root", "../fixed", "--format", format]);
    command.arg("--classpath").arg(classpath(&[], &["junit4"]));
    command.stdout(fs::File::create(&out).unwrap()).stderr(fs::File::create(&err).unwrap());
    let mut child = command.spawn().unwrap();
    let read = |path| fs::read_to_string(path).unwrap();
    let files = || walkdir::WalkDir::new(&project).into_iter().flatten();
    while !files().any(|it| it.file_name() == "waiting") {
        assert!(child.try_wait().unwrap().is_none(), "no trial waited: {}", read(&err));
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let early = read(&out);
    run(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).succeeded();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    [early, read(&out), read(&err)]
}

#[test]
#[cfg(unix)]
#[ignore = "needs a JDK and jars"]
fn each_answer_comes_when_it_is_ready_and_outlives_ctrl_c() {
    const NOTE: &str = "cancelled after 2 of 3 tests were explained";
    let [early, text, stderr] = interrupted("text");
    assert!(early.contains("more with the same cause, at Shop.java:3:\n  ShopTest#b"), "{early}");
    assert_eq!(text, format!("{early}\nnote: {NOTE}\n\n2 failed\n"));
    assert!(stderr.ends_with("error: cancelled\n"), "{stderr}");

    let report: Value = serde_json::from_str(&interrupted("json")[1]).unwrap();
    let tests = report["tests"].as_array().unwrap();
    assert_eq!(Vec::from_iter(tests.iter().map(|it| &it["test"])), ["ShopTest#a", "ShopTest#b"]);
    assert_eq!(report["notes"], json!([NOTE]));

    let [_, page, _] = interrupted("html");
    assert!(page.contains("ShopTest#b") && page.contains(NOTE), "{page}");
}
