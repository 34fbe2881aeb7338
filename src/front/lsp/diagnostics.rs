//! Every diagnostic that the editor should show now. Syntax errors are left to the Java server.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range, Url,
};

use super::convert;
use super::drift::Drift;
use super::state::ServerState;
use crate::base::display::{printable, shorten};
use crate::base::place::Place;
use crate::base::text::{Fault, Severity, Text};
use crate::ops::check::check_buffer;
use crate::ops::files::{CONFIG_FILE, Workspace, is_java};
use crate::ops::record::CompileError;
use crate::ops::store::Analysis;

/// For one file. Editors slow down with many more.
const MAX_FAULTS: usize = 1000;
const MAX_CHARS: usize = 1000;

pub type ByFile = BTreeMap<PathBuf, Vec<Diagnostic>>;

pub fn all(state: &ServerState) -> ByFile {
    let mut all = faults(state);
    let mut errors = state.build_errors.borrow().clone();
    let (shown, board) = (state.traces.shown(), state.live.board());
    if let Some(board) = board {
        let compiled =
            board.errors.iter().filter(|it| !errors.contains(it)).cloned().collect::<Vec<_>>();
        errors.extend(compiled);
        // The analysis of a failure has marks of its own.
        let is_analysed = |name| shown.iter().any(|it| it.explanation.test.as_ref() == Some(name));
        errors.extend(board.tests.iter().filter(|it| it.fails() && !is_analysed(&it.name)).map(
            |it| CompileError {
                path: it.file.clone(),
                line: it.failed_at.unwrap_or(it.line),
                message: shorten(it.message.as_deref().unwrap_or_default(), MAX_CHARS),
                code: String::new(),
            },
        ));
    }
    for CompileError { path, line, message, .. } in errors {
        let path = state.workspace.as_given(&path);
        let Ok(text) = state.workspace.text_of(&path) else { continue };
        let range = convert::range(&text, &text.line_range(line.saturating_sub(1)));
        all.entry(path).or_default().push(diagnostic(range, DiagnosticSeverity::ERROR, &message));
    }
    for analysis in shown {
        for (path, mark) in Marker::new(&state.workspace).marks(&analysis) {
            all.entry(path).or_default().push(mark);
        }
    }
    let (diff, mut marker) = (state.diff.borrow().clone(), Marker::new(&state.workspace));
    for difference in diff.iter().flat_map(|it| &it.answer.differences) {
        if let Some(cause) = &difference.cause
            && let Some((path, range)) = marker.locate(&cause.place)
        {
            let sureness = if cause.confirmed { "alters" } else { "may be what alters" };
            let call = difference.shown.call.replace('\n', " ");
            let (before, after) = (&difference.shown.before, &difference.shown.after);
            let message = shorten(
                &format!("this change {sureness} {call}: before {before}, now {after}"),
                MAX_CHARS,
            );
            all.entry(path).or_default().push(diagnostic(
                range,
                DiagnosticSeverity::WARNING,
                &message,
            ));
        }
    }
    all
}

/// Those of the open literals files and configurations, and of each folder's configuration.
fn faults(state: &ServerState) -> ByFile {
    let workspace = &state.workspace;
    let mut paths: Vec<_> = state.open_paths.iter().map(|path| path.clone()).collect();
    paths.extend(workspace.roots().iter().map(|root| root.join(CONFIG_FILE)));
    let checked = paths.into_iter().filter(|path| !is_java(path)).filter_map(|path| {
        let text = workspace.text_of(&path).ok()?;
        let faults = check_buffer(&path, &text)?;
        let diagnostics = faults.iter().take(MAX_FAULTS).map(|fault| of_fault(&text, fault));
        (!faults.is_empty() || state.open_paths.contains(&path))
            .then(|| (path, diagnostics.collect()))
    });
    checked.collect()
}

pub fn of_fault(text: &Text, fault: &Fault) -> Diagnostic {
    let severity = match fault.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    diagnostic(convert::range(text, &fault.range), severity, &fault.advice())
}

fn diagnostic(range: Range, severity: DiagnosticSeverity, message: &str) -> Diagnostic {
    let (source, message) = (Some("jglean".into()), printable(message).into_owned());
    Diagnostic { range, severity: Some(severity), source, message, ..Default::default() }
}

/// Puts findings on the files as they are now.
pub struct Marker<'a> {
    workspace: &'a Workspace,
    drifts: BTreeMap<PathBuf, Option<Drift>>,
}

impl<'a> Marker<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, drifts: BTreeMap::new() }
    }

    /// The output and the cause. Each points to the inputs and to the other.
    fn marks(&mut self, analysis: &Analysis) -> Vec<(PathBuf, Diagnostic)> {
        let explanation = &analysis.explanation;
        let output = explanation.output.iter().map(|output| {
            let severity = if output.failed {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::INFORMATION
            };
            (&output.place, severity, format!("output: {}", output.message))
        });
        let cause = explanation.cause.iter();
        let cause = cause.map(|cause| {
            let sureness =
                if cause.confirmed { "cause, confirmed" } else { "candidate for the cause" };
            (&cause.place, DiagnosticSeverity::WARNING, format!("{sureness}: {}", cause.message))
        });
        let findings: Vec<_> = output.chain(cause).collect();
        let inputs = explanation.inputs.iter().map(|input| (&input.place, input.message()));
        let places =
            inputs.chain(findings.iter().map(|(place, _, message)| (*place, message.clone())));
        let related: Vec<_> =
            places.filter_map(|(place, message)| self.related(place, &message)).collect();

        let marks = findings.iter().filter_map(|(place, severity, message)| {
            let (path, range) = self.locate(place)?;
            let mut mark = diagnostic(range, *severity, message);
            let others = related.iter().filter(|other| other.message != mark.message);
            mark.related_information = Some(others.cloned().collect());
            Some((path, mark))
        });
        marks.collect()
    }

    fn related(&mut self, place: &Place, message: &str) -> Option<DiagnosticRelatedInformation> {
        let (path, range) = self.locate(place)?;
        let location = Location::new(Url::from_file_path(path).ok()?, range);
        Some(DiagnosticRelatedInformation { location, message: printable(message).into_owned() })
    }

    /// `None` once any line of the place has changed.
    pub fn locate(&mut self, place: &Place) -> Option<(PathBuf, Range)> {
        let span = place.span.as_ref()?;
        let path = self.workspace.as_given(span.path());
        let drift = self.drifts.entry(path.clone()).or_insert_with(|| {
            Some(Drift::between(&span.file.text, &self.workspace.text_of(&path).ok()?))
        });
        let drift = drift.as_ref()?;
        let mut range = convert::range(&span.file.text, &span.bytes);
        let lines: Option<Vec<_>> =
            (range.start.line..=range.end.line).map(|line| drift.now(line)).collect();
        (range.start.line, range.end.line) =
            lines.and_then(|lines| Some((*lines.first()?, *lines.last()?)))?;
        Some((path, range))
    }
}
