//! One `type:value` line: how we spell it, and what Randoop makes of any other spelling.

use std::fmt;

use crate::base::text::Fault;
use crate::lang::java::{self, LiteralValue, Type};

/// Randoop's default `--string-maxlen`.
const MAX_STRING: usize = 1000;

/// The line for a value.
pub fn spell(value: &LiteralValue) -> String {
    format!("{}:{}", value.kind().name(), spell_value(value))
}

/// What follows the colon.
pub fn spell_value(value: &LiteralValue) -> impl fmt::Display {
    fmt::from_fn(move |out| match value {
        LiteralValue::Char(unit) => write!(out, "{unit:04x}"),
        LiteralValue::String(_) => out.write_str(&value.to_source()),
        _ => fmt::Display::fmt(value, out),
    })
}

/// Whether Randoop takes a value as we spell it. It refuses long strings.
pub fn fits(value: &LiteralValue) -> bool {
    let is_short = value.as_units().is_none_or(|units| units.len() <= MAX_STRING / 6);
    is_short || value.to_source().len() - 2 <= MAX_STRING
}

/// Reads a trimmed line. A boolean or a null gives `None`.
pub fn read_line(line: &str) -> Result<Option<LiteralValue>, Fault> {
    let Some((name, text)) = line.split_once(':') else {
        let fix = LiteralValue::from_source(without_comment(line)).as_ref().map(spell);
        return Err(Fault::error("expected TYPE:VALUE").with_fix(fix));
    };
    let Some(kind) = Type::named(name) else { return read_other(name, text).map(|()| None) };
    let value = match kind {
        Type::String if text == "null" => return Ok(None),
        Type::String => read_string(text),
        Type::Char => read_char(text),
        Type::Float | Type::Double => read_floating(kind, text),
        _ => read_integer(kind, text),
    };
    value.map(Some)
}

fn read_other(name: &str, text: &str) -> Result<(), Fault> {
    let is_class = name.contains('.') && name.split('.').all(java::is_identifier);
    if name == "boolean" && matches!(text, "true" | "false") || is_class && text == "null" {
        return Ok(());
    }
    let simple = name.trim().trim_start_matches("java.lang.").to_lowercase();
    if simple == "boolean" {
        let meant = without_comment(text).to_lowercase();
        let fix = meant.parse::<bool>().ok().map(|meant| format!("boolean:{meant}"));
        return Err(Fault::error("a boolean is `boolean:true` or `boolean:false`").with_fix(fix));
    }
    let kind = match simple.as_str() {
        "integer" => Some(Type::Int),
        "character" => Some(Type::Char),
        "string" => Some(Type::String),
        simple => Type::named(simple),
    };
    let message = if is_class {
        format!("`{name}` takes no value but null")
    } else {
        format!("`{name}` is not a primitive type, String, or a class with its package")
    };
    Err(Fault::error(message).with_fix(kind.and_then(|kind| respell(kind, text))))
}

fn read_integer(kind: Type, text: &str) -> Result<LiteralValue, Fault> {
    let name = kind.name();
    let Ok(number) = text.parse::<i128>() else {
        let message = format!("{name} takes a decimal number and nothing else");
        return Err(Fault::error(message).with_fix(respell(kind, text)));
    };
    let typed = |kind| LiteralValue::integer(kind, number.try_into().ok()?);
    let Some(value) = typed(kind) else {
        let fix = Type::INTEGERS.into_iter().find_map(typed).as_ref().map(spell);
        return Err(Fault::error(format!("{number} is out of range for {name}")).with_fix(fix));
    };
    match respell(kind, text) {
        Some(octal) if octal != spell(&value) => {
            let message = format!("Randoop reads this as decimal {number}, not as octal");
            Err(Fault::warning(message).with_fix(Some(octal)))
        }
        _ => Ok(value),
    }
}

fn read_floating(kind: Type, text: &str) -> Result<LiteralValue, Fault> {
    let name = kind.name();
    let Some(value) = java_floating(kind, text.trim()) else {
        let message = format!("{name} takes a number, NaN or Infinity and nothing else");
        return Err(Fault::error(message).with_fix(respell(kind, text)));
    };
    let mantissa =
        text.split(if text.contains(['x', 'X']) { ['p', 'P'] } else { ['e', 'E'] }).next();
    let is_ordinary = |number: f64| number.is_finite() && number != 0.0;
    let looks_ordinary = mantissa.is_some_and(|digits| digits.contains(|c| matches!(c, '1'..='9')));
    if looks_ordinary && !value.as_floating().is_some_and(is_ordinary) {
        let wider = java_floating(Type::Double, text.trim());
        let fix = wider.filter(|wider| wider.as_floating().is_some_and(is_ordinary));
        let message = format!("this is out of range for {name}, so Randoop reads it as {value}");
        return Err(Fault::warning(message).with_fix(fix.as_ref().map(spell)));
    }
    Ok(value)
}

/// Java's `Float.valueOf` or `Double.valueOf`.
fn java_floating(kind: Type, text: &str) -> Option<LiteralValue> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut number = text;
    if !matches!(unsigned, "NaN" | "Infinity") {
        number = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') || text.contains('_') {
            return None;
        }
        if unsigned.contains(['x', 'X']) {
            let suffix = if kind == Type::Float { 'f' } else { 'd' };
            let literal = format!("{}{suffix}", number.trim_start_matches('+'));
            return LiteralValue::from_source(&literal).filter(|value| value.kind() == kind);
        }
    }
    match kind {
        Type::Float => number.parse().ok().map(LiteralValue::Float),
        _ => number.parse().ok().map(LiteralValue::Double),
    }
}

