//! Explanations for a job summary or a review comment.
//!
//! All that comes from a user's files stands in a code span or a code block. Escaping would not do,
//! as sites find links and mentions in plain text.

use anstream::adapter::strip_str;

use super::failures::in_brief;
use super::{Failures, cause, marks, terminal};
use crate::base::display::{and_more, printable, shorten};
use crate::diagnose::explain::Explanation;

/// GitHub refuses a comment of more than 65,536 characters.
pub(super) const MAX_BYTES: usize = 60_000;
const MAX_BLOCK_CHARS: usize = 10_000;
const MAX_SPAN_CHARS: usize = 300;
const MAX_TESTS: usize = 20;

pub fn markdown(all: &Failures) -> String {
    let tally = Failures::tally_of(all.tests.iter());
    let mut text =
        format!("## jglean: {}\n", if tally.is_empty() { "no test failed" } else { &tally });
    for note in &all.notes {
        text += &format!("\nNote: {}\n", span(note));
    }
    let mut left = all.tests.len();
    for (first, others) in all.groups() {
        let section = section(first, others);
        if text.len() + section.len() > MAX_BYTES {
            return text + &and_more("\n… ", left) + "\n";
        }
        text += &section;
        left -= 1 + others.len();
    }
    text
}

/// For tests that share a fault.
fn section(first: &Explanation, others: &[Explanation]) -> String {
    let mut text = match &first.cause {
        Some(found) => {
            let (label, at) = (
                if found.confirmed { "Cause" } else { "Candidate" },
                marks::location(&found.place),
            );
            let commit = cause::commit(found).map(|it| format!(" It came with {}.", span(&it)));
            let (message, sureness) = (block(&found.message), cause::sureness(found));
            format!(
                "\n### {label}: {}\n\n{message}\n{}.{}\n",
                span(&at),
                cause::capitalised(&sureness),
                commit.unwrap_or_default()
            )
        }
        None => format!("\n### {}\n", span(&marks::headline(first))),
    };
    text.push('\n');
    for test in [first].into_iter().chain(others).take(MAX_TESTS) {
        text += &format!("- {}\n", span(&in_brief(test)));
    }
    if others.len() >= MAX_TESTS {
        text += &format!("{}\n", and_more("- ", 1 + others.len() - MAX_TESTS));
    }
    let whole = block(&strip_str(&terminal(first)).to_string());
    let is_open = if first.cause.is_some() { "" } else { " open" };
    text + &format!(
        "\n<details{is_open}><summary>How it came about</summary>\n\n{whole}\n</details>\n"
    )
}

pub(super) fn span(text: &str) -> String {
    let text = shorten(&printable(text).replace('\n', " "), MAX_SPAN_CHARS);
    let fence = "`".repeat(longest_run(&text) + 1);
    let blank = if text.contains('`') { " " } else { "" };
    format!("{fence}{blank}{text}{blank}{fence}")
}

pub(super) fn block(text: &str) -> String {
    let text = shorten(&printable(text.trim_end()), MAX_BLOCK_CHARS);
    let fence = "`".repeat(longest_run(&text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n")
}

/// Of backticks.
fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
