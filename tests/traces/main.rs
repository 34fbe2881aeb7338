//! `steps`, `align` and `explain` on Microbat's traces, through the built binary.

mod alignment;
mod damage;
mod explanations;
mod reading;
mod reports;
mod sources;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use support::{fixture, jglean};

fn case(name: &str) -> PathBuf {
    fixture("cases/traces").join(name)
}

fn odd(path: &str) -> PathBuf {
    fixture("cases/odd-traces").join(path)
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn explain_one(trace: &Path, root: &Path) -> Command {
    let mut command = jglean();
    command.arg("explain").arg(trace).arg("--root").arg(root);
    command
}

/// Explains a case from the two traces in `traces` whose names end in `suffix`.
fn explain_with(case: &Path, traces: &Path, suffix: &str) -> Command {
    let mut command = explain_one(&traces.join(format!("buggy{suffix}.exec")), &case.join("buggy"));
    command.arg("--fixed").arg(traces.join(format!("fixed{suffix}.exec")));
    command.arg("--fixed-root").arg(case.join("fixed"));
    command
}

fn explain(case: &Path) -> Command {
    explain_with(case, &case.join("traces"), "")
}

fn json(command: &mut Command) -> Value {
    support::run(command.args(["--format", "json"])).json()
}

/// The line and value of each input.
fn inputs(report: &Value) -> std::collections::BTreeSet<(u64, String)> {
    let pair =
        |input: &Value| (input["line"].as_u64().unwrap(), input["value"].as_str().unwrap().into());
    report["inputs"].as_array().unwrap().iter().map(pair).collect()
}
