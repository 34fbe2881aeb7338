//! A Java file as tokens and an outline.

use std::ops::Range;
use std::path::Path;

use super::outline::Outline;
use super::unicode::{OffsetMap, translate};
use super::{Import, Literal, Tokens, TopLevelClass};
use crate::base::text::Text;

/// Offsets in this interface are bytes of [`Self::text`], the text as it is written.
#[derive(Debug)]
pub struct Source {
    text: Text,
    offsets: OffsetMap,
    tokens: Tokens,
    outline: Outline,
}

impl Source {
    /// `path` only names the class of a compact source file.
    pub fn new(text: Text, path: &Path) -> Self {
        let (code, offsets) = translate(text.as_str());
        let tokens = Tokens::new(code);
        let outline =
            Outline::new(&tokens, &path.file_stem().unwrap_or_default().to_string_lossy());
        Self { text, offsets, tokens, outline }
    }

    pub fn tokens(&self) -> &Tokens {
        &self.tokens
    }

    /// Empty for the default package.
    pub fn package(&self) -> &str {
        &self.outline.package
    }

    pub fn imports(&self) -> &[Import] {
        &self.outline.imports
    }

    /// The top-level classes, in order.
    pub fn classes(&self) -> &[TopLevelClass] {
        &self.outline.classes
    }

    /// Where some tokens are written.
    pub fn range(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.tokens.span(tokens.start).start;
        self.written_range(start..self.tokens.span(tokens.end.saturating_sub(1)).end.max(start))
    }

    /// Where a range of [`Tokens::code`] is written.
    pub fn written_range(&self, code: Range<usize>) -> Range<usize> {
        self.offsets.to_original(code.start)..self.offsets.to_original(code.end)
    }

    /// The line, from 1, of an offset in [`Tokens::code`].
    pub fn line_of_code(&self, offset: usize) -> u32 {
        self.text.line_of(self.offsets.to_original(offset)) + 1
    }

    /// The line, from 1, on which a token starts.
    pub fn line_of_token(&self, index: usize) -> u32 {
        self.line_of_code(self.tokens.span(index).start)
    }

    /// The literal that an offset is in, or at the end of.
    pub fn literal_at(&self, offset: usize) -> Option<Literal> {
        let next = self.tokens.index_at(self.offsets.to_translated(offset));
        [next, next + 1, next.wrapping_sub(1)].into_iter().find_map(|index| {
            let literal = self.tokens.literal(index)?;
            let range = self.range(literal.tokens.clone());
            (range.start..=range.end).contains(&offset).then_some(literal)
        })
    }
}
