//! The explanations of several tests, with those that have one cause together.

use anstyle::Style;
use serde::Serialize;

use super::{marks, terminal};
use crate::base::display::printable;
use crate::diagnose::explain::Explanation;

const BOLD: Style = Style::new().bold();

#[derive(Serialize)]
pub struct Failures {
    /// Those of one group stand in a row.
    pub tests: Vec<Explanation>,
    pub notes: Vec<String>,
}

impl Failures {
    pub fn new(tests: Vec<Explanation>, notes: Vec<String>) -> Self {
        let mut groups: Vec<Vec<Explanation>> = Vec::new();
        for test in tests {
            match groups.iter_mut().find(|group| share_a_fault(&group[0], &test)) {
                Some(group) => group.push(test),
                None => groups.push(vec![test]),
            }
        }
        Self { tests: groups.into_iter().flatten().collect(), notes }
    }

    /// The first test of each group, and the others.
    pub fn groups(&self) -> impl Iterator<Item = (&Explanation, &[Explanation])> {
        self.tests.chunk_by(share_a_fault).filter_map(<[_]>::split_first)
    }

    /// Such as `7 failed, 1 passed`.
    pub fn tally_of<'a>(tests: impl Iterator<Item = &'a Explanation> + Clone) -> String {
        let counts =
            ["failed", "unfinished", "skipped", "passed"].into_iter().filter_map(|verdict| {
                let count = tests.clone().filter(|it| it.verdict == verdict).count();
                (count > 0).then(|| format!("{count} {verdict}"))
            });
        counts.collect::<Vec<_>>().join(", ")
    }
}

fn share_a_fault(a: &Explanation, b: &Explanation) -> bool {
    // Two changes can stand at one place.
    let key = |it: &Explanation| {
        let cause = it.cause.as_ref().map(|it| (it.place.class.clone(), it.edit.clone()));
        Some((shared_fault(it)?, cause))
    };
    key(a).is_some_and(|it| Some(it) == key(b))
}

/// Words that are equal for two tests that fail for one reason.
pub fn shared_fault(test: &Explanation) -> Option<String> {
    match &test.cause {
        Some(cause) => Some(format!(
            "the same {}, at {}",
            super::cause::label(cause),
            marks::file_location(&cause.place)
        )),
        None => test.thrown_at.as_ref().map(|place| format!("the same exception, {place}")),
    }
}

/// One line about a test whose fault has been shown already.
pub fn in_brief(test: &Explanation) -> String {
    let name = test.test.as_deref().unwrap_or_default();
    match &test.output {
        Some(output) => format!(
            "{name}, line {}: {}",
            output.place.line,
            output.message.lines().next().unwrap_or_default()
        ),
        None => name.into(),
    }
}

/// The text of a test that follows those of `earlier`. It is brief if one of them has its fault.
/// With colours, which the caller strips where they are not wanted.
pub fn terminal_entry(earlier: &[Explanation], test: &Explanation) -> String {
    let alike = earlier.iter().filter(|it| share_a_fault(it, test)).count();
    if alike == 0 {
        return format!("{}{}", if earlier.is_empty() { "" } else { "\n" }, terminal(test));
    }
    let line = format!("  {}\n", printable(&in_brief(test)));
    let follows_alike = earlier.last().is_some_and(|it| share_a_fault(it, test));
    if follows_alike && alike > 1 {
        return line;
    }
    let (gap, fault) =
        (if follows_alike { "" } else { "\n" }, shared_fault(test).unwrap_or_default());
    format!("{gap}{BOLD}more with {}:{BOLD:#}\n{line}", printable(&fault))
}

/// What follows the last entry: the notes and the tally.
pub fn terminal_end(all: &Failures) -> String {
    let notes = all.notes.iter().map(|note| format!("{BOLD}note{BOLD:#}: {}\n", printable(note)));
    let tally = (all.tests.len() > 1)
        .then(|| format!("{BOLD}{}{BOLD:#}\n", Failures::tally_of(all.tests.iter())));
    let gap = (!all.tests.is_empty()).then(String::new);
    gap.into_iter().chain(notes).chain(tally).collect::<Vec<_>>().join("\n")
}

/// The whole text at once, in which those of one group stand together.
pub fn terminal_list(all: &Failures) -> String {
    let entries = all.tests.iter().enumerate().map(|(at, it)| terminal_entry(&all.tests[..at], it));
    entries.collect::<String>() + &terminal_end(all)
}
