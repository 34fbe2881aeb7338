//! Unicode escapes, which Java translates before it reads anything else (JLS 3.3).

/// Maps offsets between a text and its translation.
#[derive(Debug, Default)]
pub struct OffsetMap {
    /// The end of each escape: in the translation, and in the original.
    ends: Vec<(usize, usize)>,
}

impl OffsetMap {
    pub fn to_original(&self, offset: usize) -> usize {
        let before = self.ends.partition_point(|&(translated, _)| translated <= offset);
        self.ends[..before].last().map_or(offset, |&(from, to)| to + (offset - from))
    }

    /// An offset inside an escape maps into the character that it stands for.
    pub fn to_translated(&self, offset: usize) -> usize {
        let before = self.ends.partition_point(|&(_, original)| original <= offset);
        let moved = self.ends[..before].last().map_or(offset, |&(to, from)| to + (offset - from));
        self.ends.get(before).map_or(moved, |&(next, _)| moved.min(next - 1))
    }
}

/// Replaces each escape with its character. A lone surrogate has none, so its escape stays for the
/// reader of strings to decode.
pub fn translate(text: &str) -> (String, OffsetMap) {
    let mut translated = String::with_capacity(text.len());
    let mut map = OffsetMap::default();
    let mut copied = 0;
    // The end of the last backslash, if it is the first of a pair and so escapes the next one.
    let mut open_backslash = None;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < copied {
            continue;
        }
        let is_second = open_backslash == Some(at);
        let is_eligible = !is_second || at == copied;
        let Some((character, length)) = escaped_char(&text[at..]).filter(|_| is_eligible) else {
            open_backslash = (!is_second).then_some(at + 1);
            continue;
        };
        translated.push_str(&text[copied..at]);
        translated.push(character);
        copied = at + length;
        map.ends.push((translated.len(), copied));
        open_backslash = (character == '\\' && !is_second).then_some(copied);
    }
    translated.push_str(&text[copied..]);
    (translated, map)
}

/// The character of the escape, or pair of escapes, that `text` starts with, and their length.
fn escaped_char(text: &str) -> Option<(char, usize)> {
    let (first, length) = escaped_unit(text)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, length));
    }
    let (second, more) = escaped_unit(&text[length..])?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, length + more))
}

/// The unit of the escape that `text` starts with, and its length.
pub fn escaped_unit(text: &str) -> Option<(u16, usize)> {
    let rest = text.strip_prefix("\\u")?.trim_start_matches('u');
    let digits = rest.get(..4).filter(|digits| !digits.starts_with('+'))?;
    Some((u16::from_str_radix(digits, 16).ok()?, text.len() - rest.len() + 4))
}
