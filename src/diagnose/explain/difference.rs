//! Two values that should be equal, shown where they differ and with their white space visible.

use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};

/// Values up to this many characters are shown whole.
pub const MAX_WHOLE: usize = 70;
/// How much is shown on each side of a difference.
const CONTEXT: usize = 24;
const MAX_DIFF_LINES: usize = 40;
const MAX_LINE_CHARS: usize = 200;
/// After this the diff is still right, but may be longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// A value on one line. What would not show is escaped as in Java, and a string has quotes.
pub fn spelled(value: &str, is_text: bool) -> String {
    let mut line = String::new();
    for character in value.chars() {
        match character {
            '\n' => line += "\\n",
            '\r' => line += "\\r",
            '\t' => line += "\\t",
            '"' | '\\' if is_text => line.extend(['\\', character]),
            _ if is_invisible(character) => line += &format!("\\u{:04x}", character as u32),
            _ => line.push(character),
        }
    }
    if is_text || line.is_empty() || line.trim() != line { format!("\"{line}\"") } else { line }
}

/// The same, cut to a length.
pub fn shortened(value: &str, is_text: bool, max_chars: usize) -> String {
    spelled(&cut(value, max_chars), is_text)
}

pub fn cut(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The part of each value around their difference, and the index of the first character that differs.
pub fn excerpts(values: [&str; 2]) -> ([String; 2], usize) {
    let [one, other] = values.map(|value| value.chars().collect::<Vec<_>>());
    let prefix = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let ends = one[prefix..].iter().rev().zip(other[prefix..].iter().rev());
    let suffix = ends.take_while(|(a, b)| a == b).count();
    let excerpt = |all: &[char]| {
        let start = prefix.saturating_sub(CONTEXT);
        let end = (all.len() - suffix + CONTEXT).min(prefix + MAX_WHOLE).min(all.len());
        let [before, after] =
            [start > 0, end < all.len()].map(|is_cut| if is_cut { "…" } else { "" });
        format!("{before}{}{after}", String::from_iter(&all[start..end]))
    };
    ([excerpt(&one), excerpt(&other)], prefix)
}

/// A unified diff from the expected to the actual value, if either has several lines.
pub fn diff(expected: &str, actual: &str) -> Option<String> {
    if expected == actual
        || !(expected.trim_end().contains('\n') || actual.trim_end().contains('\n'))
    {
        return None;
    }
    let diff =
        TextDiff::configure().deadline(Instant::now() + DIFF_TIME).diff_lines(expected, actual);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        lines.push(hunk.header().to_string());
        lines.extend(hunk.iter_changes().map(|change| match change.tag() {
            ChangeTag::Equal => {
                format!(" {}", cut(change.value().trim_end_matches(['\r', '\n']), MAX_LINE_CHARS))
            }
            tag => format!("{tag}{}", with_visible_blanks(&cut(change.value(), MAX_LINE_CHARS))),
        }));
    }
    if let Some(more @ 1..) = lines.len().checked_sub(MAX_DIFF_LINES) {
        lines.truncate(MAX_DIFF_LINES);
        lines.push(format!("… {more} more lines"));
    }
    Some(lines.join("\n"))
}

fn with_visible_blanks(line: &str) -> String {
    let visible = |character| match character {
        ' ' => "·".into(),
        '\t' => "→".into(),
        '\r' => "␍".into(),
        '\n' => "↵".into(),
        _ if is_invisible(character) => format!("\\u{:04x}", character as u32),
        _ => character.to_string(),
    };
    line.chars().map(visible).collect()
}

fn is_invisible(character: char) -> bool {
    let has_no_width = matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    has_no_width || character.is_control() || (character.is_whitespace() && character != ' ')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn white_space_shows() {
        assert_eq!(spelled("a\u{a0}b\r\n", true), r#""a\u00a0b\r\n""#);
        assert_eq!(diff("a\nb\n", "a\nb \r\n").unwrap(), "@@ -1,2 +1,2 @@\n a\n-b↵\n+b·␍↵");
        assert_eq!(diff("a", "b"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn excerpts_of_different_values_differ(start in "[aé ]{0,200}", one in "[aé\n]{0,3}", other in "[aé\t]{0,3}", end in "[aé]{0,200}") {
            prop_assume!(one != other);
            let values = [one, other].map(|middle| format!("{start}{middle}{end}"));
            let ([one, other], _) = excerpts([&values[0], &values[1]]);
            prop_assert_ne!(spelled(&one, true), spelled(&other, true));
            prop_assert!(one.chars().count() <= CONTEXT + MAX_WHOLE + 2);
        }
    }
}
