//! An explanation as one page that has no script and loads nothing.

mod graph;
mod listing;

use std::path::Path;

use super::cause::{self as wording, capitalised};
use super::failures::{Failures, in_brief, shared_fault};
use super::marks::{self, code_of};
use super::story::{with_values, with_visit};
use crate::base::display::{printable, shorten};
use crate::base::place::Place;
use crate::diagnose::compare::{Cause, Side};
use crate::diagnose::explain::{Explanation, FoldedSlice, ReportedFailure, Visit};

const MAX_MESSAGE_CHARS: usize = 2000;
const STYLE: &str = include_str!("style.css");

pub fn html(explanation: &Explanation) -> String {
    page(&marks::headline(explanation), &article(explanation))
}

pub fn html_list(all: &Failures) -> String {
    let groups = all.groups().map(|(first, others)| {
        let title =
            format!("{} more with {}", others.len(), shared_fault(first).unwrap_or_default());
        let others = others.iter().map(|it| format!("<p>{}</p>\n", escape(&in_brief(it))));
        article(first) + &section(&escape(&title), others.collect())
    });
    let notes = all.notes.iter().map(|note| format!("<p class=note>{}</p>\n", escape(note)));
    let title = if let [only] = &all.tests[..] {
        marks::headline(only)
    } else {
        Failures::tally_of(all.tests.iter())
    };
    page(&title, &groups.chain(notes).collect::<String>())
}

fn article(explanation: &Explanation) -> String {
    let headline = escape(&marks::headline(explanation));
    let verdict = if explanation.passed == Some(true) { "passed" } else { "failed" };
    let output =
        explanation.output.as_ref().map_or(String::new(), |output| escape(&output.message));
    let (files, unplaced) = marks::by_file(explanation);
    let notes: String = unplaced
        .iter()
        .chain(&explanation.notes)
        .map(|note| format!("<p class=note>{}</p>", prose(note)))
        .collect();
    let listings: String = files
        .iter()
        .map(|(file, marks)| listing::marked(file, marks, explanation.method.as_ref()))
        .collect();
    let sections = [
        section("The test", listings),
        explanation.cause.as_ref().map(|it| cause(it, explanation)).unwrap_or_default(),
        other_changes(explanation),
        section(
            "The difference",
            explanation
                .output
                .as_ref()
                .and_then(|it| it.diff.as_deref())
                .map(diff)
                .unwrap_or_default(),
        ),
        section(
            "The story",
            table(explanation.story.iter().map(|line| (&line.place, with_visit(line)))),
        ),
        section(
            "Places to look",
            table(explanation.suspects.iter().map(|it| (&it.place, with_values(it).join(": ")))),
        ),
        section("The failure", explanation.failure.as_ref().map(failure).unwrap_or_default()),
        section("From the inputs to the output", graph::picture(explanation)),
        section("Line by line", runs(&explanation.slice)),
    ];
    format!(
        "<header class={verdict}><h1>{headline}</h1><p>{output}</p></header>\n{notes}\n{}",
        sections.concat()
    )
}

fn page(title: &str, main: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n{main}</main>\n</body>\n</html>\n",
        escape(title)
    )
}

/// Safe between tags and in a quoted attribute.
fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

/// As `escape`, with what stands between backticks set as code. If they do not pair, they stay.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escape(text);
    }
    let part = |(index, part)| {
        if index % 2 == 1 { format!("<code>{}</code>", escape(part)) } else { escape(part) }
    };
    text.split('`').enumerate().map(part).collect()
}

/// Markup that an editor can turn into a link. In a browser it is plain text.
fn link(path: &Path, line: u32, markup: &str) -> String {
    format!("<a data-path=\"{}\" data-line={line}>{markup}</a>", escape(&path.to_string_lossy()))
}

fn linked(place: &Place, markup: &str) -> String {
    place.span.as_ref().map_or(markup.into(), |span| link(span.path(), place.line, markup))
}

fn section(title: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("<section><h2>{title}</h2>\n{body}</section>\n") }
}

fn cause(cause: &Cause, explanation: &Explanation) -> String {
    let panes = [("Now", Some(&cause.place), "cause"), ("Good", cause.fixed.as_ref(), "mended")];
    let panes = panes.into_iter().filter_map(|(title, place, class)| {
        Some(listing::around(title, place?.span.as_ref()?, class))
    });
    let words = [
        Some(cause.message.clone()),
        Some(capitalised(&wording::sureness(cause))),
        wording::earlier_tests(cause).map(|it| format!("It ran after {it}")),
        wording::commit(cause).map(|it| format!("It came with {it}")),
        explanation.good.as_ref().map(|it| format!("The good version is {it}")),
        explanation.expected_edit.as_ref().map(|it| capitalised(&wording::advice(it))),
    ];
    let words: String = words.iter().flatten().map(|it| format!("<p>{}</p>", prose(it))).collect();
    let body = format!("{words}<div class=panes>{}</div>\n", panes.collect::<String>());
    section(if cause.confirmed { "The cause" } else { "A candidate for the cause" }, body)
}

