//! The words for a cause, which say how sure it is.

use super::marks::location;
use crate::base::display::{abbreviate, counted, short_hash};
use crate::diagnose::compare::{Cause, ChangedPlace, RunCount};
use crate::diagnose::explain::{ExpectedEdit, Explanation};

/// `cause`, or for one that is not confirmed `candidate`.
pub fn label(cause: &Cause) -> &'static str {
    if cause.confirmed { "cause" } else { "candidate" }
}

/// Has none of the user's text.
pub fn sureness(cause: &Cause) -> String {
    let those = |tests: &[String]| match tests.len() {
        1 => "that test".into(),
        count => format!("those {count} tests"),
    };
    if let Some(RunCount { total, failed }) = cause.runs {
        return format!("the test failed in {failed} of {total} runs, and two of them part here");
    } else if !cause.polluters.is_empty() {
        return format!("the test fails after just {}, and passes alone", those(&cause.polluters));
    } else if !cause.leans_on.is_empty() {
        return format!("the test passes after just {}, and fails alone", those(&cause.leans_on));
    }
    let others = cause.changes.get(1..).unwrap_or_default();
    let along = others.iter().filter(|it| it.goes_along).count();
    let undone = match others.len() - along {
        _ if !cause.confirmed => {
            return "the traces point here, but no run has confirmed it".into();
        }
        0 => "this change".into(),
        count => format!("this change and {count} more"),
    };
    let with = format!(", and with {} that it needs to compile", counted(along, "edit", "edits"));
    format!("the test passes with {undone} undone{}", if along > 0 { &with } else { "" })
}

/// The full names of the tests that turn its verdict.
pub fn earlier_tests(cause: &Cause) -> Option<String> {
    let names = [&cause.polluters[..], &cause.leans_on].concat();
    (!names.is_empty()).then(|| names.join(", "))
}

/// Its short hash and its subject.
pub fn commit(cause: &Cause) -> Option<String> {
    Some(format!("{} {}", short_hash(cause.commit.as_ref()?), cause.subject.as_ref()?))
}

/// The other changes that a reader should see, under their headings.
pub fn others(explanation: &Explanation) -> Vec<(&'static str, Vec<&ChangedPlace>)> {
    let mut lists = match &explanation.cause {
        Some(cause) if cause.confirmed => vec![
            ("undone with it", cause.changes.iter().skip(1).filter(|it| !it.goes_along).collect()),
            ("it also passes with this undone", cause.alternatives.iter().collect()),
        ],
        Some(_) => vec![("other candidates", explanation.candidates.iter().collect())],
        None => vec![("what changed", explanation.candidates.iter().collect::<Vec<_>>())],
    };
    lists.retain(|it| !it.1.is_empty());
    lists
}

pub fn listed(change: &ChangedPlace) -> String {
    format!("{}: {}", location(&change.place), change.message)
}

pub fn advice(edit: &ExpectedEdit) -> String {
    format!(
        "if the change was meant, expect {} on line {}",
        abbreviate(&edit.new_text),
        edit.place.line
    )
}

pub fn capitalised(words: &str) -> String {
    words.chars().take(1).flat_map(char::to_uppercase).chain(words.chars().skip(1)).collect()
}
