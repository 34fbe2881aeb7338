//! A parsed Java file of a project.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::is_test;
use crate::base::place::{Place, Span, TextFile};
use crate::base::text::Text;
use crate::lang::java::Document;
use crate::lang::java::layout::Layout;

pub struct SourceFile {
    /// The package and the file's name, as in `demo.Fence`. Equal in two versions of a program.
    pub key: String,
    pub document: Document,
    pub layout: Layout,
    /// Whether the values written here count as inputs.
    pub is_test: bool,
    plain: Arc<TextFile>,
}

impl SourceFile {
    pub fn parse(path: &Path, text: Text) -> Self {
        let document = Document::parse(text.clone(), path);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let key = match document.source().package() {
            "" => stem.into_owned(),
            package => format!("{package}.{stem}"),
        };
        Self {
            key,
            layout: Layout::new(&document),
            is_test: is_test(document.source(), path),
            document,
            plain: Arc::new(TextFile { path: path.into(), text }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.plain.path
    }

    pub fn text(&self) -> &Text {
        &self.plain.text
    }

    /// A line, counted from 1, without its line end.
    pub fn line(&self, line: u32) -> &str {
        self.plain.line(line)
    }

    /// Some bytes of the text as it is written.
    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { file: self.plain.clone(), bytes }
    }

    /// The place of a range of the syntax tree.
    pub fn place(&self, class: &str, code: Range<usize>) -> Place {
        let source = self.document.source();
        let span = self.span(source.written_range(code.clone()));
        Place { class: class.into(), line: source.line_of_code(code.start), span: Some(span) }
    }

    /// The place of one line, without the blanks around it.
    pub fn line_place(&self, class: &str, line: u32) -> Place {
        Place { class: class.into(), line, span: Some(self.plain.line_span(line)) }
    }
}
