//! Keeps docs/protocol.md true.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use crate::client::{Editor, uri};
use crate::support::{fixture, scratch_copy};

const PAGE: &str = include_str!("../../docs/protocol.md");

type Names = BTreeSet<String>;

/// The words between backticks.
fn quoted(text: &str) -> Names {
    text.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

/// The cells of each row of the table under a heading.
fn table(heading: &str) -> Vec<Vec<&'static str>> {
    let section = PAGE.split_once(&format!("## {heading}\n")).unwrap().1;
    let rows = section.lines().skip_while(|line| !line.starts_with("| `"));
    rows.take_while(|line| line.starts_with('|'))
        .map(|row| row.split('|').skip(1).map(str::trim).collect())
        .collect()
}

fn keys(object: &Value) -> Names {
    object.as_object().unwrap().keys().cloned().collect()
}

#[test]
fn the_commands_and_their_keys_are_the_documented_ones() {
    let mut editor = Editor::with(json!({"capabilities": {}}));
    let commands = editor.capabilities["executeCommandProvider"]["commands"].clone();
    let documented: Names = table("Commands").iter().flat_map(|row| quoted(row[0])).collect();
    assert_eq!(documented, serde_json::from_value(commands).unwrap());

    // Asked about an unknown key, the server lists the known ones.
    for row in table("Commands") {
        let refusal = editor.refusal(row[0].trim_matches('`'), json!({"?": 0}));
        assert_eq!(quoted(refusal.split_once("`?`").unwrap().1), quoted(row[1]), "{}", row[0]);
    }
}

#[test]
fn the_settings_are_the_documented_ones() {
    let mut editor = Editor::with(json!({"capabilities": {}, "initializationOptions": {"?": 0}}));
    let warning = editor.next_call("window/showMessage")["params"]["message"].to_string();
    let documented: Names = table("Settings").iter().flat_map(|row| quoted(row[0])).collect();
    assert_eq!(quoted(warning.split_once("`?`").unwrap().1), documented);
}

#[test]
fn the_example_runs_and_gives_the_documented_keys() {
    let case = scratch_copy(&fixture("cases/traces/arithmetic-locals"));
    let mut editor =
        Editor::with(json!({"rootUri": uri(&case.path().join("buggy")), "capabilities": {}}));
    let step = Regex::new(r"(?m)^(jglean\.\w+) +(\{.*\})$").unwrap();
    let steps: Vec<_> = step.captures_iter(PAGE).map(|found| found.extract::<2>().1).collect();
    assert!(steps.len() > 4);
    for [command, argument] in steps {
        let result = editor.command(command, serde_json::from_str(argument).unwrap());
        let row =
            table("Commands").into_iter().find(|row| quoted(row[0]).contains(command)).unwrap();
        let object = result.get(0).unwrap_or(&result);
        if row[2].contains('{') {
            assert_eq!(keys(object), quoted(row[2]), "{command}");
        }
    }
}