fn other_changes(explanation: &Explanation) -> String {
    let lists = wording::others(explanation).into_iter().map(|(heading, changes)| {
        let items = changes.iter().map(|it| {
            let words = format!("{}: {}", marks::file_location(&it.place), it.message);
            format!("<li>{}\n", linked(&it.place, &prose(&words)))
        });
        section(&capitalised(heading), format!("<ol>{}</ol>\n", items.collect::<String>()))
    });
    lists.collect()
}

fn runs(slice: &FoldedSlice) -> String {
    if slice.lines.is_empty() {
        return String::new();
    }
    let has_fixed = slice.lines.iter().any(|line| line.sides[Side::Fixed].is_some());
    let sides = if has_fixed {
        &[(Side::Buggy, "Now"), (Side::Fixed, "Good run")][..]
    } else {
        &[(Side::Buggy, "This run")]
    };
    let head: String = sides.iter().map(|(_, title)| format!("<th>{title}")).collect();
    let rows = slice.lines.iter().map(|line| {
        let class = if line.is_cause {
            "cause"
        } else if line.differs {
            "differs"
        } else {
            "same"
        };
        let cells: String =
            sides.iter().map(|&(side, _)| cell(line.sides[side].as_ref())).collect();
        format!("<tr class={class}>{cells}\n")
    });
    let omitted = match slice.omitted {
        0 => String::new(),
        count => format!(" {count} lines of lesser weight are left out."),
    };
    format!(
        "<p class=hint>Only lines that lead to the output are shown. One that ran often stands once, with its \
         first value that differs between the runs, or else its last.{omitted}</p>\n\
         <table class=runs><thead><tr>{head}<tbody>\n{}</table>\n",
        rows.collect::<String>()
    )
}

fn cell(visit: Option<&Visit>) -> String {
    let Some(Visit { place, times, effect, .. }) = visit else {
        return "<td class=absent>plays no part".into();
    };
    let times =
        if *times > 1 { format!(" <span class=times>× {times}</span>") } else { String::new() };
    let effect = effect
        .as_deref()
        .map_or(String::new(), |effect| format!("<span class=effect>{}</span>", escape(effect)));
    format!(
        "<td><span class=where>{}</span>{times}{effect}<code>{}</code>",
        linked(place, &escape(&short_location(place))),
        linked(place, &escape(&code_of(place, 160)))
    )
}

/// Such as `Fence:5`.
fn short_location(place: &Place) -> String {
    format!("{}:{}", place.class.rsplit('.').next().unwrap_or_default(), place.line)
}

fn diff(diff: &str) -> String {
    let rows = diff.lines().map(|line| {
        let class = match line.chars().next() {
            Some('-') => "mended",
            Some('+') => "cause",
            _ => "plain",
        };
        format!("<tr class={class}><td><code>{}</code>\n", escape(line))
    });
    listing::frame("- expected, + actual", &rows.collect::<String>())
}

/// Each exception with the project's frames.
fn failure(failure: &ReportedFailure) -> String {
    let chain = std::iter::successors(Some(failure), |it| it.caused_by.as_deref());
    let parts = chain.enumerate().map(|(depth, it)| {
        let title = format!(
            "{}{}: {}",
            if depth > 0 { "Caused by " } else { "" },
            it.exception.as_deref().unwrap_or("Failed"),
            shorten(&it.message, MAX_MESSAGE_CHARS)
        );
        format!(
            "<p class=thrown>{}</p>{}",
            escape(&title),
            table(it.stack.iter().map(|place| (place, String::new())))
        )
    });
    parts.collect()
}

/// Places with their code, each with a remark.
fn table<'e>(rows: impl Iterator<Item = (&'e Place, String)>) -> String {
    let rows = rows.map(|(place, remark)| {
        let [location, code] = [marks::file_location(place), code_of(place, 160)].map(|it| linked(place, &escape(&it)));
        format!("<tr><td><span class=where>{location}</span><code>{code}</code><td class=remark>{}</td>\n", escape(&remark))
    });
    let rows: String = rows.collect();
    if rows.is_empty() { rows } else { format!("<table class=runs>\n{rows}</table>\n") }
}