fn read_char(text: &str) -> Result<LiteralValue, Fault> {
    let fix = respell(Type::Char, text);
    let Ok(number) = i32::from_str_radix(text, 16) else {
        return Err(Fault::error("char takes its code in bare hexadecimal").with_fix(fix));
    };
    let value = LiteralValue::Char(number as u16);
    let read_as = value.to_source();
    if u16::try_from(number).is_err() {
        let message = format!("a char has 16 bits, so Randoop reads this as {read_as}");
        let whole =
            char::from_u32(number.cast_unsigned()).map(|c| LiteralValue::string(&c.to_string()));
        return Err(Fault::warning(message).with_fix(whole.as_ref().map(spell)));
    }
    if text.len() == 1 {
        let message = format!("Randoop reads a char as hexadecimal, so this is {read_as}");
        return Err(Fault::warning(message).with_fix(fix));
    }
    Ok(value)
}

fn read_string(text: &str) -> Result<LiteralValue, Fault> {
    let fix = || respell(Type::String, text);
    let Some(inside) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        let message = "String takes text in double quotes and nothing else";
        return Err(Fault::error(message).with_fix(fix()));
    };
    let too_long = || Fault::error(format!("the string is over {MAX_STRING} characters, escaped"));
    if inside.encode_utf16().count() > MAX_STRING {
        return Err(too_long());
    }
    if let Some(escape) = unknown_escapes(inside).next() {
        let shown: String = inside[escape..].chars().take(2).collect();
        let message = format!("Randoop misreads the escape `{shown}`");
        return Err(Fault::warning(message).with_fix(fix()));
    }
    if without_comment(text) != text {
        return Err(
            Fault::warning("Randoop reads the comment as part of the string").with_fix(fix())
        );
    }
    let units = java::unescape(inside).unwrap_or_default();
    if units.iter().map(|&unit| escaped_length(unit)).sum::<usize>() > MAX_STRING {
        return Err(too_long());
    }
    Ok(LiteralValue::String(units.into()))
}

/// The length of a unit when Randoop escapes it again.
fn escaped_length(unit: u16) -> usize {
    match u8::try_from(unit) {
        Ok(b'\x08' | b'\t' | b'\n' | b'\x0c' | b'\r' | b'"' | b'\\') => 2,
        Ok(b' '..=b'~') => 1,
        Ok(_) => 4,
        Err(_) => 6,
    }
}

/// The offsets of the backslashes that start no escape known to Randoop.
fn unknown_escapes(inside: &str) -> impl Iterator<Item = usize> {
    let bytes = inside.as_bytes();
    let next = move |from: usize| Some(from + memchr::memchr(b'\\', bytes.get(from..)?)?);
    std::iter::successors(next(0), move |at| next(at + 2)).filter(move |&at| {
        match bytes[at + 1..] {
            [b'b' | b'f' | b'n' | b'r' | b't' | b'\\' | b'"' | b'\'' | b'0'..=b'7', ..] => false,
            [b'u', a, b, c, d, ..] => ![a, b, c, d].iter().all(u8::is_ascii_hexdigit),
            _ => true,
        }
    })
}

/// The right line for what someone who thinks in Java meant by `text`.
fn respell(kind: Type, text: &str) -> Option<String> {
    let text = without_comment(text);
    let literal = LiteralValue::from_source(text);
    let value = match kind {
        Type::String => literal.filter(|value| value.kind() == kind).or_else(|| loose_string(text)),
        Type::Char => loose_char(text),
        Type::Float | Type::Double => {
            let lower = text.to_lowercase().replace("infinity", "inf");
            let named = lower.replace("inf", "Infinity").replace("nan", "NaN");
            java_floating(kind, &named.replace('_', "").replace(',', "."))
                .or_else(|| java_floating(kind, &literal?.to_string()))
        }
        _ => {
            let number = literal.or_else(|| LiteralValue::from_source(&format!("{text}L")))?;
            LiteralValue::integer(kind, number.as_integer()?)
        }
    };
    value.filter(fits).as_ref().map(spell)
}

/// A char written as itself, as its code, or as in Java with or without quotes.
fn loose_char(text: &str) -> Option<LiteralValue> {
    let digits = text.trim_start_matches("U+").trim_start_matches("0x");
    match (u16::from_str_radix(digits, 16), loose_string(text)?.as_units()?) {
        (_, &[unit]) | (Ok(unit), _) => Some(LiteralValue::Char(unit)),
        _ => None,
    }
}

/// A string with the wrong quotes or none, whose unknown escapes are plain backslashes.
fn loose_string(text: &str) -> Option<LiteralValue> {
    let quotes = ['"', '\'', '“', '”'];
    let inside = text.strip_prefix(quotes).unwrap_or(text);
    let mut inside = inside.strip_suffix(quotes).unwrap_or(inside).to_owned();
    for at in unknown_escapes(&inside).collect::<Vec<_>>().into_iter().rev() {
        inside.insert(at, '\\');
    }
    Some(LiteralValue::String(java::unescape(&inside)?.into()))
}

/// Trims a value, and cuts a comment from after it.
fn without_comment(text: &str) -> &str {
    let text = text.trim();
    let literal_end = match text.as_bytes() {
        [b'"' | b'\'', ..] => java::Tokens::new(text.to_owned()).span(0).end,
        _ => text.find(char::is_whitespace).unwrap_or(text.len()),
    };
    let (literal, rest) = text.split_at(literal_end);
    let is_comment = ["#", "//"].iter().any(|mark| rest.trim_start().starts_with(mark));
    if is_comment && rest.starts_with(char::is_whitespace) { literal } else { text }
}
