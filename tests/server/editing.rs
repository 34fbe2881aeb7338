//! What happens as people go on editing, and in editors that can do little.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Editor, position, uri};
use crate::support::{fixture, jglean, run, scratch_copy, write};
use crate::{GATE, assert_has, gate_project};

const TEST: &str = "src/test/java/demo/FenceTest.java";

#[test]
fn a_plain_editor_with_a_kind_of_its_own_gets_commands() {
    let (root, gate) = gate_project();
    let folding = json!({"foldingRangeKind": {"valueSet": ["comment", "custom"]}});
    let capabilities = json!({"textDocument": {"foldingRange": folding}});
    let mut editor =
        Editor::with(json!({"rootUri": uri(root.path()), "capabilities": capabilities}));
    editor.open_saved(&gate);
    assert_eq!(
        editor.actions(&gate, position(GATE, "opens"))[0]["command"],
        "jglean.exportLiterals"
    );
}

#[test]
fn distrust_outlasts_a_change_of_other_settings() {
    let (root, _) = gate_project();
    let mut editor = Editor::plain(root.path());
    for settings in [json!({"trusted": false}), json!({"policy": "written"}), json!({})] {
        editor
            .notify("workspace/didChangeConfiguration", json!({"settings": {"jglean": settings}}));
        assert_has(editor.refusal("jglean.recordTest", json!({"test": "A#b"})), "not trusted");
    }
}

#[test]
fn neither_a_test_class_nor_an_unsaved_edit_costs_an_export() {
    let (root, _) = gate_project();
    let test = write(
        root.path(),
        "src/test/java/demo/GateTest.java",
        "package demo; class GateTest { int n = 77; }",
    );
    let (mut editor, file) = (Editor::plain(root.path()), root.path().join("randoop-literals.txt"));
    editor.command("jglean.exportLiterals", json!({}));
    let exported = fs::read_to_string(&file).unwrap();
    assert_has(
        editor.refusal("jglean.exportLiterals", json!({"uri": uri(&test)})),
        "nothing to export but test classes",
    );
    editor.open(&file, &format!("# mine\n{exported}"));
    assert_has(editor.refusal("jglean.exportLiterals", json!({})), "changed by hand");
    assert_eq!(fs::read_to_string(&file).unwrap(), exported);
}

#[test]
fn a_file_loads_once_and_its_places_follow_their_lines() {
    let sample = scratch_copy(&fixture("cases/traces/arithmetic-locals"));
    let root = dunce::canonicalize(&sample).unwrap().join("buggy");
    let mut editor = Editor::plain(&root);
    let [_, id] = [(); 2].map(|()| {
        editor.command("jglean.loadTrace", json!({"path": "../traces/buggy.exec"}))["id"].take()
    });
    assert_eq!(editor.command("jglean.listTraces", json!({})).as_array().unwrap().len(), 1);
    let test = root.join(TEST);
    editor.open(
        &test,
        &format!("\n\n{}", fs::read_to_string(&test).unwrap().replace("= 22", "= 56")),
    );
    for (then, now) in [(16, 18), (14, 16)] {
        assert_eq!(
            editor.command("jglean.locate", json!({"id": id, "path": test, "line": then}))["line"],
            now
        );
    }
}

#[test]
#[ignore = "needs a JDK and JUNIT_CLASSPATH"]
fn a_run_that_goes_wrong_names_the_line_or_the_setting() {
    let root = scratch_copy(&fixture("cases/traces/arithmetic-locals/buggy"));
    let (mut editor, test) = (Editor::plain(root.path()), root.path().join(TEST));
    let mut argument = json!({"test": "FenceTest#measuresPerimeter", "explain": true});
    assert_has(editor.refusal("jglean.recordTest", argument.clone()), "set jglean.classpath");

    argument["classpath"] = std::env::var("JUNIT_CLASSPATH").expect("JUNIT_CLASSPATH").into();
    let source = fs::read_to_string(&test).unwrap();
    fs::write(&test, source.replace("gates * 2", "doors * 2")).unwrap();
    assert_eq!(
        editor.refusal("jglean.recordTest", argument.clone()),
        "FenceTest.java:13 does not compile: cannot find symbol"
    );
    assert_eq!(editor.diagnostics(&test)[0]["range"]["start"]["line"], 12);

    fs::write(
        &test,
        source.replace(
            "int gates = 3;",
            "int gates = 3; while (gates > 0) java.util.concurrent.locks.LockSupport.park();",
        ),
    )
    .unwrap();
    argument["timeout"] = 2.into();
    editor.begin_command("jglean.recordTest", argument);
    editor.wait_for(|message: &Value| {
        message["method"] == "window/showMessage" && message.to_string().contains("jglean.timeout")
    });
}

#[test]
#[ignore = "needs a JDK and JUNIT_CLASSPATH"]
fn each_front_names_the_setting_in_a_trace_file_its_own_way() {
    let root = tempfile::tempdir().unwrap();
    let source = "public class Slow { @org.junit.Test public void waits() throws Exception {
        Thread.sleep(600_000); } }";
    write(root.path(), "src/test/java/Slow.java", source);
    let classpath = std::env::var("JUNIT_CLASSPATH").expect("JUNIT_CLASSPATH");
    let record = ["record", "--test", "Slow#waits", "--timeout", "2", "-o", "slow.jgt"];
    run(jglean().current_dir(&root).args(record).args(["--classpath", &classpath])).succeeded();
    let text = run(jglean().current_dir(&root).args(["explain", "slow.jgt"])).succeeded().stdout;
    assert_has(text, "raise --timeout");

    let mut editor = Editor::plain(root.path());
    let id = editor.command("jglean.loadTrace", json!({"path": "slow.jgt"}))["id"].clone();
    let explanation = editor.command("jglean.analyzeTrace", json!({"id": id}));
    assert_has(&explanation["notes"], "raise jglean.timeout");
}
