//! Finds what Randoop would reject or silently misread in a literals file.

use std::ops::Range;

use super::{CLASSNAME, END, LITERALS, START};
use crate::base::text::{Fault, Text};
use crate::lang::java;
use crate::lang::jvm::ClassPath;
use crate::sources::literals::line::read_line;

/// What the next line must be.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Start,
    Classname,
    Class,
    Literals,
    Value,
}

/// Whether a text is meant as a literals file, whatever its name.
pub fn is_literals_file(text: &Text) -> bool {
    significant_lines(text).take(3).any(|(line, _)| marker(line).is_some())
}

/// Every fault, in order. With a class path, each class must be on it.
pub fn check(text: &Text, classpath: Option<&ClassPath>) -> Vec<Fault> {
    let mut faults = Vec::new();
    if text.as_str().starts_with('\u{feff}') {
        let fault = Fault::error("Randoop rejects a byte order mark; save as UTF-8 without one");
        faults.push(fault.at(0..'\u{feff}'.len_utf8()).with_fix(Some(String::new())));
    }
    let mut expect = Expect::Start;
    let mut last = 0..0;
    for (line, range) in significant_lines(text) {
        let (next, fault) = step(expect, line, classpath);
        faults.extend(fault.map(|fault| fault.at(range.clone())));
        (expect, last) = (next, range);
    }
    // Randoop forgives a missing end of the last record, but no more.
    if !matches!(expect, Expect::Start | Expect::Value) {
        faults.push(Fault::error(format!("the file ends before {}", expect.describe())).at(last));
    }
    faults
}

/// The lines that are neither blank nor comments, trimmed as Java trims.
fn significant_lines(text: &Text) -> impl Iterator<Item = (&str, Range<usize>)> {
    text.lines().zip(0..).filter_map(|(line, number)| {
        let end = text.line_range(number).end;
        let line = if number == 0 { line.trim_start_matches('\u{feff}') } else { line };
        let line = line.trim_start_matches(|c| c <= ' ');
        let start = end - line.len();
        let line = line.trim_end_matches(|c| c <= ' ');
        (!line.is_empty() && !line.starts_with('#')).then_some((line, start..start + line.len()))
    })
}

/// After a fault, goes on from what the line seems to be, so that one slip gives one fault.
fn step(expect: Expect, line: &str, classpath: Option<&ClassPath>) -> (Expect, Option<Fault>) {
    let unexpected = || Fault::error(format!("expected {}", expect.describe()));
    if let Some((marker, place, next)) = marker(line) {
        let is_exact = match marker {
            START => line.starts_with(START),
            END => line == END,
            _ => line.eq_ignore_ascii_case(marker),
        };
        let fault = if place == expect {
            let misspelt = Fault::error("Randoop needs this marker exactly, alone on its line");
            (!is_exact).then(|| misspelt.with_fix(Some(marker.to_owned())))
        } else {
            Some(unexpected())
        };
        return (next, fault);
    }
    match expect {
        Expect::Class => (Expect::Literals, check_class(line, classpath).err()),
        Expect::Value => (Expect::Value, read_line(line).err()),
        Expect::Start => (Expect::Start, Some(unexpected())),
        Expect::Classname => (Expect::Literals, Some(unexpected())),
        Expect::Literals => (Expect::Value, Some(unexpected())),
    }
}

/// The marker that a line is or resembles, where it belongs, and what follows it.
fn marker(line: &str) -> Option<(&'static str, Expect, Expect)> {
    let markers = [
        (START, Expect::Start, Expect::Classname),
        (CLASSNAME, Expect::Classname, Expect::Class),
        (LITERALS, Expect::Literals, Expect::Value),
        (END, Expect::Value, Expect::Start),
    ];
    let letters = || line.chars().take_while(|&c| c != '#').filter(|c| !c.is_whitespace());
    markers.into_iter().find(|&(marker, ..)| {
        let wanted = marker.chars().filter(|&c| c != ' ');
        // A class may be named `Literals`, so a marker of one word is known by its capitals.
        let is_one_case = !line.contains(char::is_lowercase) || !line.contains(char::is_uppercase);
        (marker == START && line.starts_with(START))
            || letters().map(|c| c.to_ascii_uppercase()).eq(wanted)
                && (is_one_case || marker != LITERALS)
    })
}

fn check_class(name: &str, classpath: Option<&ClassPath>) -> Result<(), Fault> {
    let is_binary_name = |name: &str| name.split('.').all(java::is_identifier);
    let bare =
        name.split(|c: char| c.is_whitespace() || matches!(c, '#' | '<')).next().unwrap_or(name);
    let bare = bare.trim_end_matches(".class").trim_end_matches(".java").replace(['/', '\\'], ".");
    if !is_binary_name(name) || bare != name {
        let fault = Fault::error(format!("`{name}` is not the binary name of a class"));
        return Err(fault.with_fix(is_binary_name(&bare).then_some(bare)));
    }
    if classpath.is_some_and(|classpath| classpath.lists(name)) {
        return Ok(());
    }
    match (as_nested(name), classpath) {
        (Some(nested), _) if classpath.is_none_or(|classpath| classpath.loads(&nested)) => {
            Err(Fault::error("a nested class follows a `$`, not a dot").with_fix(Some(nested)))
        }
        (_, Some(classpath)) if !classpath.loads(name) => {
            Err(Fault::error(format!("`{name}` is not on the class path")))
        }
        _ => Ok(()),
    }
}

/// `a.Outer$Nested` for `a.Outer.Nested`, taking the first capital as the end of the package.
fn as_nested(name: &str) -> Option<String> {
    let package = name.split('.').take_while(|part| !part.starts_with(char::is_uppercase));
    let (package, classes) = name.split_at_checked(package.map(|part| part.len() + 1).sum())?;
    let is_nested = classes.split('.').all(|part| part.starts_with(char::is_uppercase));
    (is_nested && classes.contains('.')).then(|| format!("{package}{}", classes.replace('.', "$")))
}

impl Expect {
    fn describe(self) -> String {
        match self {
            Self::Start => format!("`{START}`"),
            Self::Classname => format!("`{CLASSNAME}`"),
            Self::Class => "the name of a class".to_owned(),
            Self::Literals => format!("`{LITERALS}`"),
            Self::Value => format!("a value or `{END}`"),
        }
    }
}
