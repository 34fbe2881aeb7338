//! Text with an index of its lines, which end in LF, CR LF or CR.

use std::ops::Range;

/// A place in a text. Both numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// What a column counts: people count characters, editors UTF-16 units.
#[derive(Clone, Copy, Debug)]
pub enum Columns {
    Chars,
    Utf16,
}

impl Columns {
    fn width(self, character: char) -> u32 {
        match self {
            Self::Chars => 1,
            Self::Utf16 => character.len_utf16() as u32,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    string: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(string: String) -> Self {
        let line_starts = std::iter::once(0).chain(line_starts(&string, 0..string.len())).collect();
        Self { string, line_starts }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// The line that holds a byte offset, from 0.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// The bytes of a line without its line end; an empty range at the end if there is no such line.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start_of = |line| self.line_starts.get(line).copied().unwrap_or(self.string.len());
        let (start, next) = (start_of(line as usize), start_of(line as usize + 1));
        start..start + self.string[start..next].trim_end_matches(['\r', '\n']).len()
    }

    /// Each line without its line end.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        (0..self.line_starts.len() as u32).map(|line| &self.string[self.line_range(line)])
    }

    pub fn position(&self, offset: usize, columns: Columns) -> Position {
        let offset = self.string.floor_char_boundary(offset);
        let line = self.line_of(offset);
        let before = &self.string[self.line_starts[line as usize]..offset];
        Position { line, column: before.chars().map(|c| columns.width(c)).sum() }
    }

    /// The byte offset of a position. A position beyond its line or the text is clamped to the end.
    pub fn offset(&self, position: Position, columns: Columns) -> usize {
        let line = self.line_range(position.line);
        let mut column = 0;
        let found = self.string[line.clone()].char_indices().find(|&(_, character)| {
            column += columns.width(character);
            column > position.column
        });
        found.map_or(line.end, |(index, _)| line.start + index)
    }

    /// Replaces a range of bytes, and indexes only the lines that it touches.
    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        self.string.replace_range(range.clone(), new);
        // The byte before the edit may be a CR that gains or loses its LF.
        let from = range.start.saturating_sub(1);
        let first = self.line_starts.partition_point(|&start| start <= from);
        let last = self.line_starts.partition_point(|&start| start <= range.end);
        for start in &mut self.line_starts[last..] {
            *start = *start - range.len() + new.len();
        }
        let touched = line_starts(&self.string, from..range.start + new.len());
        self.line_starts.splice(first..last, touched);
    }
}

/// Where a line starts after each line end within `range`.
fn line_starts(text: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', &bytes[range.clone()])
        .map(move |index| range.start + index + 1)
        .filter(move |&next| bytes[next - 1] == b'\n' || bytes.get(next) != Some(&b'\n'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn converts_between_offsets_and_positions() {
        let text = Text::new("a\r\n😀b\rc\n".into());
        assert_eq!(text.lines().collect::<Vec<_>>(), ["a", "😀b", "c", ""]);
        assert_eq!(text.position(7, Columns::Utf16), Position { line: 1, column: 2 });
        assert_eq!(text.position(7, Columns::Chars), Position { line: 1, column: 1 });
        let offset = |line, column| text.offset(Position { line, column }, Columns::Utf16);
        assert_eq!([offset(1, 2), offset(1, 1), offset(0, 9), offset(9, 0)], [7, 3, 1, 11]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_edit_keeps_the_index_true(
            before in "[a\r\n]{0,4}", old in "[a\r\n]{0,3}", after in "[a\r\n]{0,4}",
            new in "[é\r\n]{0,3}",
        ) {
            let mut text = Text::new(format!("{before}{old}{after}"));
            text.replace(before.len()..before.len() + old.len(), &new);
            prop_assert_eq!(text, Text::new(format!("{before}{new}{after}")));
        }
    }
}
