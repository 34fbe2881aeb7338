//! Where a class uses constants, and what for.

use std::ops::Range;
use std::sync::Arc;

use super::Members;
use super::calls::Calls;
use crate::lang::java::{Expression, LiteralValue, Source, TokenKind, Tokens, TopLevelClass};

/// More than this are data tables, whose literals are in the record anyway.
const MAX_USES: usize = 5000;
const MAX_FRAGMENTS: usize = 600;
/// The longest string that is a piece of an input rather than a whole one.
const MAX_FRAGMENT_LENGTH: usize = 12;

/// A constant expression that is not part of a larger one.
#[derive(Debug, PartialEq)]
pub struct Use {
    pub expression: Expression,
    pub role: UseRole,
    pub line: u32,
    /// Equal for the uses within one statement or condition.
    pub statement: u32,
    /// In a test, the classes whose methods it is passed to, as written.
    pub passed_to: Vec<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UseRole {
    /// Beside `<`, `<=`, `>` or `>=`.
    Limit,
    /// Compared with a length.
    Length,
    /// Beside `==`, in a `case`, or given to `equals`, `indexOf` and the like.
    Sought,
    Regex,
    /// Part of an exception, a log line or a failure of a test.
    Message,
    Other,
}

/// Something about text that a class shows interest in, by the methods that it calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Characters,
    Case,
    Space,
    Unicode,
    Numbers,
    Charsets,
    Dates,
    Zones,
    Uris,
    Uuids,
}

pub fn uses(source: &Source, class: &TopLevelClass, members: &Members, is_test: bool) -> Vec<Use> {
    let tokens = source.tokens();
    let is_constant = |name: &str| {
        let is_upper_case = !name.bytes().any(|byte| byte.is_ascii_lowercase());
        is_upper_case || name == "NaN" || !members.constants_named(name).is_empty()
    };
    let mut calls = is_test.then(|| Calls::new(source));
    let mut uses = Vec::new();
    let (mut at, mut statement, mut message_end) = (class.tokens.start, 0, 0);
    while at < class.tokens.end && uses.len() < MAX_USES {
        if let Some(calls) = &mut calls {
            calls.visit(at, &mut uses);
        }
        statement += u32::from(matches!(tokens.kind(at), TokenKind::Symbol(b';' | b'{' | b'}')));
        message_end = message_end.max(end_of_message(tokens, at).unwrap_or(0));
        let found = may_start(tokens, at).then(|| Expression::read(tokens, at, &is_constant));
        let Some((expression, end)) = found.flatten() else {
            at += 1;
            continue;
        };
        let role = if at < message_end { UseRole::Message } else { UseRole::of(tokens, at..end) };
        // Of a plain literal, `written` has all that matters, unless it is a fragment.
        let is_telling = match (&expression, role) {
            (_, UseRole::Message) => false,
            (Expression::Literal(value), UseRole::Other) => {
                uses.len() < MAX_FRAGMENTS && as_fragment(value).is_some()
            }
            _ => true,
        };
        if is_test || is_telling {
            let passed_to = calls.as_mut().map(|calls| calls.takers(at, uses.len()));
            let (line, passed_to) = (source.line_of_token(at), passed_to.unwrap_or_default());
            uses.push(Use { expression, role, line, statement, passed_to });
        }
        at = end;
    }
    uses.shrink_to_fit();
    uses
}

/// The units of a char or a short string.
pub fn as_fragment(value: &LiteralValue) -> Option<&[u16]> {
    value.as_units().filter(|units| (1..=MAX_FRAGMENT_LENGTH).contains(&units.len()))
}

fn may_start(tokens: &Tokens, at: usize) -> bool {
    match tokens.kind(at) {
        TokenKind::Number | TokenKind::Char | TokenKind::String | TokenKind::TextBlock => true,
        TokenKind::Word | TokenKind::Symbol(b'(' | b'-' | b'~') => {
            !matches!(tokens.kind(at.wrapping_sub(1)), TokenKind::Symbol(b'.' | b'@'))
                && tokens.expects_operand(at)
        }
        _ => false,
    }
}

/// The end of the arguments, if the token at `at` opens those of a message.
fn end_of_message(tokens: &Tokens, at: usize) -> Option<usize> {
    let name = tokens.is(at, b'(').then(|| tokens.text(at.wrapping_sub(1)))?;
    let is_message = name.ends_with("Exception")
        || name.ends_with("Error")
        || matches!(
            name,
            "fail" | "println" | "debug" | "info" | "warn" | "error" | "requireNonNull"
        )
        || matches!(
            name,
            "SuppressWarnings" | "Deprecated" | "DisplayName" | "Disabled" | "Ignore"
        );
    is_message.then(|| tokens.closer(at))
}

