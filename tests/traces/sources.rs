//! Sources that are missing, changed, or saved in another way.

use serde_json::Value;

use crate::support::{fixture, run, scratch_copy, write};
use crate::{case, explain, explain_one, inputs, json};

const TEST: &str = "buggy/src/test/java/demo/FenceTest.java";

fn explain_edited(path: &str, edit: impl Fn(String) -> Vec<u8>) -> Value {
    let copy = scratch_copy(&case("arithmetic-locals"));
    write(copy.path(), path, edit(std::fs::read_to_string(copy.path().join(path)).unwrap()));
    json(&mut explain(copy.path()))
}

fn notes(report: &Value) -> String {
    report["notes"].to_string()
}

#[test]
fn without_sources_the_trace_still_gives_output_inputs_and_cause() {
    let copy = scratch_copy(&case("arithmetic-locals"));
    for side in ["buggy", "fixed"] {
        std::fs::remove_dir_all(copy.path().join(side).join("src")).unwrap();
    }
    let report = json(&mut explain(copy.path()));
    assert!(notes(&report).contains("no source of demo.Fence"), "{report}");
    assert_eq!(report["test"], "demo.FenceTest#measuresPerimeter");
    assert_eq!((&report["output"]["line"], &report["output"]["value"]), (&16.into(), &"56".into()));
    assert_eq!(inputs(&report), [(10, "7".into()), (12, "4".into())].into());
    assert_eq!(report["cause"]["line"], 5);
}

#[test]
fn a_shifted_source_is_not_used() {
    let report = explain_edited(TEST, |text| text.replace("int width", "// new\nint width").into());
    assert!(
        notes(&report).contains("FenceTest.java does not match the trace: line 10 set width"),
        "{report}"
    );
    assert_eq!(
        (&report["output"]["value"], &report["output"]["path"]),
        (&"56".into(), &Value::Null)
    );
}

#[test]
fn a_changed_literal_is_noticed() {
    let report = explain_edited(TEST, |text| text.replace("width = 7", "width = 8").into());
    assert!(notes(&report).contains("line 10 gave width another value"), "{report}");
    assert!(inputs(&report).contains(&(10, "7".into())));
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let forms: [fn(String) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for form in forms {
        let report = explain_edited(TEST, form);
        assert_eq!(inputs(&report), [(10, "7".into()), (12, "4".into())].into());
        assert_eq!(
            (&report["inputs"][0]["column"], &report["cause"]["line"]),
            (&21.into(), &5.into())
        );
        assert_eq!(notes(&report), "[]");
    }
}

#[test]
fn a_stored_trace_of_windows_1252_sources_opens_once_the_encoding_is_named() {
    let copy = scratch_copy(&fixture("cases/projects/builds/windows-1252-project/buggy"));
    let explain = || explain_one(&fixture("cases/stored/windows-1252.jgt"), copy.path());
    let by_config = json(&mut explain());
    assert_eq!(inputs(&by_config), [(10, "café – €5".into()), (11, "700".into())].into());
    assert_eq!(notes(&by_config), "[]");

    std::fs::remove_file(copy.path().join("jglean.toml")).unwrap();
    assert_eq!(json(explain().args(["--encoding", "windows-1252"])), by_config);
    let unnamed = json(&mut explain());
    assert!(notes(&unnamed).contains("PriceTest.java:10: a literal or a name is not valid UTF-8"));
    assert!(!unnamed.to_string().contains('\u{fffd}'), "{unnamed}");
}

#[test]
fn a_stray_byte_in_a_comment_changes_nothing() {
    let report = explain_edited(TEST, |text| [text.as_bytes(), b"// caf\xe9"].concat());
    assert_eq!(inputs(&report), [(10, "7".into()), (12, "4".into())].into());
    assert_eq!(notes(&report), "[]");
}

#[test]
fn a_stray_byte_in_a_changed_file_that_did_not_run_is_named() {
    let copy = scratch_copy(&case("arithmetic-locals"));
    write(copy.path(), "buggy/src/main/java/Unit.java", b"class Unit {\n char c = '\xb0'; }");
    let report = json(&mut explain(copy.path()));
    assert!(notes(&report).contains("Unit.java:2: a literal or a name"), "{report}");
}

#[test]
fn deep_nesting_in_a_source_is_no_crash() {
    let nested = format!("{}width{}", "(".repeat(100_000), ")".repeat(100_000));
    let report = explain_edited(TEST, |text| {
        text.replace("length(width", &format!("length({nested}")).into()
    });
    assert_eq!(report["output"]["value"], "56");
}

#[test]
fn sources_are_found_in_any_module_under_the_root() {
    let (case, root) = (case("arithmetic-locals"), tempfile::tempdir().unwrap());
    for (from, to) in [
        (TEST, "app/checks/FenceTest.java"),
        ("buggy/src/main/java/demo/Fence.java", "core/code/demo/Fence.java"),
    ] {
        write(root.path(), to, std::fs::read(case.join(from)).unwrap());
    }
    write(root.path(), "another/Fence.java", "package other; class Fence {}");
    let report = json(&mut explain_one(&case.join("traces/buggy.exec"), root.path()));
    assert_eq!((notes(&report).as_str(), inputs(&report).len()), ("[]", 2));
}

#[test]
fn a_missing_root_is_an_error() {
    let case = case("arithmetic-locals");
    run(&mut explain_one(&case.join("traces/buggy.exec"), &case.join("nowhere")))
        .failed_with("nowhere");
}
