//! The server's picture of buffers, files and folders stays true.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::client::{Editor, lines_of, range, uri};
use crate::support::write;
use crate::{GATE, gate_project};

const GATE_LITERALS: [&str; 2] = ["demo.Gate String:\"sesame\"", "demo.Gate int:42"];

#[test]
fn thousands_of_edits_apply_in_order() {
    let (root, gate) = gate_project();
    let mut editor = Editor::at(root.path());
    editor.open(&gate, "class A { int[] a = {\n}; }");
    let mut asked = Vec::new();
    for number in 0..2000 {
        editor.edit(&gate, (1, 0), (1, 4 * (number > 0) as u32), &(1000 + number).to_string());
        editor.edit(&gate, (1, 4), (1, 4), "7");
        editor.edit(&gate, (1, 4), (1, 5), "");
        let place =
            json!({"textDocument": {"uri": uri(&gate)}, "position": {"line": 1, "character": 1}});
        asked.push((1000 + number, editor.begin("textDocument/hover", place)));
    }
    for (number, id) in asked {
        crate::assert_has(&editor.result(id)["contents"], &format!("int {number}\\n"));
    }
    assert_eq!(editor.written(), ["A int:2999"]);
}

#[test]
fn a_closed_buffer_gives_way_to_the_disk() {
    let (root, gate) = gate_project();
    let mut editor = Editor::at(root.path());
    editor.open(&gate, "class A { int a = 5; }");
    assert_eq!(editor.written(), ["A int:5"]);
    editor.close(&gate);
    assert_eq!(editor.written(), GATE_LITERALS);
}

#[test]
fn the_disk_is_read_again_without_any_event() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    assert_eq!(editor.written(), GATE_LITERALS);
    fs::remove_file(gate).unwrap();
    write(root.path(), "New.java", "class New { int a = 5; }");
    assert_eq!(editor.written(), ["New int:5"]);
}

#[test]
fn a_file_event_refreshes_the_lenses_that_depend_on_it() {
    let (root, gate) = gate_project();
    let mut editor = Editor::at(root.path());
    crate::assert_has(editor.next_call("client/registerCapability"), "**/*.java");
    editor.next_call("workspace/codeLens/refresh");
    editor.open_saved(&gate);
    let before = editor.lenses(&gate);
    let text = "package demo; class GateTest { @Test void t() { new Gate().opens(7001, null); } }";
    let test = write(root.path(), "src/test/java/demo/GateTest.java", text);
    let event = json!({"changes": [{"uri": uri(&test), "type": 1}]});
    editor.notify("workspace/didChangeWatchedFiles", event);
    while editor.lenses(&gate) == before {
        editor.next_call("workspace/codeLens/refresh");
    }
}

#[test]
fn the_scan_reports_progress() {
    let (root, _) = gate_project();
    let mut editor = Editor::at(root.path());
    let token = editor.next_call("window/workDoneProgress/create")["params"]["token"].clone();
    for kind in ["begin", "end"] {
        editor.wait_for(|message| {
            message["params"]["token"] == token && message["params"]["value"]["kind"] == kind
        });
    }
}

#[test]
fn folders_come_and_go() {
    let ((first, _), second) = (gate_project(), tempfile::tempdir().unwrap());
    let other = write(second.path(), "Other.java", "class Other { int a = 5; }");
    let folder = |root: &tempfile::TempDir| json!({"uri": uri(root.path()), "name": "folder"});
    let mut editor = Editor::at(first.path());
    let change = |added, removed| json!({"event": {"added": added, "removed": removed}});

    editor
        .notify("workspace/didChangeWorkspaceFolders", change(json!([folder(&second)]), json!([])));
    assert_eq!(editor.written().len(), 3);
    let result = editor.command("jglean.exportLiterals", json!({"uri": uri(&other)}));
    assert_eq!(result["path"], json!(second.path().join("randoop-literals.txt")));

    editor
        .notify("workspace/didChangeWorkspaceFolders", change(json!([]), json!([folder(&first)])));
    assert_eq!(editor.written(), ["Other int:5"]);
}

