//! Users' text, made fit to show.

use std::borrow::{Borrow, Cow};

/// How many characters of a long value are shown.
const VALUE_START: usize = 50;
const VALUE_END: usize = 30;

/// Text that a terminal shows rather than obeys: control characters become Java escapes.
/// Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        reorders || (c.is_control() && c != '\n' && c != '\t')
    };
    if !text.contains(is_command) {
        return text.into();
    }
    let escape = |c| if is_command(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// A value on one line and of a length that fits in a message. A long one keeps both its ends,
/// since values that grow differ only at the last.
pub fn abbreviate(value: &str) -> String {
    let start = value.char_indices().nth(VALUE_START).map_or(value.len(), |it| it.0);
    let end = value.char_indices().nth_back(VALUE_END - 1).map_or(0, |it| it.0);
    let kept =
        if start < end { format!("{}…{}", &value[..start], &value[end..]) } else { value.into() };
    // Blanks at the ends would go unseen.
    let quote = if kept.is_empty() || kept.trim() != kept { "\"" } else { "" };
    let line = printable(&kept).replace('\n', "\\n").replace('\t', "\\t");
    format!("{quote}{line}{quote}")
}

/// Abbreviates two values from shortly before the place where they part.
pub fn abbreviate_both([one, other]: [&str; 2]) -> [String; 2] {
    const SHOWN_ALIKE: usize = 20;
    let alike = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let is_cut = [one, other].iter().any(|it| it.chars().count() > VALUE_START + VALUE_END);
    match one.char_indices().nth(alike.saturating_sub(SHOWN_ALIKE)).filter(|it| is_cut && it.0 > 0)
    {
        Some((from, _)) => [one, other].map(|it| abbreviate(&format!("…{}", &it[from..]))),
        None => [one, other].map(abbreviate),
    }
}

/// Cuts code or prose between two words, unless that would lose more than half of what fits.
pub fn shorten(text: &str, max_chars: usize) -> String {
    let Some((limit, _)) = text.char_indices().nth(max_chars) else { return text.into() };
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut kept = &text[..limit];
    if text[limit..].starts_with(is_in_word) && kept.trim_end_matches(is_in_word).len() > limit / 2
    {
        kept = kept.trim_end_matches(is_in_word);
    }
    format!("{kept}…")
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The first `most` items, as in `a, b and 3 more`. `None` if there are none.
pub fn first_few(items: &[impl Borrow<str>], most: usize) -> Option<String> {
    let (named, others) = items.split_at(items.len().min(most));
    (!named.is_empty()).then(|| named.join(", ") + &and_more(" ", others.len()))
}

/// What ends a list from which `count` items are left out: nothing, or `lead` and `and 3 more`.
pub fn and_more(lead: &str, count: usize) -> String {
    if count == 0 { String::new() } else { format!("{lead}and {count} more") }
}

/// A commit's hash, shortened for messages.
pub fn short_hash(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
