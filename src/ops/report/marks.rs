//! The marks that a report puts on the test's source.

use std::sync::Arc;

use crate::base::display::abbreviate;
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
        let fixed = output.fixed_value.as_deref().filter(|_| output.fixed_value != output.value);
        let fixed = fixed
            .map_or(String::new(), |value| format!("; the fixed run gives {}", abbreviate(value)));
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

/// Such as `demo.Fence:5`.
pub fn location(place: &Place) -> String {
    match place
        .span
        .as_ref()
        .and_then(|it| it.path().file_name())
        .filter(|_| place.class.is_empty())
    {
        Some(resource) => format!("{}:{}", resource.display(), place.line),
        None => format!("{}:{}", place.class, place.line),
    }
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

pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
