//! What the text of a line says against it. Faults are more often where there is more to get wrong.

use super::clues::Clue;
use super::evidence::Findings;
use crate::lang::java::{is_name_part, words};

const MAX_JUNCTIONS: usize = 2;

impl Findings<'_> {
    pub fn weigh_code(&mut self) {
        for line in &mut self.lines {
            let (text, statement) = (line.text(), line.statement());
            let has_any = |code: &str, parts: &[&str]| parts.iter().any(|it| code.contains(it));
            let is_loop = matches!(words(text).next(), Some("for" | "while"));
            let returned = text.strip_prefix("return ").and_then(|it| it.strip_suffix(';'));
            let is_variable = |code: &str| {
                code.chars().all(|it| is_name_part(it) || it == '.')
                    && code.starts_with(char::is_alphabetic)
                    && !matches!(code, "true" | "false" | "null")
            };
            let target = text.split_once(" = ").map(|it| it.0).filter(|it| !it.contains('('));
            let operators = [" + ", " - ", " * ", " / ", " % ", "+=", "-=", "*=", "/="];
            let branches = line.clues.has(Clue::Branches);
            let clues = &mut line.clues;
            clues.note(Clue::Orders, !is_loop && has_any(text, &[" < ", " > ", " <= ", " >= "]));
            clues.note(Clue::ChecksNull, branches && text.contains("null"));
            clues.note(Clue::Loops, is_loop);
            clues
                .note(Clue::Calculates, has_any(statement, &operators) && !statement.contains('"'));
            clues.note(
                Clue::Declares,
                target.is_some_and(|it| it.contains(' ') && !it.ends_with(']')),
            );
            clues.note(Clue::ReturnsVariable, returned.is_some_and(is_variable));
            clues.note(Clue::BuildsException, self.run.builds_exception(line.step));
            if branches {
                let junctions = text.matches("&&").count() + text.matches("||").count();
                clues.raise(Clue::Junctions, junctions.min(MAX_JUNCTIONS) as f32);
            }

            clues.raise(Clue::MethodLength, (self.methods[line.method].len() as f32).ln());
        }
    }
}
