//! Splits Java into tokens.
//!
//! Written by hand because tree-sitter-java misreads some numbers, text blocks and line ends, and
//! because a scan that needs no tree is many times faster without one.

use std::ops::Range;

use memchr::{memchr2, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    Number,
    Char,
    String,
    TextBlock,
    /// A separator or an operator of one character.
    Symbol(u8),
    /// A longer one, such as `<=` or `->`.
    Operator,
    /// What lies outside the text.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
    /// The index of the token that closes this bracket, else of this token.
    pub closer: u32,
}

/// The tokens of a text whose Unicode escapes are translated, and its documentation comments.
pub fn lex(text: &str) -> (Vec<Token>, Vec<Range<usize>>) {
    let bytes = text.as_bytes();
    let comment_end = memmem::Finder::new("*/");
    let mut tokens = Vec::with_capacity(bytes.len() / 12);
    let mut docs = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let rest = &bytes[at..];
        let length = match rest {
            [..=b' ', ..] => run(rest, |byte| byte <= b' '),
            [b'/', b'/', ..] => memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
            [b'/', b'*', body @ ..] => comment_end.find(body).map_or(rest.len(), |end| end + 4),
            // Concatenating files leaves byte order marks between tokens.
            [0xef, 0xbb, 0xbf, ..] => 3,
            _ => {
                let (kind, length) = token(rest);
                let (start, end) = (at as u32, (at + length) as u32);
                tokens.push(Token { kind, start, end, closer: tokens.len() as u32 });
                length
            }
        };
        if let [b'/', b'*', b'*', ..] | [b'/', b'/', b'/', ..] = rest {
            docs.push(at..at + length);
        }
        at += length;
    }
    pair_brackets(&mut tokens);
    (tokens, docs)
}

fn token(rest: &[u8]) -> (TokenKind, usize) {
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number(rest)),
        [first, ..] if is_word_byte(*first) => (TokenKind::Word, run(rest, is_word_byte)),
        [first @ (b'(' | b')' | b'{' | b'}' | b';' | b','), ..] => (TokenKind::Symbol(*first), 1),
        [b'"', b'"', b'"', ..] => (TokenKind::TextBlock, text_block(rest)),
        [b'"', ..] => (TokenKind::String, quoted(rest)),
        [b'\'', ..] => (TokenKind::Char, quoted(rest)),
        [b'>', b'>', b'>', b'=', ..] => (TokenKind::Operator, 4),
        [b'>', b'>', b'>' | b'=', ..] | [b'<', b'<', b'=', ..] | [b'.', b'.', b'.', ..] => {
            (TokenKind::Operator, 3)
        }
        [b'-', b'>', ..] => (TokenKind::Operator, 2),
        [first, b'=', ..] if b"=!<>+-*/%&|^".contains(first) => (TokenKind::Operator, 2),
        [first, second, ..] if first == second && b"+-<>&|:".contains(first) => {
            (TokenKind::Operator, 2)
        }
        _ => (TokenKind::Symbol(rest[0]), 1),
    }
}

fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

fn is_word_byte(byte: u8) -> bool {
    // A table has no branch to mispredict between digits, small letters and capitals.
    const TABLE: [bool; 256] = {
        let (mut table, mut at) = ([true; 256], 0u8);
        while at.is_ascii() {
            table[at as usize] = at.is_ascii_alphanumeric() || matches!(at, b'_' | b'$');
            at += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn number(rest: &[u8]) -> usize {
    let exponent = if let [b'0', b'x' | b'X', ..] = rest { b'p' } else { b'e' };
    let belongs = |at: usize| match rest[at] {
        b'+' | b'-' => rest[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'),
    };
    (1..rest.len()).find(|&at| !belongs(at)).unwrap_or(rest.len())
}

/// A string or char ends at its closing quote, or else with its line.
fn quoted(rest: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match rest[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [b'\\', b'\\' | b'"' | b'\'', ..] => at += 2,
            [byte, ..] if byte == rest[0] => return at + 1,
            _ => at += 1,
        }
    }
}

fn text_block(rest: &[u8]) -> usize {
    let mut at = 3;
    loop {
        match rest[at..] {
            [] => return at,
            [b'\\', b'\\' | b'"', ..] => at += 2,
            [b'"', b'"', b'"', ..] => return at + 3,
            _ => at += 1,
        }
    }
}

/// Braces outrank the other brackets, so a half-typed call does not upset the classes around it.
/// A brace that never closes runs past the last token.
fn pair_brackets(tokens: &mut [Token]) {
    let mut open: Vec<(usize, u8)> = Vec::new();
    for index in 0..tokens.len() {
        let opener = match tokens[index].kind {
            TokenKind::Symbol(bracket @ (b'(' | b'[' | b'{')) => {
                if bracket == b'{' {
                    tokens[index].closer = tokens.len() as u32;
                }
                open.push((index, bracket));
                continue;
            }
            TokenKind::Symbol(b')') => open.pop_if(|(_, bracket)| *bracket == b'('),
            TokenKind::Symbol(b']') => open.pop_if(|(_, bracket)| *bracket == b'['),
            TokenKind::Symbol(b'}') => {
                std::iter::from_fn(|| open.pop()).find(|open| open.1 == b'{')
            }
            _ => continue,
        };
        if let Some((opener, _)) = opener {
            tokens[opener].closer = index as u32;
        }
    }
}
