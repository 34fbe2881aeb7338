//! What became of the tests that were generated last time, when they ran on today's class.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::Hazard;
use super::link::JvmMessage;
use crate::base::text::Text;
use crate::lang::java::{DeclarationKind, Source, declarations};

#[derive(Debug, Default)]
pub struct Rerun {
    pub failures: Vec<EarlierFailure>,
    /// The names of those that no longer compile.
    pub obsolete: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct EarlierFailure {
    pub test: String,
    /// From 1.
    pub line: u32,
    /// The statement that starts there.
    pub code: String,
    /// What the assertion said, or what was thrown.
    pub message: String,
    /// Set if a guard stopped it before it could give its answer.
    #[serde(skip)]
    pub stopped: Option<Hazard>,
}

/// For `Rerun.java`: each method's name, its first and last line, and whether it is a test.
pub(super) fn method_rows(file: &str) -> String {
    let source = Source::new(Text::new(file.into()), Path::new(""));
    let (tokens, mut rows) = (source.tokens(), String::new());
    for class in declarations(tokens, 0..tokens.count()) {
        let DeclarationKind::Type { body, .. } = class.kind else { continue };
        for member in declarations(tokens, body + 1..tokens.closer(body)) {
            let DeclarationKind::Method { name } = member.kind else { continue };
            let is_test = (member.tokens.start..name).any(|it| tokens.text(it) == "Test");
            let [first, last] =
                [member.tokens.start, member.tokens.end - 1].map(|it| source.line_of_token(it));
            rows += &format!("\nmethod\t{}\t{first}\t{last}\t{is_test}", tokens.text(name));
        }
    }
    rows
}

/// A formatter may have spread it over several lines. Counts them from 1.
fn statement_at(file: &str, line: u32) -> String {
    let mut parts = Vec::new();
    for part in file.lines().skip(line.saturating_sub(1) as usize).map(str::trim) {
        parts.push(part);
        if part.ends_with([';', '{']) {
            break;
        }
    }
    parts.join(" ")
}

impl Rerun {
    pub(super) fn take_in(&mut self, message: &JvmMessage, file: &str) -> Result<()> {
        let text = message.text();
        match (message.kind.as_str(), &text.splitn(3, '\t').collect::<Vec<_>>()[..]) {
            ("obsolete", _) => self.obsolete.push(text),
            (kind @ ("changed" | "halted"), &[test, line, detail]) => {
                let line: u32 = line.parse()?;
                let mut failure = EarlierFailure {
                    test: test.into(),
                    line,
                    code: statement_at(file, line),
                    message: detail.into(),
                    stopped: None,
                };
                if kind == "halted" {
                    let hazard =
                        Hazard::ALL.get(detail.parse::<usize>()?).context("a damaged report")?;
                    failure.message = format!("it would now {}", hazard.deed());
                    failure.stopped = Some(*hazard);
                }
                self.failures.push(failure);
            }
            _ => {}
        }
        Ok(())
    }
}
