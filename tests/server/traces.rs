//! Loading and analysing traces, and the marks that follow.

use std::path::PathBuf;

use expect_test::expect;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::assert_has;
use crate::client::{Editor, position, uri};
use crate::support::{fixture, jglean, run, scratch_copy};

/// An editor in the failing version of a sample, with both of its traces loaded.
struct Fence {
    editor: Editor,
    case: TempDir,
    test: PathBuf,
    program: PathBuf,
    buggy: Value,
    fixed: Value,
}

impl Fence {
    fn loaded() -> Self {
        let case = scratch_copy(&fixture("cases/traces/arithmetic-locals"));
        let root = case.path().join("buggy");
        let mut editor = Editor::at(&root);
        let buggy = editor.command("jglean.loadTrace", json!({"path": "../traces/buggy.exec"}));
        let fixed = json!({"path": "../traces/fixed.exec", "root": case.path().join("fixed")});
        let fixed = editor.command("jglean.loadTrace", fixed);
        let test = root.join("src/test/java/demo/FenceTest.java");
        Self {
            editor,
            case,
            test,
            program: root.join("src/main/java/demo/Fence.java"),
            buggy,
            fixed,
        }
    }

    fn analyze(&mut self) -> Value {
        let argument = json!({"id": self.buggy["id"], "fixedId": self.fixed["id"]});
        self.editor.command("jglean.analyzeTrace", argument)
    }

    /// The lines of the next output mark in the test and of its related places, from 0.
    fn marked_lines(&mut self) -> Vec<u64> {
        let Some(mark) = self.editor.diagnostics(&self.test).pop() else { return Vec::new() };
        let related = mark["relatedInformation"].as_array().unwrap().iter();
        let places = std::iter::once(&mark).chain(related.map(|related| &related["location"]));
        places.map(|place| place["range"]["start"]["line"].as_u64().unwrap()).collect()
    }

    fn hints(&mut self) -> String {
        let hints = self.editor.hints(&self.test);
        hints.iter().map(|hint| format!("{} {}\n", hint["position"], hint["label"])).collect()
    }
}

#[test]
fn traces_are_loaded_listed_and_unloaded() {
    let Fence { mut editor, buggy, fixed, .. } = Fence::loaded();
    assert_eq!(buggy["test"], "demo.FenceTest#measuresPerimeter");
    assert_eq!((&buggy["passed"], &fixed["passed"]), (&json!(false), &json!(true)));
    assert!(buggy["steps"].as_u64().unwrap() > 5);
    assert_eq!(editor.command("jglean.listTraces", json!({})), json!([buggy, fixed]));
    assert_eq!(editor.command("jglean.unloadTrace", json!({"id": buggy["id"]})), json!(null));
    assert_eq!(editor.command("jglean.listTraces", json!({})), json!([fixed]));
}

#[test]
fn the_analysis_is_that_of_the_command_line() {
    let mut fence = Fence::loaded();
    let path = |name| fence.case.path().join(name);
    let mut explain = jglean();
    explain.args(["explain", "--format", "json"]).arg(path("traces/buggy.exec"));
    explain.arg("--root").arg(path("buggy")).arg("--fixed").arg(path("traces/fixed.exec"));
    let expected = run(explain.arg("--fixed-root").arg(path("fixed"))).json();
    assert_eq!(fence.analyze(), expected);
    assert_eq!(fence.editor.command("jglean.listTraces", json!({}))[0]["explanation"], expected);
    let report = fence.editor.command("jglean.renderReport", json!({"id": fence.buggy["id"]}));
    assert_has(report, "measuresPerimeter");
}

