//! An explanation in the form of a compiler's message.

use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::cause as wording;
use super::marks::{self, Meaning};
use super::story;
use crate::base::display::printable;
use crate::base::place::TextFile;
use crate::base::setting::Setting;
use crate::diagnose::compare::Cause;
use crate::diagnose::explain::Explanation;

/// More inputs than this are left to the JSON form.
const MAX_MARKS: usize = 60;
const MAX_CHANGES: usize = 5;
/// A longer test method is folded down to its marked lines.
const MAX_UNFOLDED_LINES: u32 = 30;

/// With colours, which the caller strips where they are not wanted.
pub fn terminal(explanation: &Explanation) -> String {
    let level = match explanation.passed {
        Some(true) => Level::INFO,
        Some(false) => Level::ERROR,
        None => Level::WARNING,
    };
    let mut test = Group::with_title(level.primary_title(safe(&marks::headline(explanation))));
    let (files, unplaced) = marks::by_file(explanation);
    let mut notes = unplaced;
    for (file, marks) in files {
        if marks.len() > MAX_MARKS {
            notes.push(format!("{} more inputs are in {}", marks.len() - MAX_MARKS, Setting::Json));
        }
        let method = explanation.method.as_ref().and_then(|method| method.span.as_ref());
        let method = method.filter(|span| {
            span.path() == file.path && span.lines().1 - span.lines().0 < MAX_UNFOLDED_LINES
        });
        let annotations = marks.iter().take(MAX_MARKS).map(|mark| {
            let kind = if mark.meaning == Meaning::Output {
                AnnotationKind::Primary
            } else {
                AnnotationKind::Context
            };
            kind.span(mark.span.bytes.clone()).label(safe(&mark.label))
        });
        let whole = method.map(|span| AnnotationKind::Visible.span(span.bytes.clone()));
        test = test.element(snippet(file).annotations(annotations.chain(whole)));
    }
    if explanation.output.is_some() && explanation.inputs.is_empty() {
        notes.push("no value written in the test reaches the output".into());
    }
    notes.extend(explanation.notes.iter().cloned());
    let test = test.elements(notes.iter().map(|note| Level::NOTE.message(safe(note))));
    let groups: Vec<Group> = std::iter::once(test)
        .chain(explanation.cause.as_ref().map(cause))
        .chain(other_changes(explanation))
        .collect();
    Renderer::styled().term_width(140).render(&groups) + "\n" + &account(explanation)
}

/// What follows the marked test. A cause makes guesses needless.
fn account(explanation: &Explanation) -> String {
    let diff = explanation.output.as_ref().and_then(|output| output.diff.as_deref());
    let suspects = if explanation.cause.is_some() { &[][..] } else { &explanation.suspects };
    // The last line is the output, which has been shown.
    let lines = &explanation.story[..explanation.story.len().saturating_sub(1)];
    diff.map(story::diff).unwrap_or_default()
        + &story::story(lines, "the output")
        + &story::suspects(suspects)
}

fn cause(cause: &Cause) -> Group<'_> {
    let level = Level::NOTE.with_name(wording::label(cause));
    let group = Group::with_title(level.primary_title(safe(&wording::title(cause))));
    let group = match &cause.place.span {
        Some(span) => group.element(snippet(&span.file).annotation(
            AnnotationKind::Primary.span(span.bytes.clone()).label(safe(&cause.message)),
        )),
        None => group.element(Level::NOTE.message(safe(&cause.message))),
    };
    let own = cause.place.span.as_ref().map(|span| span.text());
    let fixed =
        cause.fixed.as_ref().and_then(|fixed| Some((fixed.line, fixed.span.as_ref()?.text())));
    group.elements(
        fixed.filter(|&(_, text)| Some(text) != own && text.contains(char::is_alphanumeric)).map(
            |(line, text)| {
                Level::HELP.message(safe(&format!("line {line} of the fixed program is: {text}")))
            },
        ),
    )
}

fn other_changes(explanation: &Explanation) -> Option<Group<'_>> {
    let (heading, changes) = wording::others(explanation)?;
    let lines = changes.iter().take(MAX_CHANGES).map(wording::listed);
    let more = changes
        .len()
        .checked_sub(MAX_CHANGES + 1)
        .map(|it| format!("and {} more in {}", it + 1, Setting::Json));
    let lines = lines.chain(more).map(|line| Level::NOTE.no_name().message(safe(&line)));
    Some(Level::NOTE.secondary_title(heading).elements(lines))
}

fn snippet(file: &TextFile) -> Snippet<'_, Annotation<'_>> {
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    let path = file.path.strip_prefix(&here).unwrap_or(Path::new(&file.path));
    Snippet::source(same_length_safe(file.text.as_str()))
        .path(safe(&path.to_string_lossy()))
        .fold(true)
}

fn safe(text: &str) -> String {
    printable(text).into_owned()
}

/// The renderer itself shows C0 controls as symbols. It takes neither a lone CR for a line end nor
/// C1 controls for controls, so those are replaced by text of their own length.
fn same_length_safe(source: &str) -> String {
    let mut characters = source.chars().peekable();
    let replaced = std::iter::from_fn(|| {
        Some(match characters.next()? {
            '\r' if characters.peek() != Some(&'\n') => '\n',
            '\u{80}'..='\u{9f}' => '¿',
            other => other,
        })
    });
    replaced.collect()
}
