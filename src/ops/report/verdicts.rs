//! What live tests say of a round, as text and as JSON.

use std::collections::BTreeMap;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use crate::base::display::{and_more, counted, printable, shorten};
use crate::lang::java::CompileErrors;
use crate::ops::watch::{Board, Standing, TestRow};

const RED: Style = AnsiColor::Red.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const DIM: Style = Style::new().dimmed();
const MAX_NAMES: usize = 10;
const MAX_CHARS: usize = 160;

/// Paths start at the root.
pub fn verdicts_json(board: &Board) -> Value {
    let names = |is_it: fn(&TestRow) -> bool| {
        Vec::from_iter(board.tests.iter().filter(|it| is_it(it)).map(|it| &it.name))
    };
    let errors = board.errors.iter().map(|error| {
        let path = error.path.strip_prefix(&board.root).unwrap_or(&error.path);
        let path = Some(path.to_string_lossy()).filter(|it| !it.is_empty());
        json!({"path": path, "line": (error.line > 0).then_some(error.line), "message": error.message})
    });
    json!({
        "event": "verdicts",
        "changed": Vec::from_iter(board.changed.iter().map(|it| it.to_string_lossy())),
        "ran": names(|it| it.has_run),
        "failing": names(TestRow::fails),
        "outOfDate": names(|it| it.is_out_of_date),
        "flaky": names(|it| it.is_flaky),
        "errors": Vec::from_iter(errors),
    })
}

/// Turns boards into text for a terminal, each with only what the ones before it have not said.
#[derive(Default)]
pub struct VerdictLog {
    /// The message of each test that has been shown to fail.
    failures: BTreeMap<String, Option<String>>,
    /// Whether the round has its heading, and how many tests it has named.
    named: Option<usize>,
    left_out: Vec<String>,
    flaky: Vec<String>,
}

impl VerdictLog {
    /// With colours, which the caller strips where they are not wanted.
    pub fn next(&mut self, board: &Board) -> String {
        let mut lines = Vec::new();
        if self.named.is_none() {
            lines.extend(heading(board));
        }
        let mut named = self.named.unwrap_or(0);
        for test in board.tests.iter().filter(|it| !it.is_out_of_date) {
            let name = printable(&test.name);
            let line = if !test.fails() {
                let word = if test.standing == Standing::Passed { "mended" } else { "skipped" };
                self.failures.remove(&test.name).map(|_| format!("{GREEN}{word}{GREEN:#} {name}"))
            } else if self.failures.insert(test.name.clone(), test.message.clone()).as_ref()
                != Some(&test.message)
            {
                let message = test.message.as_deref().and_then(|it| it.lines().next());
                let message = shorten(message.unwrap_or_default(), MAX_CHARS);
                Some(format!("{RED}failed{RED:#} {name}: {}", printable(&message)))
            } else {
                None
            };
            named += usize::from(line.is_some());
            lines.extend(line.filter(|_| named <= MAX_NAMES));
        }
        self.named = Some(named).filter(|_| !board.is_complete);
        if board.is_complete {
            self.failures.retain(|name, _| board.tests.iter().any(|it| it.name == *name));
            lines.extend(
                Some(and_more("", named.saturating_sub(MAX_NAMES))).filter(|it| !it.is_empty()),
            );
            lines.extend(self.newly_flaky(board));
            lines.extend(self.newly_left_out(board));
            lines.extend(errors(board));
            lines.push(summary(board));
        }
        lines.iter().map(|it| format!("{it}\n")).collect()
    }

    fn newly_flaky(&mut self, board: &Board) -> Vec<String> {
        let flaky = board.tests.iter().filter(|it| it.is_flaky).map(|it| it.name.clone());
        let known = std::mem::replace(&mut self.flaky, flaky.collect());
        let new = self.flaky.iter().filter(|it| !known.contains(it)).take(MAX_NAMES);
        new.map(|it| {
            format!(
                "{YELLOW}flaky{YELLOW:#} {}: it has passed and failed with no edit",
                printable(it)
            )
        })
        .collect()
    }

    fn newly_left_out(&mut self, board: &Board) -> Option<String> {
        let left_out = board.tests.iter().filter(|it| it.is_out_of_date && it.escape.is_some());
        let new: Vec<_> = left_out.filter(|it| !self.left_out.contains(&it.name)).collect();
        self.left_out.extend(new.iter().map(|it| it.name.clone()));
        let (first, others) = new.split_first()?;
        let (others, act) = (and_more(" ", others.len()), first.escape.as_ref()?);
        let text = format!(
            "left out {}{others}: it would {act}. Name a test to have it run on each save",
            first.name
        );
        Some(format!("{DIM}{}{DIM:#}", printable(&text)))
    }
}

fn heading(board: &Board) -> Option<String> {
    let first = board.changed.first().map(|it| it.file_name().map_or(&**it, Path::new))?;
    let files = format!("{}{}", first.display(), and_more(" ", board.changed.len() - 1));
    Some(format!("\n{DIM}── {}{DIM:#}", printable(&files)))
}

fn errors(board: &Board) -> Vec<String> {
    let (placed, general): (Vec<_>, Vec<_>) =
        board.errors.iter().cloned().partition(|it| it.line > 0);
    let compiled =
        (!placed.is_empty()).then(|| CompileErrors { root: board.root.clone(), all: placed });
    let all = compiled
        .map(|it| it.to_string())
        .into_iter()
        .chain(general.into_iter().map(|it| it.message));
    all.take(MAX_NAMES).map(|it| format!("{RED}error{RED:#}: {}", printable(&it))).collect()
}

/// Such as `1 failing, 40 passing (3 ran in 0.12 s)`.
fn summary(board: &Board) -> String {
    let (tally, ran) = (board.tally(), board.tests.iter().filter(|it| it.has_run).count());
    if ran == 0 && !board.errors.is_empty() {
        return format!("{DIM}No test has run{DIM:#}");
    }
    let parts = [
        (tally.failed, "failing", RED),
        (tally.passed, "passing", if tally.failed == 0 { GREEN } else { Style::new() }),
        (tally.skipped, "skipped", Style::new()),
        (tally.out_of_date, "out of date", Style::new()),
    ];
    let parts = parts.iter().filter(|it| it.0 > 0);
    let parts = Vec::from_iter(
        parts.map(|(number, word, style)| format!("{style}{number} {word}{style:#}")),
    );
    let ran = match ran {
        0 => "none is affected".into(),
        _ => {
            format!("{} ran in {:.2} s", counted(ran, "test", "tests"), board.elapsed.as_secs_f64())
        }
    };
    format!(
        "{} {DIM}({ran}){DIM:#}",
        if parts.is_empty() { "No tests".into() } else { parts.join(", ") }
    )
}
