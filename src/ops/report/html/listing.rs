//! Source code with marks.

use std::collections::BTreeSet;

use super::{escape, link, shorten};
use crate::base::place::{Place, Span, TextFile};
use crate::diagnose::explain::FlowsIn;
use crate::ops::report::marks::{Mark, Meaning};

const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 1000;
const MAX_LABELS: usize = 6;
const CONTEXT: u32 = 3;

/// The marked lines of a file, with the test method if it is there.
pub fn marked(file: &TextFile, marks: &[Mark], method: Option<&Place>) -> String {
    let lines_of = |span: &Span| span.lines().0..=span.lines().1;
    let mut shown: BTreeSet<u32> =
        marks.iter().flat_map(|mark| lines_of(mark.span)).take(MAX_LINES).collect();
    let method =
        method.and_then(|method| method.span.as_ref()).filter(|span| span.path() == file.path);
    shown.extend(method.into_iter().flat_map(lines_of).take(MAX_LINES.saturating_sub(shown.len())));
    let rows = shown.iter().map(|&line| {
        let follows_a_gap = shown.first() != Some(&line) && !shown.contains(&(line - 1));
        let gap = if follows_a_gap { "<tr class=gap><th>⋮<td><td>\n" } else { "" };
        let labels = marks.iter().filter(|mark| mark.span.lines().0 == line).take(MAX_LABELS);
        let labels: String = labels
            .map(|mark| {
                format!("<span class=\"label {}\">{}</span>", class(mark), escape(&mark.label))
            })
            .collect();
        format!(
            "{gap}<tr><th>{line}<td><code>{}</code><td>{labels}\n",
            link(&file.path, line, &marked_line(file, line, marks))
        )
    });
    frame(&file_name(file), &rows.collect::<String>())
}

/// A line that stands out among its neighbours.
pub fn around(title: &str, span: &Span, class: &str) -> String {
    let (focus, _) = span.lines();
    let last = span.file.text.line_of(span.file.text.as_str().trim_end().len()) + 1;
    let rows = (focus.saturating_sub(CONTEXT).max(1)..=last.min(focus + CONTEXT)).map(|line| {
        let class = if line == focus { class } else { "plain" };
        format!(
            "<tr class={class}><th>{line}<td><code>{}</code>\n",
            link(span.path(), line, &escape(&shorten(span.file.line(line), MAX_LINE_BYTES)))
        )
    });
    frame(&format!("{title}: {}", file_name(&span.file)), &rows.collect::<String>())
}

pub fn frame(caption: &str, rows: &str) -> String {
    format!(
        "<figure><figcaption>{}</figcaption><div class=scroll><table class=source>\n{rows}</table></div></figure>\n",
        escape(caption)
    )
}

fn file_name(file: &TextFile) -> String {
    file.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn class(mark: &Mark) -> &'static str {
    match mark.meaning {
        Meaning::Output => "output",
        Meaning::Input(FlowsIn::Fixed) => "lost",
        Meaning::Input(_) => "input",
    }
}

/// Cuts the line wherever a mark starts or ends. Where marks overlap, the shorter one shows.
fn marked_line(file: &TextFile, line: u32, marks: &[Mark]) -> String {
    let (text, bytes) = (file.text.as_str(), file.text.line_range(line - 1));
    let end = text.floor_char_boundary(bytes.end.min(bytes.start + MAX_LINE_BYTES));
    let indent = bytes.end - file.line(line).trim_start().len();
    let ends =
        marks.iter().flat_map(|mark| [mark.span.bytes.start, mark.span.bytes.end]).chain([indent]);
    let cuts: BTreeSet<usize> =
        ends.filter(|cut| (bytes.start..end).contains(cut)).chain([bytes.start, end]).collect();
    let pieces = cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| {
        let covering =
            marks.iter().filter(|mark| mark.span.bytes.contains(&start) && start >= indent);
        match covering.min_by_key(|mark| mark.span.bytes.len()) {
            Some(mark) => {
                format!("<mark class={}>{}</mark>", class(mark), escape(&text[start..end]))
            }
            None => escape(&text[start..end]),
        }
    });
    pieces.collect::<String>() + if end < bytes.end { "…" } else { "" }
}
