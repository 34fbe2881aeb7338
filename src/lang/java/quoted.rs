//! The value of a char, string or text block (JLS 3.10.4 to 3.10.7). Each function gives `None`
//! where javac would refuse the literal.

use super::LiteralValue;
use super::unicode::escaped_unit;

pub fn char(spelling: &str) -> Option<LiteralValue> {
    match unescape(spelling.strip_prefix('\'')?.strip_suffix('\'')?)?[..] {
        [unit] => Some(LiteralValue::Char(unit)),
        _ => None,
    }
}

pub fn string(spelling: &str) -> Option<LiteralValue> {
    Some(LiteralValue::String(unescape(spelling.strip_prefix('"')?.strip_suffix('"')?)?.into()))
}

pub fn text_block(spelling: &str) -> Option<LiteralValue> {
    let inside = spelling.strip_prefix(r#"""""#)?.strip_suffix(r#"""""#)?;
    let inside = inside.replace("\r\n", "\n").replace('\r', "\n");
    let content = inside.trim_start_matches([' ', '\t', '\x0c']).strip_prefix('\n')?;
    Some(LiteralValue::String(unescape(&strip_indent(content))?.into()))
}

/// Java's `String.stripIndent`.
fn strip_indent(content: &str) -> String {
    let lines: Vec<&str> = content.split('\n').collect();
    // The last line holds the closing quotes, so it sets the margin even when it is blank.
    let margin = (lines.iter().enumerate())
        .filter(|&(index, line)| index + 1 == lines.len() || !line.chars().all(is_white_space))
        .map(|(_, line)| line.chars().take_while(|&c| is_white_space(c)).count())
        .min()
        .unwrap_or(0);
    let stripped = lines.iter().map(|line| {
        let start = line.char_indices().nth(margin).map_or(line.len(), |(start, _)| start);
        line[start..].trim_end_matches(is_white_space)
    });
    stripped.collect::<Vec<_>>().join("\n")
}

/// Java's `Character.isWhitespace`.
fn is_white_space(character: char) -> bool {
    match character {
        '\x1c'..='\x1f' => true,
        '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        _ => character.is_whitespace(),
    }
}

/// The units of the text between a literal's quotes.
pub fn unescape(mut text: &str) -> Option<Vec<u16>> {
    let mut units = Vec::with_capacity(text.len());
    while let Some(backslash) = text.find('\\') {
        units.extend(text[..backslash].encode_utf16());
        text = &text[backslash..];
        let (unit, length) = match *text.as_bytes().get(1)? {
            b'\n' => (None, 2),
            b'u' => escaped_unit(text).map(|(unit, length)| (Some(unit), length))?,
            first @ b'0'..=b'7' => {
                let most = if first <= b'3' { 3 } else { 2 };
                let digits = text[1..].bytes().take(most).take_while(|b| matches!(b, b'0'..=b'7'));
                let end = 1 + digits.count();
                (u16::from_str_radix(&text[1..end], 8).ok(), end)
            }
            letter => (Some(named_escape(letter)?.into()), 2),
        };
        units.extend(unit);
        text = &text[length..];
    }
    units.extend(text.encode_utf16());
    Some(units)
}

fn named_escape(letter: u8) -> Option<u8> {
    match letter {
        b'b' => Some(0x08),
        b't' => Some(b'\t'),
        b'n' => Some(b'\n'),
        b'f' => Some(0x0c),
        b'r' => Some(b'\r'),
        b's' => Some(b' '),
        b'"' | b'\'' | b'\\' => Some(letter),
        _ => None,
    }
}
