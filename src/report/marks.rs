//! The marks that a report puts on the test's source.

use std::sync::Arc;

use crate::base::display::abbreviate;
use crate::base::place::{Place, Span, TextFile};
use crate::explain::{Explanation, FlowsIn};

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
        (&output.place, Meaning::Output, format!("output: {}{fixed}", output.message))
    });
    let inputs = explanation
        .inputs
        .iter()
        .map(|input| (&input.place, Meaning::Input(input.flows_in), input.message()));
    let (mut files, mut unplaced) = (Vec::<MarkedFile>::new(), Vec::new());
    for (place, meaning, label) in output.chain(inputs) {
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

/// Such as `demo.Fence:5`.
pub fn location(place: &Place) -> String {
    format!("{}:{}", place.class, place.line)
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
