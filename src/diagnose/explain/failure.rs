//! The exception that the framework reported, with only the project's own frames.

use serde::Serialize;

use super::explanation::{Output, OutputKind};
use super::wording;
use crate::base::place::Place;
use crate::lang::java::syntax::{field_text, walk};
use crate::sources::project::TestName;
use crate::traces::trace::{Failure, Run, StackFrame, StepId, Verdict};

/// A stack overflow has a thousand frames, nearly all alike.
const MAX_FRAMES: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportedFailure {
    /// `None` if the recorder did not store it.
    pub exception: Option<String>,
    pub message: String,
    /// Innermost first.
    pub stack: Vec<Place>,
    pub caused_by: Option<Box<ReportedFailure>>,
}

/// A failure as the report of the last build has it.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BuildFailure {
    pub exception: String,
    pub message: String,
    pub passed_on_retry: bool,
}

impl BuildFailure {
    /// `None` if that would only repeat the failure that is explained.
    pub fn in_words(&self, explained: Option<&ReportedFailure>) -> Option<String> {
        let is_same = explained.is_some_and(|it| {
            it.exception.as_ref() == Some(&self.exception)
                && it.message.trim() == self.message.trim()
        });
        let (exception, message) = (self.exception.clone(), self.message.clone());
        let failure = wording::failure(&Failure { exception, message, ..Failure::default() });
        match (is_same, self.passed_on_retry) {
            (true, false) => None,
            (true, true) => {
                Some("in the last build it failed so too, and passed on a retry".into())
            }
            (false, false) => Some(format!("in the last build it failed with {failure}")),
            (false, true) => {
                Some(format!("in the last build it failed with {failure}, and passed on a retry"))
            }
        }
    }
}

impl ReportedFailure {
    /// A trace that has no stack of its own gets that of the step which failed.
    pub fn new(run: &Run, failure: &Failure, failed_at: Option<StepId>) -> Self {
        let stack = match failed_at.filter(|_| failure.stack.is_empty()) {
            Some(step) => run.stack(step).take(MAX_FRAMES).map(|step| run.place_of(step)).collect(),
            None => own_frames(run, failure)
                .take(MAX_FRAMES)
                .map(|frame| place_of(run, frame))
                .collect(),
        };
        Self {
            exception: Some(failure.exception.clone()).filter(|name| !name.is_empty()),
            message: failure.message.clone(),
            stack,
            caused_by: failure.cause.as_ref().map(|cause| Box::new(Self::new(run, cause, None))),
        }
    }
}

/// The output of a test that failed in the framework and at none of its lines, as when a Spring
/// context does not load. It stands at the test's name, or for an inherited test at that of its class.
pub fn in_framework(run: &Run, test: &TestName) -> Option<Output> {
    let Verdict::Failed(failure) = &run.trace.verdict else { return None };
    let file =
        run.sources.of_class(&test.class).cloned().or_else(|| run.sources.read(&test.class))?;
    let own = failure.stack.iter().rfind(|it| it.class == test.class && it.line > 0);
    if let Some(frame) = own.filter(|_| run.trace.steps.is_empty()) {
        // It failed only without recording.
        let (place, message) =
            (file.line_place(&test.class, frame.line), wording::failure(failure));
        let output = Output::new(OutputKind::Crash, place, format!("failed with {message}"));
        return Some(Output { value: Some(failure.message.clone()), ..output });
    }
    let mut name = None;
    walk(file.document.root(), |node, _| {
        let is_test = matches!(node.kind(), "method_declaration" | "variable_declarator")
            && field_text(&file.document, node, "name") == test.method;
        if is_test || name.is_none() && node.kind() == "class_declaration" {
            name = node.child_by_field_name("name").map(|it| it.byte_range());
        }
        node.kind() != "method_declaration"
    });
    let root =
        failure.chain().skip(1).last().map(|it| format!(", caused by {}", wording::failure(it)));
    let message = format!(
        "failed outside its own code, with {}{}",
        wording::failure(failure),
        root.unwrap_or_default()
    );
    let output = Output::new(OutputKind::Crash, file.place(&test.class, name?), message);
    Some(Output { value: Some(failure.message.clone()), ..output })
}

/// The frames in traced classes, innermost first.
pub fn own_frames<'f>(run: &Run, failure: &'f Failure) -> impl Iterator<Item = &'f StackFrame> {
    run.trace.own_frames(&failure.stack)
}

fn place_of(run: &Run, StackFrame { class, line, .. }: &StackFrame) -> Place {
    let file = run.sources.of_class(class).filter(|file| file.layout.statement_at(*line).is_some());
    file.map_or(Place { class: class.clone(), line: *line, span: None }, |file| {
        file.line_place(class, *line)
    })
}
