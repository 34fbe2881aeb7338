//! Outputs, inputs and causes against the answer of each case.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{fixture, run};
use crate::{case, explain, explain_one, explain_with, inputs, json, odd, read_json};

#[track_caller]
fn assert_exact(case: &Path, report: &Value) {
    let (key, name) = (read_json(&case.join("case.json")), case.display());
    let test =
        format!("{}#{}", key["testClass"].as_str().unwrap(), key["testMethod"].as_str().unwrap());
    assert_eq!(report["test"], test, "{name}");
    assert_eq!(report["passed"], key["buggyPassed"], "{name}");
    assert_eq!(report["output"]["kind"], key["outputKind"], "{name}");
    assert_eq!(report["output"]["line"], key["output"]["line"], "{name}");
    assert_eq!(report["output"]["value"], key["output"]["value"], "{name}");
    assert_eq!(inputs(report), inputs(&key), "{name}");
    assert_eq!(report["notes"], json!([]), "{name}");
    assert_eq!(report["cause"]["class"], key["rootCause"]["class"], "{name}");
    if let Some(lines) = key["rootCause"]["lines"].as_array() {
        assert!(lines.contains(&report["cause"]["line"]), "{name}: {}", report["cause"]);
    }
}

#[test]
fn every_case_is_exact() {
    let folders =
        std::fs::read_dir(fixture("cases/traces")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert!(cases.len() > 50);
    for case in cases {
        assert_exact(&case, &json(&mut explain(&case)));
        if case.join("traces/buggy-asserts.exec").exists() {
            assert_exact(&case, &json(&mut explain_with(&case, &case.join("traces"), "-asserts")));
        }
    }
}

#[test]
fn layout_g_gives_the_same_answers() {
    for name in ["array-aliasing", "recursion-shifted-lines"] {
        for suffix in ["", "-asserts"] {
            let traces = odd("debugpilot-format").join(name);
            assert_exact(&case(name), &json(&mut explain_with(&case(name), &traces, suffix)));
        }
    }
}

#[test]
fn inputs_have_their_place_name_and_run() {
    let report = json(&mut explain(&case("setters-omitted-assignment")));
    let brief =
        |input: &Value| json!([input["line"], input["column"], input["name"], input["flowsIn"]]);
    let found: Vec<_> = report["inputs"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(found, [json!([12, 25, null, "both"]), json!([15, 25, "surcharge", "fixed"])]);
}

#[test]
fn every_assertion_is_paired_with_the_fixed_run() {
    let report = json(&mut explain(&case("table-driven")));
    let brief = |output: &Value| {
        json!([output["value"], output["expected"], output["fixedValue"], output["failed"]])
    };
    let found: Vec<_> = report["outputs"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(
        found,
        [
            json!(["0", "0", "0", false]),
            json!(["1", "1", "1", false]),
            json!(["0", "1", "1", true])
        ]
    );
}

#[test]
fn one_trace_has_inputs_but_no_cause() {
    let case = case("arithmetic-locals");
    let report = json(&mut explain_one(&case.join("traces/buggy.exec"), &case.join("buggy")));
    assert_eq!(inputs(&report), [(10, "7".into()), (12, "4".into())].into());
    assert_eq!(report["inputs"][0]["flowsIn"], "buggy");
    assert_eq!((&report["cause"], &report["output"]["fixedValue"]), (&Value::Null, &Value::Null));
}

#[test]
fn odd_programs_are_explained() {
    let explained = |name: &str, trace: &str| {
        json(&mut explain_one(&odd(name).join("traces").join(trace), &odd(name).join("buggy")))
    };
    let junit5 = explained("junit5", "buggy-asserts.exec");
    assert_eq!(junit5["output"]["value"], "7");
    assert_eq!(inputs(&junit5), [(10, "3".into()), (11, "1".into())].into());

    let executor = explained("executor", "buggy.exec");
    assert_eq!(executor["output"]["value"], "41");
    assert_eq!(inputs(&executor), [(13, "41".into())].into());

    let values = explained("odd-values", "buggy-asserts.exec");
    assert_eq!(values["output"]["value"], "45");
    let lines: Vec<_> = inputs(&values).into_iter().map(|(line, _)| line).collect();
    assert_eq!(lines, [14, 26, 30, 30, 31, 34, 36, 42]);
}

#[test]
fn a_trace_that_was_cut_off_claims_no_output() {
    let report = json(&mut explain_one(
        &odd("step-limit/buggy.exec"),
        &case("arithmetic-locals").join("buggy"),
    ));
    assert_eq!((&report["output"], &report["passed"]), (&Value::Null, &Value::Null));
    assert!(report["notes"][0].as_str().unwrap().contains("step limit"));
}

#[test]
fn a_test_that_did_not_run_is_an_error() {
    run(explain(&case("arithmetic-locals")).args(["--test", "demo.FenceTest#other"]))
        .failed_with("demo.FenceTest#other did not run in this trace");
    assert_eq!(
        run(explain(&case("arithmetic-locals")).args(["--test", "no name"])).status,
        Some(2)
    );
}
