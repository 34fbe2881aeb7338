//! `jglean.toml` and literals files in the editor.

use std::fs;

use serde_json::json;

use crate::client::{Editor, lines_of, position};
use crate::support::write;
use crate::{GATE, assert_has, gate_project, titled};

fn exports(editor: &mut Editor, literal: &str) -> bool {
    let lines = lines_of(&editor.command("jglean.listLiterals", json!({})));
    lines.contains(&format!("demo.Gate {literal}"))
}

#[test]
fn a_literal_is_dropped_and_restored_and_comments_stay() {
    let (root, gate) = gate_project();
    let config = write(root.path(), "jglean.toml", "# Ours.\npolicy = \"classic\" # for now\n");
    let mut editor = Editor::at(root.path());
    editor.open_saved(&gate);
    let place = position(GATE, "42");

    let actions = editor.actions(&gate, place.clone());
    editor.choose(titled(&actions, "Drop 42"));
    assert!(!exports(&mut editor, "int:42"));
    assert_has(editor.hover(&gate, place.clone()), "jglean.toml drops");

    let actions = editor.actions(&gate, place);
    editor.choose(titled(&actions, "Restore 42"));
    assert!(exports(&mut editor, "int:42"));
    assert_has(fs::read_to_string(config).unwrap(), "# Ours.\npolicy = \"classic\" # for now\n");
}

#[test]
fn dropping_creates_the_file_but_never_races_its_unsaved_buffer() {
    let (root, gate) = gate_project();
    let mut editor = Editor::at(root.path());
    editor.open_saved(&gate);
    let actions = editor.actions(&gate, position(GATE, "sesame"));
    let config = root.path().join("jglean.toml");
    assert_eq!(editor.choose(titled(&actions, "Drop \"sesame\"")), json!({"path": config}));
    assert!(!exports(&mut editor, "String:\"sesame\""));

    editor.open(&config, "# unsaved");
    let argument = actions.last().unwrap()["command"]["arguments"][0].clone();
    assert_has(editor.refusal("jglean.dropLiteral", argument), "unsaved changes");
}

#[test]
fn the_configuration_is_reloaded_and_its_mistakes_are_marked() {
    let (root, gate) = gate_project();
    let config = write(root.path(), "jglean.toml", "# Ours.\npolicy = \"lavish\"\n");
    let mut editor = Editor::at(root.path());
    assert_eq!(editor.diagnostics(&config)[0]["range"]["start"]["line"], 1);
    assert_has(editor.refusal("jglean.exportLiterals", json!({})), "jglean.toml:2");
    editor.open_saved(&gate);
    titled(&editor.lenses(&gate), "Export literals (jglean.toml has a mistake)");

    editor.open(&config, "policy = \"written\"\n");
    assert_eq!(editor.diagnostics(&config).len(), 0);
    assert!(!exports(&mut editor, "int:43"));
    editor.close(&config);
    fs::write(&config, "policy = \"classic\"\n").unwrap();
    assert!(exports(&mut editor, "int:43"));
}

#[test]
fn an_open_literals_file_is_checked_and_has_quick_fixes() {
    let (root, _) = gate_project();
    let file = root.path().join("values.txt");
    let text = "START CLASSLITERALS\nCLASSNAME\ndemo.Gate\nLITERALS\nint:0x10\nEND CLASSLITERALS\n";
    let mut editor = Editor::plain(root.path());
    editor.open(&file, text);
    let [fault] = &editor.diagnostics(&file)[..] else { panic!("not one fault") };
    assert_eq!((&fault["range"]["start"]["line"], &fault["severity"]), (&json!(4), &json!(1)));
    assert_has(&fault["message"], "16");

    let fix = editor.actions(&file, position(text, "int:")).remove(0);
    let edit = &fix["edit"]["changes"][crate::client::uri(&file)][0];
    editor.change(&file, json!([{"range": edit["range"], "text": edit["newText"]}]));
    assert_eq!(editor.diagnostics(&file).len(), 0);
}

#[test]
fn closing_a_literals_file_clears_its_faults() {
    let (root, _) = gate_project();
    let file = write(root.path(), "randoop-literals.txt", "START CLASSLITERALS\n");
    let mut editor = Editor::plain(root.path());
    editor.open_saved(&file);
    assert_ne!(editor.diagnostics(&file).len(), 0);
    editor.close(&file);
    assert_eq!(editor.diagnostics(&file).len(), 0);
}
