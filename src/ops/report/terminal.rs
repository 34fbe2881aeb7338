//! An explanation in the form of a compiler's message.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::cause as wording;
use super::marks::{self, Mark, Meaning};
use super::story;
use crate::base::display::{first_few, printable};
use crate::base::place::{Span, TextFile};
use crate::base::setting::Setting;
use crate::diagnose::compare::{Cause, ChangedPlace};
use crate::diagnose::explain::{Explanation, Input};

/// More inputs than these are left to the JSON form.
const MAX_MARKED_INPUTS: usize = 12;
const MAX_LISTED_INPUTS: usize = 8;
const MAX_CHANGES: usize = 5;
/// A longer test method is folded down to its marked lines.
const MAX_UNFOLDED_LINES: u32 = 15;

/// The cause, the failure, and the story. With colours, which the caller strips where they are not wanted.
pub fn terminal(explanation: &Explanation) -> String {
    let cause = explanation.cause.as_ref().map(|it| cause(it, explanation.good.as_deref()));
    let others =
        wording::others(explanation).into_iter().map(|(heading, it)| changes(heading, &it));
    let groups: Vec<Group> = match cause {
        Some(cause) => [cause].into_iter().chain(others).chain([failure(explanation)]).collect(),
        None => [failure(explanation)].into_iter().chain(others).collect(),
    };
    rendered(&groups) + &account(explanation)
}

pub(super) fn rendered(groups: &[Group]) -> String {
    Renderer::styled().term_width(140).render(groups) + "\n"
}

fn failure(explanation: &Explanation) -> Group<'_> {
    let level = match explanation.passed {
        Some(true) => Level::INFO,
        Some(false) => Level::ERROR,
        None => Level::WARNING,
    };
    let mut group = Group::with_title(level.primary_title(safe(&marks::headline(explanation))));
    let (files, mut notes) = marks::by_file(explanation);
    // Labels on one line would form a staircase, and beside a cause the inputs matter less.
    let mut marked: Vec<&Span> = Vec::new();
    for (file, marks) in &files {
        let is_alone =
            |mark: &Mark| marks.iter().filter(|it| share_a_line(it.span, mark.span)).count() == 1;
        let mut annotations = Vec::new();
        for mark in marks {
            let has_room = explanation.cause.is_none() && marked.len() < MAX_MARKED_INPUTS;
            let kind = match mark.meaning {
                Meaning::Output => AnnotationKind::Primary,
                Meaning::Input(_) if has_room && is_alone(mark) => AnnotationKind::Context,
                Meaning::Input(_) => continue,
            };
            marked.extend((mark.meaning != Meaning::Output).then_some(mark.span));
            annotations.push(kind.span(mark.span.bytes.clone()).label(safe(&mark.label)));
        }
        let method = explanation.method.as_ref().and_then(|method| method.span.as_ref());
        let method = method.filter(|span| {
            let (first, last) = span.lines();
            explanation.cause.is_none()
                && span.path() == file.path
                && last - first < MAX_UNFOLDED_LINES
        });
        if !annotations.is_empty() {
            annotations.extend(method.map(|span| AnnotationKind::Visible.span(span.bytes.clone())));
            group = group.element(snippet(file).annotations(annotations));
        }
    }
    let is_left = |input: &&Input| {
        input.place.span.as_ref().is_some_and(|own| !marked.iter().any(|it| std::ptr::eq(*it, own)))
    };
    let left: Vec<_> = explanation.inputs.iter().filter(is_left).map(Input::in_words).collect();
    let name = if marked.is_empty() { "inputs" } else { "more inputs" };
    let inputs = first_few(&left, MAX_LISTED_INPUTS)
        .map(|it| Level::NOTE.with_name(name).message(safe(&it)));
    if explanation.output.is_some() && explanation.inputs.is_empty() && explanation.cause.is_none()
    {
        notes.push("no value written in the test reaches the output".into());
    }
    notes.extend(explanation.notes.iter().cloned());
    let advice = explanation.expected_edit.as_ref().map(wording::advice);
    group
        .elements(inputs)
        .elements(notes.iter().map(|note| Level::NOTE.message(safe(note))))
        .elements(advice.map(|it| Level::HELP.message(safe(&it))))
}

fn share_a_line(one: &Span, other: &Span) -> bool {
    let [(first, last), (other_first, other_last)] = [one, other].map(Span::lines);
    first <= other_last && other_first <= last
}

/// What follows the marked test. A cause makes guesses needless, unless it is a rewrite.
fn account(explanation: &Explanation) -> String {
    let diff = explanation.output.as_ref().and_then(|output| output.diff.as_deref());
    let (suspects, title) = match &explanation.cause {
        Some(cause) if cause.is_rewrite() => {
            (&explanation.suspects[..], "from there to the failure")
        }
        Some(_) => (&[][..], "from there to the failure"),
        None => (&explanation.suspects[..], "how the output came about"),
    };
    // The last line is the output, which has been shown.
    let lines = &explanation.story[..explanation.story.len().saturating_sub(1)];
    diff.map(story::diff).unwrap_or_default()
        + &story::story(lines, title)
        + &story::suspects(suspects, lines)
}

pub(super) fn cause<'a>(cause: &'a Cause, good: Option<&str>) -> Group<'a> {
    let title = if cause.edit.is_empty() { "the runs first differ here" } else { &cause.edit };
    let group =
        Group::with_title(Level::NOTE.with_name(wording::label(cause)).primary_title(safe(title)));
    let effect = Some(safe(&cause.effect)).filter(|it| !it.is_empty());
    let group = match cause.place.span.as_ref().filter(|it| !it.file.text.as_str().is_empty()) {
        Some(span) => group.element(
            snippet(&span.file)
                .annotation(AnnotationKind::Primary.span(span.bytes.clone()).label(effect)),
        ),
        None => {
            let words = [Some(safe(&marks::location(&cause.place))), effect];
            group.element(
                Level::NOTE
                    .with_name("at")
                    .message(Vec::from_iter(words.into_iter().flatten()).join(": ")),
            )
        }
    };
    let facts = [
        ("after", wording::earlier_tests(cause)),
        ("commit", wording::commit(cause)),
        ("good version", good.map(String::from)),
        (if cause.confirmed { "proof" } else { "note" }, Some(wording::sureness(cause))),
    ];
    group.elements(
        facts
            .into_iter()
            .filter_map(|(name, it)| Some(Level::NOTE.with_name(name).message(safe(&it?)))),
    )
}

fn changes(heading: &'static str, changes: &[&ChangedPlace]) -> Group<'static> {
    let lines = changes.iter().take(MAX_CHANGES).map(|it| wording::listed(it));
    let more = changes
        .len()
        .checked_sub(MAX_CHANGES + 1)
        .map(|it| format!("and {} more in {}", it + 1, Setting::Json));
    let lines = lines.chain(more).map(|line| Level::NOTE.no_name().message(safe(&line)));
    Level::NOTE.secondary_title(heading).elements(lines)
}

fn snippet(file: &TextFile) -> Snippet<'_, Annotation<'_>> {
    Snippet::source(same_length_safe(file.text.as_str()))
        .path(safe(&marks::from_here(&file.path)))
        .fold(true)
}

pub(super) fn safe(text: &str) -> String {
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
