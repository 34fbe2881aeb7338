//! The answer of `diff`, for a terminal and as Markdown.

use annotate_snippets::{Group, Level};

use super::markdown::{MAX_BYTES, block, span};
use super::terminal::{self, safe};
use super::{cause, marks};
use crate::base::display::{abbreviate_both, and_more, counted};
use crate::ops::diff::{DiffAnswer, Difference, DifferenceKind};

const MAX_LISTED: usize = 10;
const NO_PROOF: &str =
    "That is no proof that nothing changed: only the calls that the search tried were compared";

/// With colours, which the caller strips where they are not wanted.
pub fn differences_text(answer: &DiffAnswer) -> String {
    let mut text = String::new();
    for difference in &answer.differences {
        let title =
            Level::WARNING.with_name(label(difference)).primary_title(safe(&headline(difference)));
        let given = setup(difference).map(|it| Level::NOTE.with_name("given").message(safe(it)));
        let cause = difference.cause.as_ref().map(|it| terminal::cause(it, None));
        for group in [Group::with_title(title).elements(given)].into_iter().chain(cause) {
            text += &terminal::rendered(&[group]);
        }
        text.push('\n');
    }
    for (heading, lines) in lists(answer) {
        text += &format!("{heading}:\n");
        text += &bulleted(&lines, "  ", safe);
        text.push('\n');
    }
    text.extend(answer.notes.iter().map(|it| format!("note: {}\n", safe(it))));
    text + &safe(&differences_summary(answer)) + "\n"
}

/// One line, which does not let "none found" pass for "none".
pub fn differences_summary(answer: &DiffAnswer) -> String {
    let caveat =
        if answer.differences.is_empty() { format!(". {NO_PROOF}") } else { String::new() };
    format!("{} against {}{caveat}", tally(answer), answer.good)
}

pub fn differences_markdown(answer: &DiffAnswer) -> String {
    let mut text = format!("## jglean: {} against {}\n", tally(answer), span(&answer.good));
    if answer.differences.is_empty() {
        text += &format!("\n{NO_PROOF}.\n");
    }
    for (index, difference) in answer.differences.iter().enumerate() {
        let section = section(difference);
        if text.len() + section.len() > MAX_BYTES / 2 {
            text += &(and_more("\n… ", answer.differences.len() - index) + "\n");
            break;
        }
        text += &section;
    }
    let notes = Some(("Notes", answer.notes.clone())).filter(|it| !it.1.is_empty());
    for (heading, lines) in lists(answer).into_iter().chain(notes) {
        text += &format!("\n### {heading}\n\n");
        text += &bulleted(&lines, "- ", span);
    }
    text
}

fn bulleted(lines: &[String], bullet: &str, escape: fn(&str) -> String) -> String {
    let mut text = String::from_iter(
        lines.iter().take(MAX_LISTED).map(|it| format!("{bullet}{}\n", escape(it))),
    );
    if lines.len() > MAX_LISTED {
        text += &(and_more(bullet, lines.len() - MAX_LISTED) + "\n");
    }
    text
}

fn section(difference: &Difference) -> String {
    let Difference { shown, cause: found, class, .. } = difference;
    let mut text = format!(
        "\n### {} in {}\n\n{}\n- Before: {}\n- Now: {}\n",
        cause::capitalised(label(difference)),
        span(class),
        block(&shown.call),
        span(&shown.before),
        span(&shown.after)
    );
    if let Some(found) = found {
        let (label, sureness) = (cause::label(found), cause::sureness(found));
        let (at, edit) = (span(&marks::location(&found.place)), span(&found.edit));
        text += &format!(
            "- {}: {at}, where {edit}. {}.\n",
            cause::capitalised(label),
            cause::capitalised(&sureness)
        );
    }
    text
}

fn label(difference: &Difference) -> &'static str {
    match difference.shown.kind {
        DifferenceKind::Result => "changed result",
        DifferenceKind::Exception => "changed outcome",
        DifferenceKind::InvalidInput => "changed on invalid input",
        DifferenceKind::Message => "changed message",
    }
}

/// Such as `Fare.of(65): before 0, now 10`.
fn headline(Difference { shown, .. }: &Difference) -> String {
    let [before, after] = abbreviate_both([&shown.before, &shown.after]);
    format!("{}: before {before}, now {after}", &shown.call[shown.expression_start..])
}

/// The statements before the expression.
fn setup(Difference { shown, .. }: &Difference) -> Option<&str> {
    Some(shown.call[..shown.expression_start].trim_end()).filter(|it| !it.is_empty())
}

fn tally(answer: &DiffAnswer) -> String {
    let classes = counted(answer.classes.len(), "class", "classes");
    match answer.differences.len() {
        0 => format!("No difference found in {classes}"),
        count => format!("{} in {classes}", counted(count, "difference", "differences")),
    }
}

/// What was not compared, and what was written, under their headings.
fn lists(answer: &DiffAnswer) -> Vec<(&'static str, Vec<String>)> {
    let mut lists = vec![
        ("Changes that no call ran", answer.unreached.iter().map(cause::listed).collect()),
        ("New, so not compared", answer.signatures.added.clone()),
        ("Gone, so not compared", answer.signatures.removed.clone()),
        ("Tests that pass on the old version", answer.written.clone()),
    ];
    lists.retain(|it| !it.1.is_empty());
    lists
}
