//! Between the protocol's URIs and positions, and our paths and byte offsets.

use std::ops::Range;
use std::path::PathBuf;

use tower_lsp::lsp_types::{self as lsp, Url};

use crate::base::display::printable;
use crate::base::text::{self, Columns, Text};
use crate::ops::files::BufferEdit;

/// Files go by path, since editors spell one URI in different ways. Only `file:` has a path:
/// a `git:` URI shows an old version under the same name.
pub fn path(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok())?
}

pub fn offset(text: &Text, position: lsp::Position) -> usize {
    text.offset(text_position(position), Columns::Utf16)
}

pub fn position(text: &Text, offset: usize) -> lsp::Position {
    let text::Position { line, column } = text.position(offset, Columns::Utf16);
    lsp::Position::new(line, column)
}

pub fn range(text: &Text, bytes: &Range<usize>) -> lsp::Range {
    lsp::Range::new(position(text, bytes.start), position(text, bytes.end))
}

pub fn change(change: lsp::TextDocumentContentChangeEvent) -> BufferEdit {
    let range = change.range.map(|range| text_position(range.start)..text_position(range.end));
    BufferEdit { range, text: change.text }
}

fn text_position(position: lsp::Position) -> text::Position {
    text::Position { line: position.line, column: position.character }
}

/// A message that stays text. VS Code would make a button of `[label](command:name)`.
pub fn plain(message: &str) -> String {
    printable(message).replace("](", "] (")
}
