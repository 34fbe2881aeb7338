//! "Generate tests".

use serde_json::json;

use crate::client::{Editor, position, range, uri};
use crate::{GATE, assert_has, gate_project, titled};

#[test]
fn it_is_offered_on_a_class_but_not_on_saving_nor_without_trust() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    editor.open_saved(&gate);
    let actions = editor.actions(&gate, position(GATE, "opens"));
    assert_eq!(titled(&actions, "Generate tests for demo.Gate")["kind"], "source.generateTests");
    let context = json!({"diagnostics": [], "only": ["source.generateTests"], "triggerKind": 2});
    let on_save = json!({"textDocument": {"uri": uri(&gate)}, "range": range((0, 0), (6, 0)), "context": context});
    assert_eq!(editor.request("textDocument/codeAction", on_save), json!([]));

    editor.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"jglean": {"trusted": false}}}),
    );
    assert!(
        !json!(editor.actions(&gate, position(GATE, "opens"))).to_string().contains("Generate")
    );
    assert_has(editor.refusal("jglean.generateTests", json!({"uri": uri(&gate)})), "not trusted");
}

#[test]
#[ignore = "needs a JDK and JUNIT_CLASSPATH"]
fn it_writes_the_tests_and_says_what_they_reach() {
    let (root, gate) = gate_project();
    let mut editor = Editor::plain(root.path());
    let classpath = std::env::var("JUNIT_CLASSPATH").expect("JUNIT_CLASSPATH");
    let result = editor.command(
        "jglean.generateTests",
        json!({"uri": uri(&gate), "classpath": classpath, "output": "out"}),
    );
    assert_eq!(result["classes"][0]["coveredBranches"], 4);
    assert_has(
        std::fs::read_to_string(root.path().join("out/demo/GateGeneratedTest.java")).unwrap(),
        "opens(42, \"sesame\")",
    );
}
