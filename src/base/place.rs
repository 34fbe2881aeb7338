//! Places in users' files, in the form that reports and JSON show.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::text::{Columns, Text};

/// A file as it was when it was read. Reports quote it even after it has changed or gone.
pub struct TextFile {
    pub path: PathBuf,
    pub text: Text,
}

impl TextFile {
    /// A line, counted from 1, without its line end.
    pub fn line(&self, line: u32) -> &str {
        &self.text.as_str()[self.text.line_range(line.saturating_sub(1))]
    }

    /// A line without the blanks around it.
    pub fn line_span(self: &Arc<Self>, line: u32) -> Span {
        let text = self.line(line);
        let start = self.text.line_range(line.saturating_sub(1)).end - text.trim_start().len();
        Span { file: self.clone(), bytes: start..start + text.trim().len() }
    }
}

/// A line of a class, and the exact text where the source was found.
#[derive(Clone, Serialize)]
pub struct Place {
    /// Empty, and null in JSON, for a resource or a build file.
    #[serde(serialize_with = "null_if_empty")]
    pub class: String,
    pub line: u32,
    #[serde(flatten)]
    pub span: Option<Span>,
}

#[derive(Clone)]
pub struct Span {
    pub file: Arc<TextFile>,
    /// Into the file's text.
    pub bytes: Range<usize>,
}

impl Span {
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Whether a build has written its file, so that an edit there would be lost.
    pub fn is_generated(&self) -> bool {
        let mut pairs = self.path().iter().zip(self.path().iter().skip(1));
        pairs.any(|(output, folder)| {
            (output == "target" || output == "build")
                && folder.as_encoded_bytes().starts_with(b"generated")
        })
    }

    pub fn text(&self) -> &str {
        &self.file.text.as_str()[self.bytes.clone()]
    }

    /// The first and the last line, from 1.
    pub fn lines(&self) -> (u32, u32) {
        let text = &self.file.text;
        (text.line_of(self.bytes.start) + 1, text.line_of(self.bytes.end) + 1)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let position = |offset| self.file.text.position(offset, Columns::Chars);
        let (start, end) = (position(self.bytes.start), position(self.bytes.end));
        let mut keys = serde_json::json!({
            "column": start.column + 1,
            "endLine": end.line + 1,
            "endColumn": end.column + 1,
            "path": self.path().to_string_lossy(),
        });
        if self.is_generated() {
            keys["generated"] = true.into();
        }
        keys.serialize(serializer)
    }
}

fn null_if_empty<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    Some(text).filter(|it| !it.is_empty()).serialize(serializer)
}
