//! The marks that a report puts on the test's source.

use std::path::Path;
use std::sync::Arc;

use crate::base::display::{abbreviate, shorten};
use crate::base::place::{Place, Span, TextFile};
use crate::diagnose::explain::{Explanation, FlowsIn, Output};

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Output,
    Input(FlowsIn),
}

pub struct Mark<'e> {
    pub span: &'e Span,
    pub meaning: Meaning,
    pub label: String,
}

pub type MarkedFile<'e> = (&'e Arc<TextFile>, Vec<Mark<'e>>);

/// The marks of each file, that of the output first, and the labels of what has no source.
pub fn by_file(explanation: &Explanation) -> (Vec<MarkedFile<'_>>, Vec<String>) {
    let output = explanation.output.iter().map(|output| {
        let fixed = output.fixed_value.as_deref();
        let fixed =
            fixed.filter(|_| ![&output.value, &output.expected].contains(&&output.fixed_value));
        let fixed = fixed
            .map_or(String::new(), |value| format!("; the good run gives {}", abbreviate(value)));
        (
            &output.place,
            Meaning::Output,
            format!("output{}: {}{fixed}", row(output), output.message),
        )
    });
    let is_other = |other: &&Output| {
        other.failed && !explanation.output.as_ref().is_some_and(|it| it.is_same_as(other))
    };
    let others = explanation.outputs.iter().filter(is_other).map(|other| {
        (&other.place, Meaning::Output, format!("also failed{}: {}", row(other), other.message))
    });
    let inputs = explanation
        .inputs
        .iter()
        .map(|input| (&input.place, Meaning::Input(input.flows_in), input.message()));
    let (mut files, mut unplaced) = (Vec::<MarkedFile>::new(), Vec::new());
    for (place, meaning, label) in output.chain(inputs).chain(others) {
        let Some(span) = &place.span else {
            unplaced.push(format!("{}: {label}", location(place)));
            continue;
        };
        let mark = Mark { span, meaning, label };
        match files.iter_mut().find(|(file, _)| Arc::ptr_eq(file, &span.file)) {
            Some((_, marks)) => marks.push(mark),
            None => files.push((&span.file, vec![mark])),
        }
    }
    (files, unplaced)
}

fn row(output: &Output) -> String {
    output.row.as_ref().map(|row| format!(" for {row}")).unwrap_or_default()
}

/// Such as `src/demo/Fence.java:5`, which terminals turn into a link.
pub fn location(place: &Place) -> String {
    let file = place.span.as_ref().map_or(place.class.clone(), |it| from_here(it.path()));
    format!("{file}:{}", place.line)
}

pub fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    path.strip_prefix(&here).unwrap_or(path).to_string_lossy().into()
}

/// Such as `Fence.length(Fence.java:5)`. The consoles of IDEs link what looks like a stack trace.
pub fn frame(place: &Place, method: &str) -> String {
    let Some(span) = &place.span else { return location(place) };
    let class = place.class.rsplit('.').next().unwrap_or_default();
    let file = span.path().file_name().unwrap_or_default().display();
    let generated = if span.is_generated() { " (generated)" } else { "" };
    format!("{class}.{method}({file}:{}){generated}", place.line)
}

/// Such as `demo.FenceTest#measuresPerimeter failed`.
pub fn headline(explanation: &Explanation) -> String {
    let verdict = match explanation.passed {
        Some(true) => "passed",
        Some(false) => "failed",
        None if explanation.verdict == "skipped" => "was skipped",
        None => "did not finish",
    };
    format!("{} {verdict}", explanation.test.as_deref().unwrap_or("the test"))
}

/// Such as `Fence.java:5`, which terminals and `jglean why` understand.
pub fn file_location(place: &Place) -> String {
    let Some(span) = &place.span else { return location(place) };
    let name = span.path().file_name().unwrap_or_default().display();
    format!("{name}:{}{}", place.line, if span.is_generated() { " (generated)" } else { "" })
}

/// The source of a place on one line. The head of a one-line `if` comes with its body.
pub fn code_of(place: &Place, max_chars: usize) -> String {
    let Some(span) = &place.span else { return String::new() };
    let (first, last) = span.lines();
    let has_body = first == last && span.text().ends_with(')');
    let text = if has_body {
        span.file.line(first).trim_end().trim_end_matches('{').trim_start().trim_start_matches('}')
    } else {
        span.text()
    };
    let lines: Vec<_> = text.lines().map(str::trim).take(max_chars).collect();
    shorten(&lines.join(" "), max_chars)
}
