//! One version of an editor's buffer. It is parsed when first asked, and only once.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::base::text::{Columns, Position, Text};
use crate::lang::java::{Document, Source};
use crate::sources::literals::FileFacts;

/// A tree takes up to 270 bytes for each token, so larger files do without.
const MAX_TREE_TOKENS: usize = 300_000;

/// An edit as editors send it, with columns in UTF-16 units.
#[derive(Clone, Debug)]
pub struct BufferEdit {
    /// `None` replaces everything. Ends out of bounds are clamped, and reversed ones swapped.
    pub range: Option<Range<Position>>,
    pub text: String,
}

pub struct OpenFile {
    path: Arc<Path>,
    text: Text,
    /// The newest document of this or an earlier version, which the next parse starts from.
    newest: Mutex<Option<Arc<Document>>>,
    source: OnceLock<Arc<Source>>,
    document: OnceLock<Option<Arc<Document>>>,
    facts: OnceLock<Arc<FileFacts>>,
}

impl OpenFile {
    pub(super) fn new(path: &Path, text: String) -> Self {
        Self::version(path.into(), Text::new(text), None)
    }

    fn version(path: Arc<Path>, text: Text, newest: Option<Arc<Document>>) -> Self {
        let (source, document, facts) = Default::default();
        Self { path, text, newest: Mutex::new(newest), source, document, facts }
    }

    pub(super) fn edited(&self, changes: &[BufferEdit]) -> Self {
        let mut text = self.text.clone();
        for change in changes {
            let offset = |position| text.offset(position, Columns::Utf16);
            let (from, to) = (change.range.as_ref())
                .map_or((0, text.as_str().len()), |range| (offset(range.start), offset(range.end)));
            text.replace(from.min(to)..from.max(to), &change.text);
        }
        Self::version(self.path.clone(), text, self.newest())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    /// A buffer gets its tree at once. After an edit the tree waits until something needs it.
    pub fn source(&self) -> &Source {
        if self.newest().is_none() {
            self.document();
        }
        self.lexed()
    }

    /// `None` for a file too large to keep a tree of.
    pub fn document(&self) -> Option<&Arc<Document>> {
        let parse = || {
            let source =
                Some(self.lexed()).filter(|source| source.tokens().count() <= MAX_TREE_TOKENS)?;
            let document = Arc::new(Document::new(source.clone(), self.newest().as_deref()));
            *self.newest.lock().unwrap_or_else(PoisonError::into_inner) = Some(document.clone());
            Some(document)
        };
        self.document.get_or_init(parse).as_ref()
    }

    pub fn facts(&self) -> Arc<FileFacts> {
        self.facts.get_or_init(|| Arc::new(FileFacts::new(self.source(), &self.path))).clone()
    }

    fn newest(&self) -> Option<Arc<Document>> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn lexed(&self) -> &Arc<Source> {
        self.source.get_or_init(|| Arc::new(Source::new(self.text.clone(), &self.path)))
    }
}
