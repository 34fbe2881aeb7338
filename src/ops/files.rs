//! The user's files, with the open buffers over them, and what stands at a place in one.

use std::ops::Range;
use std::path::Path;

use crate::base::text;
use crate::lang::java::is_name_part;
use crate::sources::project::test_methods;

pub use crate::sources::config::FILE_NAME as CONFIG_FILE;
pub use crate::sources::project::{TestMethod, classpath_from, is_java};
pub use crate::sources::workspace::{BufferEdit, OpenFile, Workspace};

pub fn has_unsaved_edits(workspace: &Workspace, path: &Path) -> bool {
    let saved = text::read(path, None).map(|it| it.text).unwrap_or_default();
    workspace
        .open_file(path)
        .is_some_and(|buffer| !buffer.text().as_str().lines().eq(saved.lines()))
}

pub fn tests_in(file: &OpenFile) -> Vec<TestMethod> {
    file.document().map(|document| test_methods(document, file.path())).unwrap_or_default()
}

pub fn word_at(text: &str, offset: usize) -> Range<usize> {
    let after = text[offset..].trim_start_matches(is_name_part);
    text[..offset].trim_end_matches(is_name_part).len()..text.len() - after.len()
}

/// In `cart.total` the field is that of `cart`. Before `Limits.MAX` stands no variable.
pub fn variable_path(text: &str, word: Range<usize>) -> &str {
    let before = text[..word.start].trim_end_matches(|c| is_name_part(c) || c == '.');
    let path = &text[before.len()..word.end];
    if path.starts_with(char::is_lowercase) { path } else { &text[word] }
}
