//! Whatever comes, the server answers or logs, and goes on. It leaves when it should.

use serde_json::{Value, json};

use crate::client::{Editor, position, range, uri};
use crate::{GATE, assert_has, gate_project};

#[track_caller]
fn assert_goes_on(editor: &mut Editor) {
    assert_has(editor.written().join("\n"), "demo.Gate int:42");
}

fn next_error(editor: &mut Editor) -> Value {
    editor.wait_for(|message| message["error"].is_object())
}

#[test]
fn malformed_messages_get_errors() {
    let (root, _) = gate_project();
    let mut editor = Editor::plain(root.path());
    let deep = "[".repeat(100_000);
    for (body, code) in
        [("{\"id\": ", -32700), ("", -32700), (&deep, -32700), ("[1]", -32600), ("{}", -32600)]
    {
        editor.send_body(body);
        assert_eq!(next_error(&mut editor)["error"]["code"], code, "{body}");
    }
    editor.send_body(r#"{"jsonrpc": "2.0", "id": "mine", "method": 5}"#);
    assert_eq!(next_error(&mut editor)["id"], "mine");
    editor.send_body(r#"{"jsonrpc": "2.0", "id": 999, "result": "to nothing"}"#);
    editor.send_bytes("Content-Length: many\r\n\r\nnoise");
    editor.send_bytes("Content-Length: 2\r\n\r\n{\"longer\": \"than it said\"}");
    editor.send_bytes(b"\xff\xfe\r\n");
    assert_goes_on(&mut editor);
    assert_has(editor.log(), "Content-Length");
}

#[test]
fn a_message_over_the_limit_is_refused_by_name() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    let header = "Content-Length: 99999999999\r\n\r\n";
    editor.send_bytes(format!(r#"{header}{{"jsonrpc": "2.0", "method": "m", "id": 77}}"#));
    assert_has(&editor.answer(77)["error"]["message"], "limit of 128 MiB");

    editor.open(&gate, "class Unsaved { int a = 5; }");
    let change = json!({"params": {"textDocument": {"uri": uri(&gate), "version": 1}}});
    editor.send_bytes(format!("{header}{change}"));
    assert_has(editor.next_call("window/showMessage"), "limit of 128 MiB");
    assert_goes_on(&mut editor);
}

#[test]
fn a_buffer_over_the_limit_is_refused_by_name() {
    let (root, _) = gate_project();
    let mut editor = Editor::plain(root.path());
    editor.open(&root.path().join("Huge.java"), &" ".repeat((32 << 20) + 1));
    assert_has(editor.next_call("window/showMessage"), "limit of 32 MiB");
    assert_goes_on(&mut editor);
}

#[test]
fn broken_unicode_in_a_buffer_keeps_positions_right() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    for broken in [&br"\ud83d"[..], b"\xff"] {
        let text = "class A { /* BROKEN */ int a = 5; }";
        let document = json!({"uri": uri(&gate), "languageId": "java", "version": 0, "text": text});
        let params = json!({"textDocument": document});
        let body = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": params});
        let body = body.to_string();
        let (before, after) = body.split_once("BROKEN").unwrap();
        editor.send_body([before.as_bytes(), broken, after.as_bytes()].concat());
        editor.edit(&gate, (0, 26), (0, 27), "66");
        assert_eq!(editor.written(), ["A int:66"]);
        editor.close(&gate);
    }
}

#[test]
fn impossible_edits_do_no_harm() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    editor.edit(&gate, (0, 0), (9, 0), "class Unopened {}");
    editor.close(&gate);
    editor.open_saved(&gate);
    editor.edit(&gate, (u32::MAX, u32::MAX), (u32::MAX, u32::MAX), "class End { int a = 5; }");
    editor.edit(&gate, (1, 0), (0, 999), "\n");
    editor.change(&gate, json!([{"range": {"start": -1}, "text": 5}]));
    assert_eq!(editor.hover(&gate, json!({"line": 999, "character": 999})), "");
    assert_eq!(editor.hover(&root.path().join("Unopened.java"), position(GATE, "42")), "");
    let backwards = json!({"textDocument": {"uri": uri(&gate)}, "range": range((5, 0), (1, 0))});
    editor.request("textDocument/inlayHint", backwards);
    assert_has(editor.written().join("\n"), "demo.End int:5");
    assert_goes_on(&mut editor);
    assert_has(editor.log(), "malformed textDocument/didChange");
    assert_has(editor.log(), "not open");
}

#[test]
fn wrong_arguments_are_explained() {
    let (root, _) = gate_project();
    let mut editor = Editor::plain(root.path());
    for (command, argument, words) in [
        ("jglean.listLiterals", json!(5), "one object"),
        ("jglean.listLiterals", json!({"policy": "lavish"}), "lavish"),
        ("jglean.listLiterals", json!({"classes": "Gate"}), "expected a sequence"),
        ("jglean.listLiterals", json!({"classes": ["["]}), "["),
        ("jglean.listLiterals", json!({"uri": "git:/Gate.java"}), "file:"),
        ("jglean.exportLiterals", json!({"ouput": "x"}), "ouput"),
        ("jglean.loadTrace", json!({}), "path"),
        ("jglean.loadTrace", json!({"path": "missing.exec"}), "missing.exec"),
        ("jglean.loadTrace", json!({"path": "src/main/java/demo/Gate.java"}), "Gate.java"),
        ("jglean.analyzeTrace", json!({"id": 9}), "no trace"),
        ("jglean.unloadTrace", json!({"id": 9}), "no trace"),
        ("jglean.nonsense", json!({}), "jglean.nonsense"),
    ] {
        assert_has(editor.refusal(command, argument), words);
    }
    let unknown = editor.begin("textDocument/nonsense", json!({}));
    assert_eq!(editor.answer(unknown)["error"]["code"], -32601);
    editor.request("workspace/executeCommand", json!({"command": "jglean.listLiterals"}));
    assert_goes_on(&mut editor);
}

#[test]
fn many_waiting_requests_block_neither_edits_nor_cancellation() {
    let (root, gate) = gate_project();
    crate::support::write(root.path(), "randoop-literals.txt", "# mine\n");
    let mut editor = Editor::at(root.path());
    let waiting: Vec<_> =
        (0..150).map(|_| editor.begin_command("jglean.exportLiterals", json!({}))).collect();
    editor.next_call("window/showMessageRequest");
    editor.open_saved(&gate);
    assert_has(editor.hover(&gate, position(GATE, "42")), "42");
    for id in waiting {
        editor.notify("$/cancelRequest", json!({"id": id}));
        assert_eq!(editor.answer(id)["error"]["code"], -32800);
    }
}

#[test]
fn a_request_before_initialize_is_refused() {
    let mut editor = Editor::uninitialized();
    let id = editor.begin_command("jglean.listLiterals", json!({}));
    assert_eq!(editor.answer(id)["error"]["code"], -32002);
}

#[test]
fn exit_ends_the_process_while_its_input_is_still_open() {
    let (root, _) = gate_project();
    for params in [json!(null), json!({})] {
        let mut editor = Editor::at(root.path());
        assert_eq!(editor.request("shutdown", params.clone()), json!(null));
        editor.notify("exit", params);
        assert_eq!(editor.exit_status(), Some(0));
    }
    let mut editor = Editor::at(root.path());
    editor.notify("exit", json!(null));
    assert_eq!(editor.exit_status(), Some(1), "the protocol wants 1 without a shutdown");
}

#[test]
fn the_end_of_input_ends_the_process() {
    let (root, _) = gate_project();
    let mut editor = Editor::at(root.path());
    editor.send_bytes("Content-Length: 50\r\n\r\n{\"cut\": ");
    editor.close_input();
    assert_eq!(editor.exit_status(), Some(0));
}

#[test]
fn the_death_of_the_editor_ends_the_process() {
    let stand_in = Editor::uninitialized();
    let mut editor = Editor::with(json!({"processId": stand_in.server_pid(), "capabilities": {}}));
    drop(stand_in);
    assert_eq!(editor.exit_status(), Some(0));
}
