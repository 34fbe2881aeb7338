//! The examples in a class's documentation comments.

use memchr::{memchr2, memchr3_iter, memmem};
use rustc_hash::FxHashSet;

use crate::lang::java::{self, LiteralValue, Source, TopLevelClass};

const MAX_LENGTH: usize = 100;
const ENTITIES: [(&str, &str); 4] =
    [("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];

/// Each distinct value that is quoted, marked as code, or passed in a call, with its line.
pub fn examples(source: &Source, class: &TopLevelClass) -> Vec<(LiteralValue, u32)> {
    let tokens = source.tokens();
    let start = class.tokens.start.checked_sub(1).map_or(0, |before| tokens.span(before).end);
    let docs = &tokens.docs()[tokens.docs().partition_point(|doc| doc.start < start)..];
    let end = tokens.span(class.tokens.end - 1).end;
    let marks = ["{@code ", "<code>", "&quot;"].map(memmem::Finder::new);

    let mut seen = FxHashSet::default();
    let mut examples = Vec::new();
    for doc in docs.iter().take_while(|doc| doc.start < end) {
        let text = &tokens.code()[doc.clone()];
        let mut found = |at: usize, value: LiteralValue| {
            if seen.insert(value.clone()) {
                examples.push((value, source.line_of_code(doc.start + at)));
            }
        };
        find_literals(text, &mut found);
        for (mark, closer) in marks.iter().zip(["}", "</code>", "&quot;"]) {
            let mut next = 0;
            for at in mark.find_iter(text.as_bytes()).map(|at| at + mark.needle().len()) {
                let inside = near(text, at).split_once(closer).filter(|_| at > next);
                let Some((inside, _)) = inside else { continue };
                next = at + inside.len() + closer.len();
                let value = if closer == "&quot;" { Some(string(inside)) } else { code(inside) };
                value.into_iter().for_each(|value| found(at, value));
            }
        }
    }
    examples
}

/// Finds strings and chars in quotes, and numbers among the arguments of calls.
fn find_literals(text: &str, found: &mut impl FnMut(usize, LiteralValue)) {
    let mut next = 0;
    for at in memchr3_iter(b'"', b'\'', b'(', text.as_bytes()) {
        let (before, rest) = (text.as_bytes()[at - 1], near(text, at + 1));
        match text.as_bytes()[at] {
            _ if at < next => {}
            b'(' if before.is_ascii_alphanumeric() => {
                let arguments = rest.split_once(')').map_or("", |(arguments, _)| arguments);
                let numbers = arguments.split(',').filter_map(|argument| number(argument.trim()));
                numbers.for_each(|number| found(at, number));
            }
            b'(' => {}
            // An apostrophe.
            b'\'' if before.is_ascii_alphanumeric() => {}
            quote => {
                let Some(inside) = up_to_quote(rest, quote) else { continue };
                next = at + inside.len() + 2;
                match string(inside) {
                    // An HTML attribute, or markup.
                    _ if before == b'=' || inside.contains("{@") => {}
                    LiteralValue::String(units) if quote == b'\'' && units.len() == 1 => {
                        found(at, LiteralValue::Char(units[0]));
                    }
                    value => found(at, value),
                }
            }
        }
    }
}

/// The rest of the line from `at`, up to the length of an example.
fn near(text: &str, at: usize) -> &str {
    let rest = &text[at..text.floor_char_boundary(at + MAX_LENGTH)];
    &rest[..memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]
}

fn up_to_quote(text: &str, quote: u8) -> Option<&str> {
    let mut is_escaped = false;
    let end = text.bytes().position(|byte| {
        let closes = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    Some(&text[..end?])
}

fn string(text: &str) -> LiteralValue {
    let text =
        ENTITIES.iter().fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain));
    java::unescape(&text)
        .map_or_else(|| LiteralValue::string(&text), |units| LiteralValue::String(units.into()))
}

fn number(text: &str) -> Option<LiteralValue> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.starts_with(|c: char| c.is_ascii_digit()).then(|| LiteralValue::from_source(text))?
}

/// Most code in Javadoc is a name or an expression. What is neither is data, such as `yyyy-MM-dd`.
fn code(text: &str) -> Option<LiteralValue> {
    let is_name = text.chars().all(|c| c.is_alphanumeric() || "._$#".contains(c));
    let is_data = !is_name || text.starts_with(|c: char| c.is_ascii_digit());
    let is_expression = text.contains([' ', '(', '[', '<', '"', '\'', '&']);
    number(text).or_else(|| (is_data && !is_expression).then(|| string(text)))
}
