//! From an open file to the export on disk.

use std::fs;

use expect_test::expect;
use serde_json::json;

use crate::client::{Editor, lines_of, position, range, uri};
use crate::support::write;
use crate::{GATE, assert_has, gate_project, titled};

#[test]
fn a_code_action_exports_unsaved_edits() {
    let (root, gate) = gate_project();
    write(root.path(), "Other.java", "class Other { int size = 77; }");
    let mut editor = Editor::plain(root.path());
    editor.open_saved(&gate);
    editor.edit(&gate, (4, 23), (4, 25), "4711");
    let actions = editor.actions(&gate, position(GATE, "opens"));
    let output = root.path().join("randoop-literals.txt");

    let for_class = titled(&actions, "Export literals of demo.Gate");
    assert_eq!(for_class["kind"], "source.exportLiterals");
    let result = editor.choose(for_class);
    assert_eq!((&result["path"], &result["classes"]), (&json!(output), &json!(1)));
    let exported = fs::read_to_string(&output).unwrap();
    assert_has(&exported, "\nint:4711\n");
    assert!(!exported.contains("int:42\n") && !exported.contains("Other"), "{exported}");
    assert_has(&editor.next_call("window/showMessage")["params"], "randoop-literals.txt");

    editor.choose(titled(&actions, "Export literals of the workspace"));
    assert_has(fs::read_to_string(&output).unwrap(), "\nint:77\n");
    assert_eq!(fs::read_to_string(gate).unwrap(), GATE);
}

#[test]
fn code_actions_honour_the_kinds_asked_for() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    editor.open_saved(&gate);
    let mut count = |kind: &str| {
        let params = json!({
            "textDocument": {"uri": uri(&gate)},
            "range": range((4, 23), (4, 23)),
            "context": {"diagnostics": [], "only": [kind]},
        });
        editor.request("textDocument/codeAction", params).as_array().unwrap().len()
    };
    assert_eq!([count("source"), count("source.exportLiterals")], [3, 2]);
    assert_eq!([count("source.export"), count("source.organizeImports")], [0, 0]);
}

#[test]
fn each_top_level_class_has_a_lens_with_its_live_count() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"jglean": {"policy": "written"}}}),
    );
    editor.open(&gate, "class A { int a = 5; class Inner { int b = 6; } }\nclass B { int c = 7; }");
    let titles = |editor: &mut Editor| {
        let lenses = editor.lenses(&gate);
        json!(lenses.iter().map(|lens| &lens["command"]["title"]).collect::<Vec<_>>())
    };
    assert_eq!(titles(&mut editor), json!(["Export 2 literals", "Export 1 literal"]));
    editor.edit(&gate, (1, 9), (1, 9), " char d = 'x';");
    assert_eq!(titles(&mut editor), json!(["Export 2 literals", "Export 2 literals"]));
    let lens = editor.lenses(&gate).remove(1);
    assert_eq!(editor.choose(&lens)["literals"], 2);
}

