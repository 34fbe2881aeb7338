//! Lays generated code out as the project does: its indent, its width and its last line.

use std::collections::BTreeMap;

use crate::lang::java::{TokenKind, Tokens};

/// What the search writes, and how wide a tab counts.
const OWN_INDENT: usize = 4;
/// Fewer lines do not show that a project keeps within 80 columns.
const ENOUGH_LINES: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct CodeStyle {
    indent: String,
    width: usize,
    /// How many indents a line that starts with a dot goes further in.
    chain_indents: usize,
    has_blank_before_end: bool,
}

fn columns(text: &str) -> usize {
    text.chars().map(|it| if it == '\t' { OWN_INDENT } else { 1 }).sum()
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|it| it.1).map(|it| it.0)
}

impl CodeStyle {
    pub fn of(files: &[String]) -> Self {
        let is_code = |line: &&str| {
            let line = line.trim();
            !line.is_empty()
                && !["/", "*", "import ", "package "].iter().any(|it| line.starts_with(it))
        };
        let lines: Vec<_> = files.iter().flat_map(|it| it.lines()).filter(is_code).collect();
        let pairs = || lines.iter().zip(lines.iter().skip(1));
        let after_brace = pairs().filter(|(line, _)| line.trim_end().ends_with('{'));
        let steps =
            after_brace.filter_map(|(line, next)| indent_of(next).strip_prefix(indent_of(line)));
        let indent = commonest(steps.filter(|it| !it.is_empty())).unwrap_or("    ").to_owned();
        let has_dot = |line: &str| line.trim_start().starts_with('.');
        let chains = pairs().filter(|(line, next)| !has_dot(line) && has_dot(next));
        let chains = chains.map(|(line, next)| {
            columns(indent_of(next)).saturating_sub(columns(indent_of(line))) / columns(&indent)
        });
        // No formatter breaks every long text, so a few lines may stick out.
        let fits =
            |width| 200 * lines.iter().filter(|it| columns(it) > width).count() <= lines.len();
        let width = match (fits(80) && lines.len() >= ENOUGH_LINES, fits(100)) {
            (true, _) => 80,
            (_, true) => 100,
            _ => 120,
        };
        let ends = files
            .iter()
            .filter_map(|it| Some(it.trim_end().lines().nth_back(1)?.trim().is_empty()));
        Self {
            chain_indents: commonest(chains.filter(|it| (1..=2).contains(it))).unwrap_or(2),
            has_blank_before_end: commonest(ends).unwrap_or(false),
            indent,
            width,
        }
    }

    /// The columns that a statement of a test can take.
    pub fn room_in_a_test(&self) -> usize {
        self.width - (2 * columns(&self.indent)).min(self.width / 2)
    }

    pub fn applied_to(&self, source: &str) -> String {
        let mut styled = String::new();
        for line in source.lines() {
            if line == "}" && self.has_blank_before_end {
                styled.push('\n');
            }
            let (own, code) = (indent_of(line).len(), line.trim_start());
            let indent = self.indent.repeat(own / OWN_INDENT) + &" ".repeat(own % OWN_INDENT);
            match code.starts_with(['/', '*']) || code.starts_with("import ") {
                true => styled += &format!("{indent}{code}\n"),
                false => self.wrap(&indent, code, &mut styled),
            }
        }
        styled
    }

    fn wrap(&self, indent: &str, statement: &str, out: &mut String) {
        let (mut rest, mut lead) = (statement.to_owned(), indent.to_owned());
        // Arguments go further in than the link of the chain that they belong to.
        let mut link = lead.clone();
        loop {
            let room = self.width.saturating_sub(columns(&lead));
            let parts = Some(&rest).filter(|it| it.len() > room).and_then(|it| split(it, room));
            let Some((head, tail)) = parts else { break };
            *out += &format!("{lead}{head}\n");
            if tail.starts_with('.') {
                link = format!("{indent}{}", self.indent.repeat(self.chain_indents));
                lead = link.clone();
            } else {
                lead = format!("{link}{}", self.indent.repeat(2));
            }
            rest = tail;
        }
        *out += &format!("{lead}{rest}\n");
    }
}

