//! What the analysis of a test found. Its JSON form is that of `jglean explain`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::source::SourceFile;
use super::story::Story;
use super::values::LineValues;
use crate::display::abbreviate;
use crate::text::Columns;

#[derive(Default, Serialize)]
pub struct Explanation {
    pub test: Option<String>,
    /// `None` if the recording ended before the test did.
    pub passed: Option<bool>,
    pub output: Option<Output>,
    pub outputs: Vec<Output>,
    pub inputs: Vec<Input>,
    pub cause: Option<Cause>,
    /// Why the answer is less than it could be.
    pub notes: Vec<String>,
    /// The test method, where its source was found.
    #[serde(skip)]
    pub method: Option<Place>,
    /// The sources of the buggy run, as they were when it was analysed.
    #[serde(skip)]
    pub files: Vec<Arc<SourceFile>>,
    #[serde(skip)]
    pub values: Vec<LineValues>,
    #[serde(skip)]
    pub story: Story,
}

/// A line of a class, and the exact text where the source was found.
#[derive(Clone, Serialize)]
pub struct Place {
    pub class: String,
    pub line: u32,
    #[serde(flatten)]
    pub span: Option<Span>,
}

#[derive(Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    /// Into the file's text.
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OutputKind {
    Assertion,
    Crash,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub kind: OutputKind,
    #[serde(flatten)]
    pub place: Place,
    pub value: Option<String>,
    pub expected: Option<String>,
    pub fixed_value: Option<String>,
    pub failed: bool,
    /// One line for people, such as `expected 22 but was 56`.
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FlowsIn {
    Buggy,
    Fixed,
    Both,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    #[serde(flatten)]
    pub place: Place,
    pub name: Option<String>,
    pub value: String,
    pub flows_in: FlowsIn,
}

#[derive(Clone, Serialize)]
pub struct Cause {
    #[serde(flatten)]
    pub place: Place,
    /// One line for people, such as `half is 28 here, and 11 in the fixed run`.
    pub message: String,
    /// What stands there in the fixed program.
    pub fixed: Option<Place>,
}

impl Input {
    /// One line for people, such as `input width = 7`.
    pub fn message(&self) -> String {
        let name = self.name.as_ref().map_or(String::new(), |name| format!("{name} = "));
        let only = match self.flows_in {
            FlowsIn::Both | FlowsIn::Buggy => "",
            FlowsIn::Fixed => " (reaches the output only in the fixed run)",
        };
        format!("input {name}{}{only}", abbreviate(&self.value))
    }
}

impl Span {
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    pub fn text(&self) -> &str {
        &self.file.text().as_str()[self.bytes.clone()]
    }

    /// The first and the last line, from 1.
    pub fn lines(&self) -> (u32, u32) {
        let text = self.file.text();
        (text.line_of(self.bytes.start) + 1, text.line_of(self.bytes.end) + 1)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let position = |offset| self.file.text().position(offset, Columns::Chars);
        let (start, end) = (position(self.bytes.start), position(self.bytes.end));
        let keys = serde_json::json!({
            "column": start.column + 1,
            "endLine": end.line + 1,
            "endColumn": end.column + 1,
            "path": self.path().to_string_lossy(),
        });
        keys.serialize(serializer)
    }
}