#[test]
fn without_a_folder_the_export_goes_beside_the_file() {
    let (_root, gate) = gate_project();
    let mut editor = Editor::with(json!({"capabilities": {}}));
    editor.open_saved(&gate);
    assert_eq!(editor.written(), GATE_LITERALS);
    let result = editor.command("jglean.exportLiterals", json!({}));
    assert_eq!(result["path"], json!(gate.with_file_name("randoop-literals.txt")));
}

#[test]
fn a_file_is_one_file_however_its_uri_is_spelled() {
    let root = tempfile::tempdir().unwrap();
    let file = write(root.path(), "a+b c/A.java", "class A { int a = 5; }");
    let mut editor = Editor::plain(root.path());
    let mut open = |uri: String, text: &str| {
        let document = json!({"uri": uri, "languageId": "java", "version": 0, "text": text});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    };
    open(uri(&file).replace('+', "%2B"), "class A { int a = 6; }");
    open(uri(&file).replace("file:", "git:"), "class A { int a = 7; }");
    editor.edit(&file, (0, 19), (0, 19), "6");
    assert_eq!(editor.written(), ["A int:66"]);
}

#[cfg(unix)]
#[test]
fn a_buffer_wins_over_its_file_in_a_linked_folder() {
    let ((root, gate), links) = (gate_project(), tempfile::tempdir().unwrap());
    let link = links.path().join("link");
    std::os::unix::fs::symlink(root.path(), &link).unwrap();
    let mut editor = Editor::plain(&link);
    editor.open(&link.join(gate.strip_prefix(&root).unwrap()), "class A { int a = 5; }");
    assert_eq!(editor.written(), ["A int:5"]);
}

const PIECES: &[&str] = &[
    "",
    "\"",
    "'",
    "\"\"\"\n",
    "/*",
    "*/",
    "//",
    "\r\n",
    "\n",
    "\r",
    "😀",
    "\"é😀\"",
    "{",
    "}",
    "7",
    "0x",
    ".",
    "L",
    "\\",
    "\\u0022",
    " class B { char c = 'c'; } ",
    "int z = 3;",
];

/// The editor's side of an edit, written apart from the server's line index on purpose.
fn splice(text: &mut String, start: Index, length: usize, piece: &str) -> Value {
    let splits_line_end = |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
    let places: Vec<_> =
        (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !splits_line_end(at)).collect();
    let first = start.index(places.len());
    let (start, end) = (places[first], places[(first + length).min(places.len() - 1)]);
    let position = |at: usize| {
        let before = text[..at].replace("\r\n", "\n").replace('\r', "\n");
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        (before.matches('\n').count() as u32, column as u32)
    };
    let change = json!({"range": range(position(start), position(end)), "text": piece});
    text.replace_range(start..end, piece);
    change
}

#[test]
fn random_edits_give_the_literals_of_a_fresh_open() {
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("Gate.java");
    let editors = std::cell::RefCell::new([Editor::plain(root.path()), Editor::plain(root.path())]);
    let message = prop::collection::vec((any::<Index>(), 0..4usize, select(PIECES)), 1..4);
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(message, 12), |messages| {
        let [live, fresh] = &mut *editors.borrow_mut();
        let mut text = GATE.to_owned();
        live.open(&file, &text);
        for changes in messages {
            let changes =
                changes.into_iter().map(|(at, length, piece)| splice(&mut text, at, length, piece));
            live.change(&file, changes.collect());
            fresh.open(&file, &text);
            let list =
                |editor: &mut Editor| lines_of(&editor.command("jglean.listLiterals", json!({})));
            prop_assert_eq!(list(live), list(fresh), "{:?}", text);
            fresh.close(&file);
        }
        live.close(&file);
        Ok(())
    });
    outcome.unwrap();
}