impl UseRole {
    /// The role of a literal, which has none if it is only a part of a constant expression.
    pub fn of_literal(tokens: &Tokens, range: Range<usize>) -> Self {
        let is_arithmetic = |index: usize| {
            let is_shift = matches!(tokens.text(index), "<<" | ">>" | ">>>");
            is_shift || b"+-*/%&|^~".iter().any(|&symbol| tokens.is(index, symbol))
        };
        let before = range.start.wrapping_sub(1);
        let is_part = is_arithmetic(before) || tokens.is(before, b')') || is_arithmetic(range.end);
        if is_part { Self::Other } else { Self::of(tokens, range) }
    }

    /// The role of the expression in `range`, by the tokens around it.
    fn of(tokens: &Tokens, range: Range<usize>) -> Self {
        let back = |count: usize| tokens.text(range.start.wrapping_sub(count));
        let (before, after) = (back(1), tokens.text(range.end));
        let is_limit = |operator| matches!(operator, "<" | "<=" | ">" | ">=");
        let is_equality = |operator| matches!(operator, "==" | "!=");
        let compared = if back(2) == ")" { back(4) } else { back(2) };
        match before {
            _ if (is_limit(before) || is_equality(before)) && is_length(compared) => Self::Length,
            _ if is_limit(before) || is_limit(after) => Self::Limit,
            _ if is_equality(before) || is_equality(after) => Self::Sought,
            "case" => Self::Sought,
            "," if after == "->" => Self::Sought,
            _ if after == "." && seeks(tokens.text(range.end + 1)) => Self::Sought,
            "(" => match back(2) {
                "compile" | "matches" | "replaceAll" | "replaceFirst" | "split" => Self::Regex,
                name if seeks(name) => Self::Sought,
                _ => Self::Other,
            },
            "=" if back(2).to_ascii_lowercase().contains("regex") => Self::Regex,
            _ => Self::Other,
        }
    }
}

fn is_length(name: &str) -> bool {
    matches!(name, "len" | "length" | "sz") || name.ends_with("Len") || name.ends_with("Length")
}

fn seeks(method: &str) -> bool {
    ["equals", "startsWith", "endsWith", "contains", "indexOf", "lastIndexOf", "compareTo"]
        .iter()
        .any(|name| method.starts_with(name))
}

pub fn topics(source: &Source, class: &TopLevelClass) -> Vec<(Topic, u32)> {
    let tokens = source.tokens();
    let mut topics: Vec<(Topic, u32)> = Vec::new();
    for call in class.tokens.clone().filter(|&at| tokens.is(at + 1, b'(')) {
        if let Some(topic) = Topic::of(tokens.text(call.wrapping_sub(2)), tokens.text(call))
            && topics.iter().all(|(known, _)| *known != topic)
        {
            topics.push((topic, source.line_of_token(call)));
        }
    }
    topics
}

impl Topic {
    fn of(receiver: &str, method: &str) -> Option<Self> {
        Some(match method {
            "charAt" | "toCharArray" | "chars" | "getBytes" | "substring" | "isLetter"
            | "isLetterOrDigit" | "length" | "split" | "matcher" => Self::Characters,
            "isUpperCase" | "isLowerCase" | "toUpperCase" | "toLowerCase" | "toTitleCase"
            | "equalsIgnoreCase" => Self::Case,
            "isWhitespace" | "isSpaceChar" | "trim" | "strip" | "isBlank" => Self::Space,
            "codePointAt" | "codePoints" | "charCount" | "isHighSurrogate" | "isLowSurrogate"
            | "isSurrogate" | "isSurrogatePair" | "normalize" => Self::Unicode,
            "isDigit" | "digit" | "parseInt" | "parseLong" | "parseShort" | "parseByte"
            | "parseDouble" | "parseFloat" | "BigDecimal" | "BigInteger" => Self::Numbers,
            _ => match (receiver, method) {
                ("Integer" | "Long" | "Float" | "Double", "decode") => Self::Numbers,
                ("Charset", "forName" | "isSupported") => Self::Charsets,
                ("LocalDate" | "LocalTime" | "LocalDateTime" | "Instant" | "Duration", "parse") => {
                    Self::Dates
                }
                ("TimeZone", "getTimeZone") | ("ZoneId" | "ZoneOffset", "of") => Self::Zones,
                ("new", "URI") | ("URI", "create") => Self::Uris,
                ("UUID", "fromString") => Self::Uuids,
                _ => return None,
            },
        })
    }
}
