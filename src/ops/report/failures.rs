//! The explanations of several tests, with those that have one cause together.

use anstyle::Style;
use serde::Serialize;

use super::{marks, terminal};
use crate::base::display::printable;
use crate::diagnose::explain::Explanation;

#[derive(Serialize)]
pub struct Failures {
    /// Those of one group stand in a row.
    pub tests: Vec<Explanation>,
    /// The number of tests in each group.
    #[serde(skip)]
    sizes: Vec<usize>,
    pub notes: Vec<String>,
}

impl Failures {
    pub fn new(tests: Vec<Explanation>, notes: Vec<String>) -> Self {
        let mut groups: Vec<Vec<Explanation>> = Vec::new();
        for test in tests {
            // Two changes can stand at one place.
            let key_of =
                |it: &Explanation| Some((shared_fault(it)?, it.cause.as_ref().map(|it| it.change)));
            let key = key_of(&test);
            match groups.iter_mut().find(|group| key.is_some() && key_of(&group[0]) == key) {
                Some(group) => group.push(test),
                None => groups.push(vec![test]),
            }
        }
        Self {
            sizes: groups.iter().map(Vec::len).collect(),
            tests: groups.into_iter().flatten().collect(),
            notes,
        }
    }

    /// The first test of each group, and the others.
    pub fn groups(&self) -> impl Iterator<Item = (&Explanation, &[Explanation])> {
        let mut rest = &self.tests[..];
        self.sizes.iter().filter_map(move |&size| rest.split_off(..size)?.split_first())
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

/// Words that are equal for two tests that fail for one reason.
pub fn shared_fault(test: &Explanation) -> Option<String> {
    match &test.cause {
        Some(cause) => Some(format!(
            "the same {}, at {}",
            super::cause::label(cause),
            marks::location(&cause.place)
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

/// With colours, which the caller strips where they are not wanted.
pub fn terminal_list(all: &Failures) -> String {
    let bold = Style::new().bold();
    let groups = all.groups().map(|(first, others)| {
        let fault = shared_fault(first).filter(|_| !others.is_empty());
        let heading = fault
            .map(|it| format!("{bold}{} more with {}:{bold:#}\n", others.len(), printable(&it)));
        let others = others.iter().map(|it| format!("  {}\n", printable(&in_brief(it))));
        std::iter::once(terminal(first)).chain(heading).chain(others).collect::<String>()
    });
    let notes = all.notes.iter().map(|note| format!("{bold}note{bold:#}: {}\n", printable(note)));
    let tally = (all.tests.len() > 1)
        .then(|| format!("{bold}{}{bold:#}\n", Failures::tally_of(all.tests.iter())));
    groups.chain(notes).chain(tally).collect::<Vec<_>>().join("\n")
}
