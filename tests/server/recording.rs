//! "Explain this test".

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Editor, position, range, uri};
use crate::support::{fixture, run, scratch_copy, write};
use crate::{assert_has, assert_stays_text, titled};

const TEST: &str = "demo.FenceTest#measuresPerimeter";
const PROGRAM: &str = "src/main/java/demo/Fence.java";

/// A copy of one version of a sample, and its test file.
fn fence(version: &str) -> (TempDir, PathBuf) {
    let root = scratch_copy(&fixture("cases/traces/arithmetic-locals").join(version));
    let test = root.path().join("src/test/java/demo/FenceTest.java");
    (root, test)
}

fn editor_with_junit(root: &Path) -> Editor {
    let classpath = std::env::var("JUNIT_CLASSPATH").expect("JUNIT_CLASSPATH");
    let mut editor = Editor::at(root);
    let settings = json!({"settings": {"jglean": {"classpath": classpath}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    editor
}

/// The message that says how the test went.
fn verdict(editor: &mut Editor) -> String {
    let is_verdict = |message: &Value| {
        message["method"] == "window/showMessage" && message["params"]["type"] == 3
    };
    editor.wait_for(is_verdict).to_string()
}

#[test]
fn a_test_method_has_a_lens_and_an_action() {
    let (root, test) = fence("buggy");
    let mut editor = Editor::plain(root.path());
    let text = editor.open_saved(&test);
    let [lens] = &editor.lenses(&test)[..] else { panic!("not one lens") };
    assert_eq!(lens["range"]["start"], position(&text, "measuresPerimeter"));
    assert_eq!(lens["command"]["command"], "jglean.recordTest");
    assert_eq!(lens["command"]["arguments"][0]["test"], TEST);
    let inside = editor.actions(&test, position(&text, "hinges"));
    assert_eq!(titled(&inside, "Explain this test")["command"], lens["command"]);
    assert_eq!(editor.actions(&test, position(&text, "import")).len(), 1, "only the export");
    assert_eq!(editor.actions(&test, position(&text, "22")).len(), 2, "nothing to drop");
}

#[test]
fn an_untrusted_folder_runs_nothing_even_with_a_misspelt_setting() {
    let (root, test) = fence("buggy");
    let options = json!({"trusted": false, "policy": "lavish"});
    let mut editor = Editor::with(
        json!({"rootUri": uri(root.path()), "capabilities": {}, "initializationOptions": options}),
    );
    editor.open_saved(&test);
    assert_eq!(editor.lenses(&test).len(), 0);
    assert_has(editor.refusal("jglean.recordTest", json!({"test": TEST})), "not trusted");
}

#[test]
#[ignore = "needs a JDK, and JUnit 4 in JUNIT_CLASSPATH"]
fn the_lens_records_and_marks_and_replaces_its_last_recording() {
    let (root, test) = fence("buggy");
    let mut editor = editor_with_junit(root.path());
    editor.open_saved(&test);
    let lens = editor.lenses(&test).remove(0);
    let trace = editor.choose(&lens);
    assert_eq!((&trace["test"], &trace["passed"]), (&json!(TEST), &json!(false)));
    assert_has(&editor.diagnostics(&test)[0]["message"], "56");
    assert_has(verdict(&mut editor), "The test failed");
    let again = editor.choose(&lens);
    assert_eq!(editor.command("jglean.listTraces", json!({})), json!([again]));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_lens_finds_a_maven_project_below_the_folder() {
    let (folder, example) = (tempfile::tempdir().unwrap(), scratch_copy(&fixture("example")));
    let project = folder.path().join("backend");
    fs::rename(example, &project).unwrap();
    let test = project.join("src/test/java/demo/GateTest.java");
    let mut editor = Editor::at(folder.path());
    editor.open_saved(&test);
    let lens = editor.lenses(&test).remove(0);
    let trace = editor.choose(&lens);
    assert_eq!(trace["passed"], true);
    assert_eq!(trace["explanation"]["inputs"][0]["path"], json!(test));
}

#[test]
#[ignore = "needs git, a JDK, and JUnit 4 in JUNIT_CLASSPATH"]
fn a_recording_against_a_revision_has_a_cause() {
    let ((root, test), (buggy, _)) = (fence("fixed"), fence("buggy"));
    for arguments in
        ["init", "add .", "-c user.name=test -c user.email=test@example.org commit -m good"]
    {
        run(Command::new("git").current_dir(&root).args(arguments.split(' '))).succeeded();
    }
    fs::copy(buggy.path().join(PROGRAM), root.path().join(PROGRAM)).unwrap();
    let mut editor = editor_with_junit(root.path());
    let trace = editor.command("jglean.recordTest", json!({"test": TEST, "against": "HEAD"}));
    let explanation = editor.command("jglean.analyzeTrace", json!({"id": trace["id"]}));
    assert_eq!(explanation["cause"]["line"], 5);
    assert_has(&editor.diagnostics(&root.path().join(PROGRAM))[0]["message"], "cause");

    // The lens names no revision. The fix follows its line, and goes when that line is edited.
    let text = editor.open_saved(&test);
    editor.command("jglean.recordTest", json!({"test": TEST, "explain": true}));
    editor.edit(&test, (0, 0), (0, 0), "\n");
    let fix = |editor: &mut Editor| {
        let actions = editor.actions(&test, position(&format!("\n{text}"), "assertEquals(exp"));
        let fix = actions.into_iter().find(|it| it["kind"] == "quickfix");
        fix.map(|it| it["edit"]["changes"][uri(&test)].clone())
    };
    let edit = json!([{"range": range((14, 23), (14, 25)), "newText": "56"}]);
    assert_eq!(fix(&mut editor), Some(edit));
    editor.edit(&test, (14, 23), (14, 25), "23");
    assert_eq!(fix(&mut editor), None);
}

#[test]
#[ignore = "needs a JDK, and JUnit 4 in JUNIT_CLASSPATH"]
fn markup_in_a_traced_value_stays_text() {
    let (root, test) = fence("buggy");
    let value = r#"String text = "</script>\n```\n[x](command:y) **b** \033[2J";"#;
    let text = fs::read_to_string(&test).unwrap();
    let text = text
        .replace("assertEquals(expected, metres);", &format!("{value}\nassertEquals(\"\", text);"));
    fs::write(&test, &text).unwrap();
    let mut editor = editor_with_junit(root.path());
    editor.open_saved(&test);
    let trace = editor.command("jglean.recordTest", json!({"test": TEST, "explain": true}));
    assert_stays_text(&editor.hover(&test, position(&text, "text);")), "[x](command:y) **b**");
    let message = verdict(&mut editor);
    assert_has(&message, "[x] (command:y)");
    let shown = json!([editor.hints(&test), editor.diagnostics(&test)]).to_string() + &message;
    assert!(!shown.replace(r"\\u001b", "").contains(r"\u001b"), "{shown}");
    let report = editor.command("jglean.renderReport", json!({"id": trace["id"]}));
    assert_has(&report, "&lt;/script");
}

/// Starts a test that appends to a file for ever. Gives the request's id and that file.
fn start_endless_test(editor: &mut Editor, root: &Path) -> (i64, fs::File) {
    let source = r#"public class Endless { @org.junit.Test public void waits() throws Exception {
        java.io.RandomAccessFile file = new java.io.RandomAccessFile(FILE, "rw");
        for (;;) { file.write(1); Thread.sleep(20); } } }"#;
    let beats = write(root, "beats", "");
    write(root, "src/test/java/Endless.java", source.replace("FILE", &json!(beats).to_string()));
    let arguments = json!([{"test": "Endless#waits"}]);
    let params =
        json!({"command": "jglean.recordTest", "arguments": arguments, "workDoneToken": "t"});
    let id = editor.begin("workspace/executeCommand", params);
    let beats = fs::File::open(beats).unwrap();
    assert!((0..1200).any(|_| is_growing(&beats)), "the test never ran: {}", editor.log());
    (id, beats)
}

fn is_growing(file: &fs::File) -> bool {
    let before = file.metadata().unwrap().len();
    std::thread::sleep(Duration::from_millis(250));
    file.metadata().unwrap().len() > before
}

#[test]
#[ignore = "needs a JDK, and JUnit 4 in JUNIT_CLASSPATH"]
fn cancelling_or_leaving_stops_the_test() {
    let (root, test) = fence("buggy");
    let mut editor = editor_with_junit(root.path());
    let text = editor.open_saved(&test);
    for method in ["$/cancelRequest", "window/workDoneProgress/cancel", "exit"] {
        let (id, beats) = start_endless_test(&mut editor, root.path());
        assert_has(editor.hover(&test, position(&text, "22")), "int 22");
        editor.notify(method, json!({"id": id, "token": "t"}));
        if method != "exit" {
            assert_eq!(editor.answer(id)["error"]["code"], -32800);
        }
        // Well within the recorder's own time limit.
        assert!((0..120).any(|_| !is_growing(&beats)), "the test outlived {method}");
    }
}

#[test]
#[ignore = "needs a JDK, and JUnit 4 in JUNIT_CLASSPATH"]
fn a_cancelled_command_keeps_and_shows_the_tests_that_were_done() {
    let root = scratch_copy(&fixture("cases/waiting-trial"));
    let mut editor = editor_with_junit(&root.path().join("buggy"));
    let argument = json!({"test": "ShopTest", "fixedRoot": "../fixed"});
    let id = editor.begin_command("jglean.explainFailures", argument);
    editor.wait_for(|message| {
        message["method"] == "textDocument/publishDiagnostics"
            && message.to_string().contains("expected 2 but was 10")
    });
    editor.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.answer(id)["error"]["code"], -32800);
    assert_has(verdict(&mut editor), "cancelled after 2 of 3 tests");
    let traces = editor.command("jglean.listTraces", json!({}));
    let kept = traces.as_array().unwrap().iter();
    let kept: Value =
        kept.map(|it| json!([it["test"], it["explanation"]["cause"]["confirmed"]])).collect();
    assert_eq!(kept, json!([["ShopTest#a", true], ["ShopTest#b", true]]));
}

/// Waits for live tests to have all their verdicts, with this tally.
fn live_tests(editor: &mut Editor, fits: impl Fn(&Value) -> bool) -> Value {
    let is_it = |it: &Value| {
        it["method"] == "jglean/tests"
            && it["params"]["complete"] == true
            && fits(&it["params"]["tests"][0])
    };
    editor.wait_for(is_it)["params"]["tests"][0].take()
}

#[test]
#[ignore = "needs a JDK"]
fn live_tests_mark_a_failure_and_its_cause_until_it_is_mended() {
    let (root, test) = fence("fixed");
    let (mut editor, program) = (editor_with_junit(root.path()), root.path().join(PROGRAM));
    let good = fs::read_to_string(&program).unwrap();
    editor.command("jglean.startWatching", json!({}));
    live_tests(&mut editor, |it| it["verdict"] == "passed");
    let ran = editor.command("jglean.testsAt", json!({"uri": uri(&program), "line": 5}));
    assert_eq!(ran["tests"][0]["test"], TEST);
    let coverage = editor.command("jglean.coverage", json!({}));
    assert_eq!(coverage, json!([{"uri": uri(&program), "lines": [[3, 0], [5, 1], [6, 1]]}]));

    fs::write(&program, good.replace(" + ", " * ")).unwrap();
    let failed = live_tests(&mut editor, |it| it["cause"]["confirmed"] == true);
    let found = json!([
        failed["uri"],
        failed["failedAt"],
        failed["cause"]["line"],
        failed["output"]["value"]
    ]);
    assert_eq!(found, json!([uri(&test), 16, 5, "56"]));
    fs::write(&program, good).unwrap();
    live_tests(&mut editor, |it| it["verdict"] == "passed");
    assert_eq!(editor.command("jglean.listTraces", json!({})), json!([]));

    let distrust = json!({"settings": {"jglean": {"trusted": false}}});
    editor.notify("workspace/didChangeConfiguration", distrust);
    editor.wait_for(|it| it["params"] == json!({"watching": false}));
    assert_has(editor.refusal("jglean.startWatching", json!({})), "not trusted");
}

#[test]
#[ignore = "needs a JDK"]
fn the_values_are_of_the_chosen_test_and_mended_failures_go() {
    let (root, test) = fence("buggy");
    let second = "@Test public void second() {\nint other = Fence.length(2, 3);\nassertEquals(10, other); }\n}";
    let text = fs::read_to_string(&test).unwrap();
    fs::write(&test, format!("{}{second}", text.trim_end().strip_suffix('}').unwrap())).unwrap();
    let (mut editor, program) = (editor_with_junit(root.path()), root.path().join(PROGRAM));
    let buggy = editor.open_saved(&program);
    let class = json!({"test": "FenceTest"});
    let failures = editor.command("jglean.explainFailures", class.clone());
    for (index, words) in [(1, ["#second", "half = 6"]), (0, ["#measuresPerimeter", "half = 28"])] {
        editor.command("jglean.renderReport", json!({"id": failures["tests"][index]["id"]}));
        let hints = json!(editor.hints(&program)).to_string();
        words.into_iter().for_each(|it| assert_has(&hints, it));
    }
    fs::write(&program, buggy.replace("width * depth", "width + depth")).unwrap();
    assert_eq!(editor.command("jglean.explainFailures", class)["tests"], json!([]));
    editor.wait_for(|it| it["params"]["type"] == 3 && it.to_string().contains("No test fails"));
    assert_eq!(editor.command("jglean.listTraces", json!({})), json!([]));
}