#[test]
fn a_hover_gives_the_value_and_what_is_derived_from_it() {
    let (root, gate) = gate_project();
    let mut editor = Editor::at(root.path());
    let settings = json!({"settings": {"jglean": {"policy": "classic"}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    let text = GATE.replace("42", "0x2A");
    editor.open(&gate, &text);
    expect![[r#"
        ```java
        int 42
        ```

        Exported for Randoop:

        ```java
        // written in the class (Gate.java:5)
        int 42
        // the same number in other types (Gate.java:5)
        byte 42
        short 42
        long 42L
        // negations, neighbours and reciprocals (Gate.java:5)
        byte -42, 41, 43
        short -42, 41, 43
        int -42, 41, 43
        long -42L, 41L, 43L
        ```"#]]
    .assert_eq(&editor.hover(&gate, position(&text, "0x2A")));
    assert_eq!(editor.hover(&gate, position(&text, "opens")), "");
}

#[test]
fn markup_in_a_literal_stays_text_in_its_hover() {
    let (root, gate) = gate_project();
    let mut editor = Editor::at(root.path());
    let text = GATE.replace("sesame", r"</script>\n```\n[x](command:y) **b** `\u001b[2J");
    editor.open(&gate, &text);
    let hover = editor.hover(&gate, position(&text, "</script>"));
    crate::assert_stays_text(&hover, "[x](command:y) **b**");
}

#[test]
fn a_file_edited_by_hand_is_overwritten_only_on_request() {
    let (root, _) = gate_project();
    let output = write(root.path(), "randoop-literals.txt", "# mine\n");
    let mut editor = Editor::plain(root.path());
    assert_has(editor.refusal("jglean.exportLiterals", json!({})), "force");
    assert_eq!(fs::read_to_string(&output).unwrap(), "# mine\n");
    editor.command("jglean.exportLiterals", json!({"force": true}));
    assert_has(fs::read_to_string(&output).unwrap(), "int:42");
}

#[test]
fn an_editor_that_can_ask_is_asked_before_overwriting() {
    let (root, _) = gate_project();
    let output = write(root.path(), "randoop-literals.txt", "# mine\n");
    let mut editor = Editor::at(root.path());

    let declined = editor.begin_command("jglean.exportLiterals", json!({}));
    let question = editor.next_call("window/showMessageRequest");
    editor.reply(&question, json!(null));
    assert!(editor.answer(declined)["error"].is_object());

    // tower-lsp by itself dies when the answer comes after the request was cancelled.
    let cancelled = editor.begin_command("jglean.exportLiterals", json!({}));
    let question = editor.next_call("window/showMessageRequest");
    editor.notify("$/cancelRequest", json!({"id": cancelled}));
    assert_eq!(editor.answer(cancelled)["error"]["code"], -32800);
    editor.reply(&question, question["params"]["actions"][0].clone());

    let granted = editor.begin_command("jglean.exportLiterals", json!({}));
    let question = editor.next_call("window/showMessageRequest");
    assert_eq!(fs::read_to_string(&output).unwrap(), "# mine\n");
    editor.reply(&question, question["params"]["actions"][0].clone());
    editor.result(granted);
    assert_has(fs::read_to_string(&output).unwrap(), "int:42");
}

#[test]
fn arguments_win_over_settings() {
    let (root, gate) = gate_project();
    let mut editor = Editor::with(json!({
        "rootUri": uri(root.path()),
        "capabilities": {},
        "initializationOptions": {"policy": "written", "output": "set.txt"},
    }));
    let result = editor.command("jglean.exportLiterals", json!({"uri": uri(&gate)}));
    assert_eq!(result["path"], json!(root.path().join("set.txt")));
    assert_eq!(result["literals"], 2);
    let argument = json!({"policy": "classic", "output": "asked.txt", "classes": ["demo.*"]});
    editor.command("jglean.exportLiterals", argument);
    assert_has(fs::read_to_string(root.path().join("asked.txt")).unwrap(), "\nlong:-42\n");
}

#[test]
fn editing_a_test_updates_the_class_that_it_tests() {
    let (root, _) = gate_project();
    let text = "package demo;\nclass GateTest { @Test void t() { new Gate().opens(7001, null); } }";
    let test = write(root.path(), "src/test/java/demo/GateTest.java", text);
    let mut editor = Editor::at(root.path());
    editor.open(&test, &text.replace("7001", "9009"));
    let lines = lines_of(&editor.command("jglean.listLiterals", json!({}))).join("\n");
    assert_has(&lines, "demo.Gate int:9009");
    assert!(!lines.contains("7001") && !lines.contains("GateTest"), "{lines}");
}

#[test]
fn classes_are_listed_with_their_places() {
    let (root, gate) = gate_project();
    assert_eq!(
        Editor::plain(root.path()).command("jglean.listClasses", json!({})),
        json!([{"name": "demo.Gate", "path": gate, "line": 3}])
    );
}