#[test]
fn output_and_cause_become_diagnostics_with_the_inputs_related() {
    let mut fence = Fence::loaded();
    fence.analyze();
    let mut shown = String::new();
    for file in [&fence.test, &fence.program] {
        let [mark] = &fence.editor.diagnostics(file)[..] else { panic!("not one mark") };
        shown += &format!("{} {} {}\n", mark["severity"], mark["range"]["start"], mark["message"]);
        for related in mark["relatedInformation"].as_array().unwrap() {
            shown +=
                &format!("  {} {}\n", related["location"]["range"]["start"], related["message"]);
        }
    }
    expect![[r#"
        1 {"character":8,"line":15} "output: expected 22 but was 56"
          {"character":20,"line":9} "input width = 7"
          {"character":20,"line":11} "input depth = 4"
          {"character":8,"line":4} "candidate for the cause: `int half = width * depth` was `int half = width + depth`: half is 28 here, but 11 in the good run"
        2 {"character":8,"line":4} "candidate for the cause: `int half = width * depth` was `int half = width + depth`: half is 28 here, but 11 in the good run"
          {"character":20,"line":9} "input width = 7"
          {"character":20,"line":11} "input depth = 4"
          {"character":8,"line":15} "output: expected 22 but was 56"
    "#]]
    .assert_eq(&shown);
}

#[test]
fn recorded_values_show_as_hints_and_hovers() {
    let mut fence = Fence::loaded();
    let text = fence.editor.open_saved(&fence.test);
    assert_eq!(fence.hints(), "");
    fence.analyze();
    fence.editor.next_call("workspace/inlayHint/refresh");
    expect![[r#"
        {"character":9,"line":7} "values of FenceTest#measuresPerimeter"
        {"character":31,"line":12} "hinges = 6"
        {"character":48,"line":14} "metres = 56"
        {"character":39,"line":15} "expected = 22; metres = 56"
    "#]]
    .assert_eq(&fence.hints());
    expect![[r#"
        In the recorded run:

        ```java
        // demo.FenceTest#measuresPerimeter
        metres = 56 // assigned on line 15
        metres = 56 // read on line 16
        ```"#]]
    .assert_eq(&fence.editor.hover(&fence.test, position(&text, "metres);")));
}

#[test]
fn marks_follow_edits_or_are_cleared() {
    let mut fence = Fence::loaded();
    fence.editor.open_saved(&fence.test);
    fence.analyze();
    assert_eq!(fence.marked_lines(), [15, 9, 11, 4]);

    fence.editor.edit(&fence.test, (10, 0), (10, 0), "// one\n// two\n");
    assert_eq!(fence.marked_lines(), [17, 9, 13, 4]);
    assert_has(fence.hints(), "\"line\":16} \"metres = 56\"");

    fence.editor.edit(&fence.test, (9, 20), (9, 21), "8");
    assert_eq!(fence.marked_lines(), [17, 13, 4], "the changed input is no longer marked");

    fence.editor.edit(&fence.test, (16, 0), (18, 0), "");
    assert_eq!(fence.marked_lines(), [0; 0]);
    assert!(!fence.hints().contains("metres"));

    fence.editor.close(&fence.test);
    assert_eq!(fence.marked_lines(), [15, 9, 11, 4], "the saved file is as it was analysed");
}

#[test]
fn marks_follow_a_closed_file_that_changes_on_disk() {
    let mut fence = Fence::loaded();
    fence.analyze();
    assert_eq!(fence.marked_lines()[0], 15);
    let text = std::fs::read_to_string(&fence.test).unwrap();
    std::fs::write(&fence.test, format!("// licence\n{text}").replace('\n', "\r\n")).unwrap();
    let event = json!({"changes": [{"uri": uri(&fence.test), "type": 2}]});
    fence.editor.notify("workspace/didChangeWatchedFiles", event);
    assert_eq!(fence.marked_lines()[0], 16);
}

#[test]
fn unloading_either_trace_clears_the_marks() {
    for unloads_fixed in [false, true] {
        let mut fence = Fence::loaded();
        fence.editor.open_saved(&fence.test);
        fence.analyze();
        assert_eq!(fence.editor.diagnostics(&fence.program).len(), 1);
        assert_ne!(fence.marked_lines(), [0; 0]);
        let trace = if unloads_fixed { &fence.fixed } else { &fence.buggy };
        fence.editor.command("jglean.unloadTrace", json!({"id": trace["id"]}));
        assert_eq!(fence.editor.diagnostics(&fence.program).len(), 0);
        assert_eq!((fence.marked_lines(), fence.hints()), (Vec::new(), String::new()));
    }
}

#[test]
fn progress_goes_to_the_token_of_the_request() {
    let mut fence = Fence::loaded();
    let arguments = json!([{"id": fence.buggy["id"]}]);
    let params =
        json!({"command": "jglean.analyzeTrace", "arguments": arguments, "workDoneToken": 7});
    let id = fence.editor.begin("workspace/executeCommand", params);
    let mut kinds = Vec::new();
    while kinds.last() != Some(&json!(null)) {
        let is_answer = |message: &Value| message["id"] == id && message["method"].is_null();
        let next =
            fence.editor.wait_for(|message| message["params"]["token"] == 7 || is_answer(message));
        kinds.push(next["params"]["value"]["kind"].clone());
    }
    kinds.retain(|kind| kind != "report");
    assert_eq!(json!(kinds), json!(["begin", "end", null]));
}

#[test]
fn a_loaded_trace_adds_the_values_that_a_class_received() {
    let mut fence = Fence::loaded();
    // Only the trace now knows what the test passed.
    std::fs::remove_file(&fence.test).unwrap();
    let has_seven = |editor: &mut Editor| {
        let listing = editor.command("jglean.listLiterals", json!({}));
        crate::client::lines_of(&listing).contains(&"demo.Fence int:7".to_owned())
    };
    assert!(has_seven(&mut fence.editor));
    for trace in [fence.buggy, fence.fixed] {
        fence.editor.command("jglean.unloadTrace", json!({"id": trace["id"]}));
    }
    assert!(!has_seven(&mut fence.editor));
}

#[test]
fn a_code_action_on_a_variable_tells_why_it_has_its_value() {
    let mut fence = Fence::loaded();
    fence.analyze();
    let program = fence.program.clone();
    fence.editor.open(&program, &std::fs::read_to_string(&program).unwrap());
    let at = json!({"line": 4, "character": 13});
    let context = json!({"diagnostics": [], "only": ["explainValue"]});
    let params = json!({"textDocument": {"uri": uri(&program)}, "range": {"start": at, "end": at}, "context": context});
    let actions = fence.editor.request("textDocument/codeAction", params);
    assert_eq!(actions[0]["title"], "Why does half have this value?");
    let answer = fence.editor.command("jglean.why", actions[0]["command"]["arguments"][0].clone());
    assert_eq!(answer["value"], "28");
    let inputs = answer["inputs"].as_array().unwrap().iter().map(|it| it["value"].clone());
    assert_eq!(inputs.collect::<Vec<_>>(), ["7", "4"]);
}
