//! A Java file with its syntax tree.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tree_sitter::{InputEdit, Node, Parser, Point, Tree};

use super::{LiteralValue, Source, TokenKind, Tokens, number};
use crate::base::text::Text;

/// The tree is that of a masked copy of the text, which tree-sitter cannot misread: comments and
/// line ends are blanks, and each literal is the plainest of its kind and length. So ask the
/// document, never a node, for text and places.
///
/// The tree has no comments. Its literals are `decimal_integer_literal`,
/// `decimal_floating_point_literal`, `character_literal` and `string_literal`.
#[derive(Debug)]
pub struct Document {
    source: Arc<Source>,
    masked: Vec<u8>,
    tree: Tree,
}

impl Document {
    /// `path` only names the class of a compact source file.
    pub fn parse(text: Text, path: &Path) -> Self {
        Self::new(Arc::new(Source::new(text, path)), None)
    }

    /// Reuses what has not changed in the tree of an `earlier` version of the text.
    pub fn new(source: Arc<Source>, earlier: Option<&Self>) -> Self {
        let masked = mask(source.tokens());
        let tree = match earlier {
            None => parse(&masked, None),
            Some(earlier) if earlier.masked == masked => earlier.tree.clone(),
            Some(earlier) => {
                let mut tree = earlier.tree.clone();
                tree.edit(&difference(&earlier.masked, &masked));
                parse(&masked, Some(&tree))
            }
        };
        Self { source, masked, tree }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// The real text of a node, with Unicode escapes translated.
    pub fn text_of(&self, node: Node) -> &str {
        self.source.tokens().code().get(node.byte_range()).unwrap_or_default()
    }

    /// Where a node is written in [`Source::text`].
    pub fn range_of(&self, node: Node) -> Range<usize> {
        self.source.written_range(node.byte_range())
    }

    /// The line on which a node starts, from 1.
    pub fn line_of(&self, node: Node) -> u32 {
        self.source.line_of_code(node.start_byte())
    }

    /// The value of a node that is a number, char or string, or a number after minus signs.
    /// In `-5` the whole expression is -5, and its operand is 5.
    pub fn value_of(&self, node: Node) -> Option<LiteralValue> {
        let tokens = self.source.tokens();
        let first = tokens.index_at(node.start_byte());
        let last = (first..).find(|&index| !tokens.is(index, b'-'))?;
        if (tokens.span(first).start..tokens.span(last).end) != node.byte_range() {
            return None;
        }
        match tokens.kind(last) {
            TokenKind::Number => number::decode(tokens.text(last), last - first),
            _ => Some(tokens.literal(first)?.value),
        }
    }
}

fn parse(masked: &[u8], old: Option<&Tree>) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).expect("the grammar fits the library");
    parser.parse(masked, old).expect("a parser with a language and no time limit gives a tree")
}

fn mask(tokens: &Tokens) -> Vec<u8> {
    let mut masked = vec![b' '; tokens.code().len()];
    for index in 0..tokens.count() {
        let (text, target) = (tokens.text(index), &mut masked[tokens.span(index)]);
        let (first, middle, last) = match tokens.kind(index) {
            TokenKind::Number if number::is_floating(text) => (b'1', b'1', b'd'),
            TokenKind::Number => (b'1', b'1', b'1'),
            TokenKind::Char => (b'\'', b'x', b'\''),
            TokenKind::String | TokenKind::TextBlock => (b'"', b'x', b'"'),
            _ => {
                // Java allows more characters in names than the grammar does.
                for (masked, byte) in target.iter_mut().zip(text.bytes()) {
                    *masked = if byte.is_ascii() { byte } else { b'$' };
                }
                continue;
            }
        };
        target.fill(middle);
        (target[0], target[text.len() - 1]) = (first, last);
    }
    masked
}

/// The one edit that turns `old` into `new`. Masked text is a single row.
fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let start = common_length(old.chunks(256).zip(new.chunks(256)));
    let kept = common_length(old[start..].rchunks(256).zip(new[start..].rchunks(256)));
    let (old_end, new_end) = (old.len() - kept, new.len() - kept);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: Point::new(0, start),
        old_end_position: Point::new(0, old_end),
        new_end_position: Point::new(0, new_end),
    }
}

/// Compares by chunks, which is far faster than by bytes and reparses little more.
fn common_length<'a>(chunks: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> usize {
    chunks.take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_have_their_real_text_place_and_value() {
        let text = "// \\u00e9\rclass Caf\\u00e9 {\r  Object[] all = {-0_7, \"\"\"\r/* a\"\"\", 0x1p04};\r}";
        let document = Document::parse(Text::new(text.into()), Path::new("A.java"));
        assert!(!document.root().has_error());
        let class = document.root().child(0).unwrap();
        let name = class.child_by_field_name("name").unwrap();
        assert_eq!(document.text_of(name), "Café");
        assert_eq!((&text[document.range_of(name)], document.line_of(name)), ("Caf\\u00e9", 2));

        let brace = document.source().tokens().code().find("{-").unwrap();
        let array = document.root().named_descendant_for_byte_range(brace, brace + 1).unwrap();
        let values: Vec<_> =
            array.named_children(&mut array.walk()).map(|node| document.value_of(node)).collect();
        assert_eq!(
            values,
            [LiteralValue::Int(-7), LiteralValue::string("/* a"), LiteralValue::Double(16.0)]
                .map(Some)
        );
        assert_eq!(document.value_of(array), None);
    }
}