/// Breaks a line at the last of its outermost places that fit, or else inside a text.
fn split(line: &str, room: usize) -> Option<(String, String)> {
    let tokens = Tokens::new(line.into());
    let (mut depth, mut places) = (0, Vec::new());
    for index in (1..tokens.count()).take_while(|&it| tokens.span(it - 1).end <= room) {
        let (before, text) = (tokens.text(index - 1), tokens.text(index));
        depth += i32::from(matches!(before, "(" | "{")) - i32::from(matches!(before, ")" | "}"));
        let rank = match (before, text) {
            (")", ".") => 2 * depth,
            (",", _) | (_, "+") => 2 * depth - 1,
            ("=", _) if line.len() - tokens.span(index).start + 2 * OWN_INDENT <= room => -2,
            ("(" | "{", ")" | "}") => continue,
            ("(" | "{" | "->" | "=", _) => 2 * depth + 2,
            _ => continue,
        };
        places.push((-rank, tokens.span(index).start));
    }
    if let Some((_, at)) = places.into_iter().max() {
        return Some((line[..at].trim_end().into(), line[at..].into()));
    }
    let text = tokens.index_at(room.checked_sub(1)?);
    let start = tokens.span(text).start + 2;
    // An escape takes up to six characters, and must stay whole.
    let is_safe =
        |at: &usize| line.get(at.saturating_sub(5)..*at).is_some_and(|it| !it.contains('\\'));
    let mut cuts = (start..room.min(tokens.span(text).end.saturating_sub(1))).rev().filter(is_safe);
    let at = cuts.clone().find(|&it| line[..it].ends_with(' ')).or_else(|| cuts.next())?;
    let is_text = tokens.kind(text) == TokenKind::String && !tokens.is(text + 1, b'.');
    is_text.then(|| (format!("{}\"", &line[..at]), format!("+ \"{}", &line[at..])))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn narrow(width: usize) -> CodeStyle {
        CodeStyle { width, ..CodeStyle::of(&[]) }
    }

    #[test]
    fn the_style_is_that_of_the_project() {
        let file = format!("class A {{\n\tint a = b()\n\t\t.c({});\n\n}}\n", "1".repeat(105));
        let styled = CodeStyle::of(&[file])
            .applied_to("class B {\n    void b() {\n        c();\n    }\n}\n");
        assert_eq!(styled, "class B {\n\tvoid b() {\n\t\tc();\n\t}\n\n}\n");
    }

    #[test]
    fn a_line_breaks_at_its_outermost_place() {
        let wrapped = |line| narrow(40).applied_to(line);
        assert_eq!(
            wrapped("when(rates.find(1, 2)).thenReturn(rate(3, 4));"),
            "when(rates.find(1, 2))\n        .thenReturn(rate(3, 4));\n"
        );
        assert_eq!(
            wrapped("assertEquals(rate(1, 2), rates.find(3, 4, 5));"),
            "assertEquals(rate(1, 2),\n        rates.find(3, 4, 5));\n"
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_long_text_fits_and_stays_the_same(text in r#"([a-z ]{6,20}(\\n|\\u00e9|\\"|\\\\)?){1,12}"#) {
            let value = |code: &str| {
                let tokens = Tokens::new(code.into());
                let literals = (0..tokens.count()).filter_map(|it| tokens.literal(it));
                literals.flat_map(|it| it.value.to_units().to_vec()).collect::<Vec<_>>()
            };
            let line = format!("check(\"{text}\", found);");
            let wrapped = narrow(50).applied_to(&line);
            prop_assert_eq!(value(&wrapped), value(&line));
            prop_assert!(wrapped.lines().all(|it| it.len() <= 51), "{}", wrapped);
        }
    }
}
