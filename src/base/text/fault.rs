//! Mistakes in files that people write by hand.

use std::ops::Range;
use std::path::Path;

use super::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file cannot be used.
    Error,
    /// The file is accepted, but does not mean what it seems to.
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// In bytes.
    pub range: Range<usize>,
    pub severity: Severity,
    pub message: String,
    /// What to write in place of `range`.
    pub fix: Option<String>,
}

impl Fault {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self { range: 0..0, severity: Severity::Error, message: message.into(), fix: None }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn at(self, range: Range<usize>) -> Self {
        Self { range, ..self }
    }

    pub fn with_fix(self, fix: Option<String>) -> Self {
        Self { fix, ..self }
    }

    /// The message, followed by the right spelling if that is known.
    pub fn advice(&self) -> String {
        match self.fix.as_deref() {
            None | Some("") => self.message.clone(),
            Some(fix) => format!("{}; write {fix}", self.message),
        }
    }

    /// `FILE:LINE`.
    pub fn place(&self, path: &Path, text: &Text) -> String {
        format!("{}:{}", path.display(), text.line_of(self.range.start) + 1)
    }
}
