//! The story, the suspects and the answer of `why`, as text with colours.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::marks::{code_of, file_location, frame};
use crate::base::display::printable;
use crate::base::place::Place;
use crate::base::setting::Setting;
use crate::diagnose::explain::{Answer, StoryLine, Suspect};

/// The others are in the JSON form and in the report.
const MAX_SUSPECTS: usize = 5;
const MAX_CODE_CHARS: usize = 90;
const MAX_INPUTS: usize = 30;
const TITLE: Style = AnsiColor::BrightGreen.on_default().bold();
const WHERE: Style = AnsiColor::BrightBlue.on_default().bold();

pub fn story(lines: &[StoryLine], title: &str) -> String {
    let rows = lines
        .iter()
        .map(|line| (&line.place, frame(&line.place, &line.method), vec![with_visit(line)]));
    section("story", title, rows.collect())
}

/// Grouped by method. What the `story` has told is not repeated.
pub fn suspects(suspects: &[Suspect], story: &[StoryLine]) -> String {
    let shown = &suspects[..suspects.len().min(MAX_SUSPECTS)];
    let is_beside = |one: &Suspect, other: &Suspect| {
        (&one.place.class, &one.method) == (&other.place.class, &other.method)
    };
    let mut grouped = Vec::from_iter(shown);
    grouped.sort_by_key(|it| shown.iter().position(|other| is_beside(it, other)));
    let rows = grouped.iter().enumerate().map(|(index, suspect)| {
        let is_told =
            story.iter().any(|it| it.method == suspect.method && it.message == suspect.message);
        let remarks = if is_told { vec![suspect.reason.clone()] } else { with_values(suspect) };
        let heading = match index.checked_sub(1).map(|it| grouped[it]) {
            _ if suspect.method.is_empty() => file_location(&suspect.place),
            Some(previous) if is_beside(previous, suspect) => {
                format!("  and {}", file_location(&suspect.place))
            }
            _ => frame(&suspect.place, &suspect.method),
        };
        (&suspect.place, heading, remarks)
    });
    section("suspects", "places to look, likeliest first", rows.collect())
}

pub fn diff(diff: &str) -> String {
    let lines = diff.lines().map(|line| {
        let style = match line.chars().next() {
            Some('-') => AnsiColor::BrightGreen.on_default(),
            Some('+') => AnsiColor::BrightRed.on_default(),
            _ => Style::new(),
        };
        format!("  {style}{}{style:#}\n", printable(line))
    });
    format!("{TITLE}diff{TITLE:#}: - expected, + actual\n{}", lines.collect::<String>())
}

pub fn answer_text(answer: &Answer) -> String {
    let visit = if answer.visits > 1 {
        format!(", visit {} of {}", answer.visit, answer.visits)
    } else {
        String::new()
    };
    let head = format!("{} after {}{visit}", answer.message, file_location(&answer.at));
    let mut text = format!("{}\n{}", printable(&head), story(&answer.story, "how it came about"));
    if !answer.inputs.is_empty() {
        let _ = writeln!(text, "{TITLE}inputs{TITLE:#}: the values in test code that reach it");
    }
    for input in answer.inputs.iter().take(MAX_INPUTS) {
        let (place, message) = (file_location(&input.place), input.in_words());
        let _ = writeln!(text, "  {WHERE}{}{WHERE:#}  {}", printable(&place), printable(&message));
    }
    if let Some(more @ 1..) = answer.inputs.len().checked_sub(MAX_INPUTS) {
        let _ = writeln!(text, "  {more} more are in {}", Setting::Json);
    }
    text
}

/// Such as `sum = 7 (each = 4), visit 2 of 5`.
pub fn with_visit(line: &StoryLine) -> String {
    match line.visits {
        0 | 1 => line.message.clone(),
        visits => format!("{}, visit {} of {visits}", line.message, line.visit),
    }
}

/// The reason, and on a second line what the line did.
pub fn with_values(Suspect { reason, message, .. }: &Suspect) -> Vec<String> {
    [reason, message].into_iter().filter(|it| !it.is_empty()).cloned().collect()
}

/// Each row is a place with its heading and its code, and below that remarks on it.
fn section(name: &str, title: &str, rows: Vec<(&Place, String, Vec<String>)>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut text = format!("{TITLE}{name}{TITLE:#}: {title}\n");
    for (place, heading, remarks) in rows {
        let code = code_of(place, MAX_CODE_CHARS);
        let row = format!("  {WHERE}{}{WHERE:#}  {}", printable(&heading), printable(&code));
        let _ = writeln!(text, "{}", row.trim_end());
        for remark in remarks {
            let _ = writeln!(text, "      {WHERE}//{WHERE:#} {}", printable(&remark));
        }
    }
    text
}
