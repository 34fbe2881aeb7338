//! One line for people about an assertion or an exception.
//!
//! We word only the relations that we know. For all others the library's own message is the truth.

use super::difference::{MAX_WHOLE, cut, excerpts, shortened, spelled};
use super::failure::own_frames;
use crate::lang::frameworks::Relation;
use crate::lang::frameworks::messages::essential_lines;
use crate::traces::trace::{Assertion, Crash, Failure, Location, NodeId, Run, Value, Verdict};

const MAX_MESSAGE_CHARS: usize = 600;
const MAX_LINE_CHARS: usize = 240;

pub fn assertion(run: &Run, assertion: &Assertion) -> String {
    let Assertion { method, is_text, .. } = assertion;
    let actual = assertion.actual.as_deref().map(|actual| shortened(actual, *is_text, MAX_WHOLE));
    if !assertion.failed {
        let outcome =
            if assertion.complaint.is_some() { "failed, but not the test," } else { "passed" };
        return actual.map_or(format!("{method} {}", outcome.trim_end_matches(',')), |actual| {
            format!("{method} {outcome} on {actual}")
        });
    }
    let thrown = assertion
        .thrown
        .map(|node| format!(", thrown at {}", place_of(run, node)))
        .unwrap_or_default();
    match (by_relation(assertion), &assertion.complaint) {
        (Some(words), _) => {
            let description = assertion.description.as_deref().filter(|it| !it.trim().is_empty());
            let description = description
                .map(|it| format!(" ({})", shortened(it, false, MAX_LINE_CHARS)))
                .unwrap_or_default();
            let swap = if assertion.is_swapped {
                "; the test passes these two the other way round"
            } else {
                ""
            };
            format!("{words}{thrown}{description}{swap}")
        }
        (None, Some(complaint)) => format!("{method} failed: {}{thrown}", one_line(complaint)),
        (None, None) => actual
            .map_or(format!("{method} failed"), |actual| format!("{method} failed on {actual}")),
    }
}

/// `None` where our words would be untrue, or would say less than the library's.
pub fn by_relation(assertion: &Assertion) -> Option<String> {
    let show = |value: &Option<String>| {
        value.as_deref().map(|it| shortened(it, assertion.is_string(it), MAX_WHOLE))
    };
    let (actual, expected) = (show(&assertion.actual), show(&assertion.expected));
    let outcome = || {
        assertion.actual.as_deref().map(|it| cut(&one_line(without_package(it)), MAX_LINE_CHARS))
    };
    Some(match assertion.relation {
        Relation::Equal => return inequality(assertion),
        Relation::NotEqual => format!("expected anything but {}, yet got {}", expected?, actual?),
        Relation::Same => {
            format!("expected the very object {}, but got another: {}", expected?, actual?)
        }
        Relation::NotSame => {
            format!("expected another object than {}, but got that very one", actual?)
        }
        Relation::True => format!("expected true but was {}", actual.unwrap_or("false".into())),
        Relation::False => format!("expected false but was {}", actual.unwrap_or("true".into())),
        Relation::Null => format!("expected null but was {}", actual?),
        Relation::NotNull => "expected a value but was null".into(),
        Relation::Throws => {
            let awaited = assertion
                .expected
                .as_deref()
                .map_or("an exception", |it| without_package(it.trim_start_matches("class ")));
            match outcome()?.as_str() {
                "nothing thrown" => format!("expected {awaited}, but nothing was thrown"),
                other => format!("expected {awaited}, but got {other}"),
            }
        }
        Relation::DoesNotThrow => format!("expected no exception, but got {}", outcome()?),
        Relation::Unreachable => {
            match assertion.complaint.as_deref().or(assertion.actual.as_deref()) {
                Some(message) => format!("failed with: {}", one_line(message)),
                None => "the test should not have come to this line".into(),
            }
        }
        Relation::Called | Relation::Other => return None,
    })
}

