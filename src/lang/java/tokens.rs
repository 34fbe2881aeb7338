//! The tokens of a file, addressed by index.

use std::ops::Range;

use super::lexer::{Token, lex};
use super::{LiteralValue, Type, number, quoted};

pub use super::lexer::TokenKind;

/// Any index may be asked about: outside the file there is an empty [`TokenKind::End`].
#[derive(Debug)]
pub struct Tokens {
    code: String,
    list: Vec<Token>,
    docs: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub value: LiteralValue,
    /// The literal's token, after any minus signs that are part of it.
    pub tokens: Range<usize>,
}

impl Tokens {
    /// `code` has its Unicode escapes translated.
    pub fn new(code: String) -> Self {
        let (list, docs) = lex(&code);
        Self { code, list, docs }
    }

    pub fn code(&self) -> &str {
        &self.code
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// Where the documentation comments are in [`Self::code`].
    pub fn docs(&self) -> &[Range<usize>] {
        &self.docs
    }

    pub fn kind(&self, index: usize) -> TokenKind {
        self.list.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    pub fn is(&self, index: usize, symbol: u8) -> bool {
        self.kind(index) == TokenKind::Symbol(symbol)
    }

    /// Where a token is in [`Self::code`].
    pub fn span(&self, index: usize) -> Range<usize> {
        let end = self.code.len();
        self.list.get(index).map_or(end..end, |token| token.start as usize..token.end as usize)
    }

    pub fn text(&self, index: usize) -> &str {
        &self.code[self.span(index)]
    }

    /// The token that closes the bracket at `index`; `index` itself for any other token.
    pub fn closer(&self, index: usize) -> usize {
        self.list.get(index).map_or(index, |token| token.closer as usize)
    }

    /// The indices in `range`, without what lies between brackets or closes them.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.closer(index) + 1))
            .take_while(move |&index| index < range.end)
    }

    /// The first token that ends after an offset in [`Self::code`].
    pub fn index_at(&self, offset: usize) -> usize {
        self.list.partition_point(|token| token.end as usize <= offset)
    }

    /// The end of the dotted name that starts at `index`.
    pub fn name_end(&self, mut index: usize) -> usize {
        while self.is(index + 1, b'.') && self.kind(index + 2) == TokenKind::Word {
            index += 2;
        }
        index + 1
    }

    /// The text of some tokens without the space and comments between them.
    pub fn joined(&self, range: Range<usize>) -> String {
        range.map(|index| self.text(index)).collect()
    }

    /// The well-formed literal at `index`. Unary minus signs directly before a number belong to it.
    pub fn literal(&self, index: usize) -> Option<Literal> {
        let mut start = index;
        let value = match self.kind(index) {
            TokenKind::Number => {
                while start > 0 && self.is(start - 1, b'-') && self.expects_operand(start - 1) {
                    start -= 1;
                }
                number::decode(self.text(index), index - start)
            }
            TokenKind::Char => quoted::char(self.text(index)),
            TokenKind::String => quoted::string(self.text(index)),
            TokenKind::TextBlock => quoted::text_block(self.text(index)),
            _ => None,
        };
        Some(Literal { value: value?, tokens: start..index + 1 })
    }

    /// Whether an operand starts at `index`, so that a sign there is unary.
    pub fn expects_operand(&self, index: usize) -> bool {
        let before = index.wrapping_sub(1);
        let two_before = index.wrapping_sub(2);
        match self.kind(before) {
            TokenKind::Number | TokenKind::Char | TokenKind::String | TokenKind::TextBlock => false,
            TokenKind::Symbol(b']' | b'}') => false,
            TokenKind::Symbol(b')') => self.ends_primitive_cast(before),
            TokenKind::Operator => !matches!(self.text(before), "++" | "--"),
            TokenKind::Symbol(_) | TokenKind::End => true,
            // `yield` and `when` may also name variables.
            TokenKind::Word => match self.text(before) {
                "yield" => {
                    matches!(self.text(two_before), ";" | "{" | "}" | ":" | ")" | "else" | "do")
                        && !self.ends_primitive_cast(two_before)
                }
                "when" => match self.kind(two_before) {
                    TokenKind::Word => !precedes_operand(self.text(two_before)),
                    kind => {
                        kind == TokenKind::Symbol(b')') && !self.ends_primitive_cast(two_before)
                    }
                },
                word => precedes_operand(word),
            },
        }
    }

    /// Only a cast to a primitive type can stand before a sign: `(Integer) -1` is a subtraction.
    fn ends_primitive_cast(&self, index: usize) -> bool {
        let kind = Type::named(self.text(index.wrapping_sub(1)));
        self.is(index, b')') && kind.is_some_and(|kind| kind != Type::String)
    }
}

fn precedes_operand(word: &str) -> bool {
    matches!(word, "return" | "case" | "default" | "assert" | "throw" | "yield")
}
