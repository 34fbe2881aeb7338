//! Strings that match a regular expression, and strings that nearly do.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::SeededRandom;
use crate::lang::java::LiteralValue;

const MATCHES: usize = 10;
const MAX_LENGTH: usize = 300;
/// Bounds the work on nested repetitions that match nothing.
const MAX_STEPS: usize = 5000;

/// Nothing, if the pattern is not one that we can read.
pub fn examples(pattern: &LiteralValue) -> Vec<LiteralValue> {
    let pattern = pattern.to_string();
    let Ok(tree) = regex_syntax::parse(&from_java(&pattern)) else { return Vec::new() };
    let mut random = SeededRandom::new(&pattern);
    let mut examples = Vec::new();
    for round in 0..MATCHES {
        let mut sampler =
            Sampler { random: &mut random, text: String::new(), steps: 0, is_least: round == 0 };
        if sampler.sample(&tree).is_none() || sampler.text.is_empty() {
            continue;
        }
        let text = sampler.text;
        examples.push(LiteralValue::string(&text));
        if round < MATCHES / 2 && text.len() > 1 {
            examples.push(LiteralValue::string(&near_miss(&text, round, &mut random)));
        }
    }
    examples
}

fn near_miss(text: &str, round: usize, random: &mut SeededRandom) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let at = random.below(characters.len());
    match round {
        0 => _ = characters.pop(),
        1 => characters.push('!'),
        2 => characters.insert(0, '!'),
        3 => characters[at] = if characters[at].is_ascii_digit() { 'x' } else { '0' },
        _ => characters.insert(at, characters[at]),
    }
    characters.into_iter().collect()
}

struct Sampler<'a> {
    random: &'a mut SeededRandom,
    text: String,
    steps: usize,
    /// Repeat everything as little as allowed.
    is_least: bool,
}

impl Sampler<'_> {
    /// The parser limits how deep a tree is, so recursion is safe.
    fn sample(&mut self, tree: &Hir) -> Option<()> {
        self.steps += 1;
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(str::from_utf8(&literal.0).ok()?),
            HirKind::Class(Class::Unicode(class)) => self.sample_class(class)?,
            HirKind::Class(Class::Bytes(class)) => self.sample_class(&class.to_unicode_class()?)?,
            HirKind::Capture(group) => self.sample(&group.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.sample(part))?,
            HirKind::Alternation(choices) => {
                let choice = self.random.pick(choices)?;
                self.sample(choice)?;
            }
            HirKind::Repetition(repeat) => {
                let spare = repeat.max.map_or(3, |max| (max - repeat.min).min(4)) as usize;
                let more = if self.is_least { 0 } else { self.random.below(spare + 1) };
                (0..repeat.min as usize + more).try_for_each(|_| self.sample(&repeat.sub))?;
            }
        }
        (self.text.len() <= MAX_LENGTH && self.steps <= MAX_STEPS).then_some(())
    }

    /// Prefers printable ASCII, which also keeps `\d` and `\w` to what they are in Java.
    fn sample_class(&mut self, class: &ClassUnicode) -> Option<()> {
        let mut printable = ClassUnicode::new([ClassUnicodeRange::new(' ', '~')]);
        printable.intersect(class);
        let ranges =
            if printable.ranges().is_empty() { class.ranges() } else { printable.ranges() };
        let range = self.random.pick(ranges)?;
        let character = (range.start()..=range.end()).nth(self.random.below(range.len()))?;
        self.text.push(character);
        Some(())
    }
}

/// Respells what `java.util.regex` has and `regex_syntax` lacks. Look-arounds and back references
/// match nothing here, so a sample of such a pattern may be a near miss.
fn from_java(pattern: &str) -> String {
    let mut out = String::new();
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let (respelled, length) = match first {
            '\\' => escape(&rest[1..]),
            '(' if rest.starts_with("(?>") => ("(?:".to_owned(), 3),
            '(' if ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|it| rest.starts_with(it)) => {
                (String::new(), group_length(rest))
            }
            // Possessive, not a repetition of a repetition.
            '*' | '+' | '?' if rest[1..].starts_with('+') && !rest[2..].starts_with([']', '-']) => {
                (first.to_string(), 2)
            }
            _ => (first.to_string(), first.len_utf8()),
        };
        out += &respelled;
        rest = &rest[length.min(rest.len())..];
    }
    out
}

/// What the escape before `rest` becomes, and its length with the backslash.
fn escape(rest: &str) -> (String, usize) {
    let Some(letter) = rest.chars().next() else { return (String::new(), 1) };
    let property = rest.get(1..).and_then(|rest| rest.strip_prefix('{')?.split_once('}'));
    let respelled = match (letter, property) {
        ('Q', _) => {
            let quoted = rest[1..].split("\\E").next().unwrap_or_default();
            return (regex_syntax::escape(quoted), quoted.len() + 4);
        }
        ('p' | 'P', Some((name, _))) => return (named_class(name, letter == 'P'), name.len() + 4),
        ('h', _) => "[ \\t]".to_owned(),
        ('R', _) => "\\n".to_owned(),
        ('e', _) => "\\x1b".to_owned(),
        ('Z' | 'G' | '1'..='9', _) => String::new(),
        _ if letter.is_ascii_alphabetic() => format!("\\{letter}"),
        _ => regex_syntax::escape(&letter.to_string()),
    };
    (respelled, 1 + letter.len_utf8())
}

fn named_class(name: &str, is_negated: bool) -> String {
    let negation = if is_negated { "^" } else { "" };
    match name {
        "Lower" | "Upper" | "ASCII" | "Alpha" | "Digit" | "Alnum" | "Punct" | "Graph" | "Print"
        | "Blank" | "Cntrl" | "XDigit" | "Space" => {
            format!("[[:{negation}{}:]]", name.to_lowercase())
        }
        _ => format!(
            "[{negation}\\p{{{}}}]",
            name.trim_start_matches("java").trim_start_matches("In")
        ),
    }
}

/// The length of the group that `text` starts with.
fn group_length(text: &str) -> usize {
    let (mut depth, mut is_escaped) = (0, false);
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(' && !is_escaped) - i32::from(byte == b')' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn gives_matches_and_misses() {
        for (java, rust) in [
            (r"[A-Z]{2}-\d{3,5}", r"[A-Z]{2}-[0-9]{3,5}"),
            (r"(?<key>\p{Alpha}++)\Q.*\E(?!x)(on|off)\<", r"[a-zA-Z]+\.\*(on|off)<"),
            (r"(?i)^\w+@[^@\s]+\.com$", r"(?i)[0-9a-z_]+@[^@\s]+\.com"),
        ] {
            let whole = Regex::new(&format!("^(?:{rust})$")).unwrap();
            let (matches, misses): (Vec<_>, Vec<_>) = examples(&LiteralValue::string(java))
                .iter()
                .map(LiteralValue::to_string)
                .partition(|it| whole.is_match(it));
            assert!(matches.len() >= MATCHES && misses.len() >= 2, "{matches:?} {misses:?}");
        }
    }

    #[test]
    fn gives_up_on_patterns_that_are_broken_or_vast() {
        for pattern in
            ["(", "\\", "[z-a]", "((a{999}){999}){999}", "(((\\b){999}){999}){999}x{400}"]
        {
            assert_eq!(examples(&LiteralValue::string(pattern)), []);
        }
    }
}