fn inequality(assertion: &Assertion) -> Option<String> {
    let values = [assertion.expected.as_deref()?, assertion.actual.as_deref()?];
    let is_long = values.iter().any(|value| value.chars().nth(MAX_WHOLE).is_some());
    // The library tells types apart, names the index in an array, and has seen the whole value.
    let library_knows_more = values[0] == values[1]
        || values.iter().any(|value| is_identity(value))
        || (is_long && matches!(&*assertion.method, "assertArrayEquals" | "assertIterableEquals"));
    if library_knows_more && assertion.complaint.is_some() {
        return None;
    }
    if !is_long {
        let [expected, actual] = values.map(|value| spelled(value, assertion.is_string(value)));
        return Some(format!("expected {expected} but was {actual}"));
    }
    let (parts, index) = excerpts(values);
    let [expected, actual] = parts.map(|part| spelled(&part, assertion.is_string(&part)));
    // The recorder has dropped the start of a very long value.
    let is_index_known = assertion.is_text && !values[0].starts_with('…');
    let position =
        if is_index_known { format!("; they differ from index {index}") } else { String::new() };
    Some(format!("expected {expected} but was {actual}{position}"))
}

/// Whether a text only names an object, as `demo.Cart@3` does.
pub fn is_identity(text: &str) -> bool {
    text.rsplit_once('@').is_some_and(|(class, number)| {
        let is_class = !class.is_empty() && !class.contains([' ', '=']);
        is_class && !number.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit())
    })
}

pub fn crash(run: &Run, crash: &Crash) -> String {
    let class = crash.exception.as_deref().map_or("an exception", without_package);
    let message = run.flow().throw_at(crash.node).and_then(|throw| throw.message);
    let message = message.map(|message| one_line(&run.trace.symbols[message]));
    let detail =
        message.or_else(|| null_variable(run, crash)).or(crash.value.as_deref().map(one_line));
    let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
    let context = match &run.trace.verdict {
        Verdict::Failed(failure)
            if run.flow().crash.as_ref().is_some_and(|it| it.node == crash.node) =>
        {
            context(run, crash, failure)
        }
        _ => String::new(),
    };
    format!("crashed with {class}{detail} at {}{context}", place_of(run, crash.node))
}

/// The root cause of a crash, and what the framework made of it if it reported something else.
fn context(run: &Run, crash: &Crash, reported: &Failure) -> String {
    let is_crash = |it: &Failure| crash.exception.as_ref() == Some(&it.exception);
    let root = reported.chain().skip_while(|it| !is_crash(it)).skip(1).last().map(|root| {
        let frame = own_frames(run, root).next();
        let place =
            frame.map(|frame| format!(" at {}:{}", frame.class, frame.line)).unwrap_or_default();
        format!(", caused by {}{place}", failure(root))
    });
    let is_reworded =
        !reported.stack.is_empty() && !is_crash(reported) && reported.suppressed.is_empty();
    let reworded = is_reworded.then(|| format!("; the framework reports {}", failure(reported)));
    root.unwrap_or_default() + &reworded.unwrap_or_default()
}

/// Such as `IOException (no such file)`.
pub fn failure(failure: &Failure) -> String {
    let (class, message) = (without_package(&failure.exception), one_line(&failure.message));
    if message.is_empty() { class.into() } else { format!("{class} ({message})") }
}

/// Before Java 15 the JVM does not say what was null.
fn null_variable(run: &Run, crash: &Crash) -> Option<String> {
    let node = run.flow().node(crash.node);
    let reads = run.trace.reads(node.step).filter(|_| node.value == Value::Null);
    let read =
        reads.rev().find(|read| run.flow().operands(crash.node).any(|it| read.node == Some(it)))?;
    let verb = if read.location == Location::Returned { "() returned" } else { " is" };
    Some(format!("{}{verb} null", &run.trace.symbols[read.name]))
}

/// A library's message without its stack frames, on one line.
pub fn one_line(message: &str) -> String {
    let lines: Vec<String> =
        essential_lines(message).map(|line| shortened(&line, false, MAX_LINE_CHARS)).collect();
    cut(&lines.join(" "), MAX_MESSAGE_CHARS)
}

/// `IOException: no` for `java.io.IOException: no`.
pub fn without_package(exception: &str) -> &str {
    let class = exception.split([':', ' ']).next().unwrap_or_default();
    &exception[class.rfind('.').map_or(0, |dot| dot + 1)..]
}

pub fn place_of(run: &Run, node: NodeId) -> String {
    let step = run.flow().node(node).step;
    format!("{}:{}", run.class_of(step), run.trace.site_of(step).line)
}
