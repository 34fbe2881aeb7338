//! The words for a cause, which say how sure it is.

use super::marks::location;
use crate::base::display::short_hash;
use crate::diagnose::compare::{Cause, ChangedPlace};
use crate::diagnose::explain::Explanation;

/// `cause`, or for one that is not confirmed `candidate`.
pub fn label(cause: &Cause) -> &'static str {
    if cause.confirmed { "cause" } else { "candidate" }
}

/// What follows the label.
pub fn title(cause: &Cause) -> String {
    let at = location(&cause.place);
    let commit = cause
        .commit
        .as_deref()
        .map_or(String::new(), |it| format!(", from commit {}", short_hash(it)));
    match (cause.confirmed, cause.changes.len()) {
        (false, _) => format!("the traces point to {at}{commit}; no run has confirmed it"),
        (true, 1) => format!("the test passes with the change at {at} undone{commit}"),
        (true, count) => {
            format!("the test passes with {count} changes undone; the traces point to {at}{commit}")
        }
    }
}

/// The other changes that a reader should see, under a heading.
pub fn others(explanation: &Explanation) -> Option<(&'static str, &[ChangedPlace])> {
    let (heading, changes) = match &explanation.cause {
        Some(cause) if cause.confirmed => ("undone with it", cause.changes.get(1..)?),
        Some(_) => ("other candidates", &explanation.candidates[..]),
        None => ("what changed", &explanation.candidates[..]),
    };
    (!changes.is_empty()).then_some((heading, changes))
}

pub fn listed(change: &ChangedPlace) -> String {
    format!("{}: {}", location(&change.place), change.message)
}
