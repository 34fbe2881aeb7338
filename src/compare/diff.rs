//! Which line of a buggy source file is which line of the fixed one.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::java::layout::Lines;
use crate::project::SourceFile;

/// Larger rewrites are left unpaired: comparing each line with each would take too long.
const MAX_COMPARISONS: usize = 10_000;

/// One side of a diff. Lines count from 1.
#[derive(Default)]
pub struct LineMap {
    entries: Vec<LineMatch>,
}

#[derive(Clone, Copy, Default)]
struct LineMatch {
    edited: bool,
    twin: Option<u32>,
    /// The twin, or where the line would stand in the other file.
    nearest: u32,
}

impl LineMap {
    /// Both sides of the diff. Comments and spacing do not count.
    pub fn between(buggy: &SourceFile, fixed: &SourceFile) -> [Self; 2] {
        let [(old_lines, old), (new_lines, new)] = [buggy, fixed].map(code_lines);
        let mut maps = [Self::default(), Self::default()];
        let deadline = Some(Instant::now() + Duration::from_secs(10));
        for change in
            similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline)
        {
            let (tag, old_range, new_range) = change.as_tag_tuple();
            let edited = tag != DiffTag::Equal;
            let line_at = |lines: &[u32], index: usize| {
                lines.get(index).or(lines.last()).copied().unwrap_or(1)
            };
            for index in old_range.clone() {
                let nearest = line_at(&new_lines, new_range.start);
                maps[0].set(old_lines[index], LineMatch { edited, twin: None, nearest });
            }
            for index in new_range.clone() {
                let nearest = line_at(&old_lines, old_range.start);
                maps[1].set(new_lines[index], LineMatch { edited, twin: None, nearest });
            }
            let twins = match edited {
                true => closest_pairs(&old[old_range.clone()], &new[new_range.clone()]),
                false => (0..old_range.len()).map(|index| (index, index)).collect(),
            };
            for (left, right) in twins {
                let (left, right) =
                    (old_lines[old_range.start + left], new_lines[new_range.start + right]);
                maps[0].set(left, LineMatch { edited, twin: Some(right), nearest: right });
                maps[1].set(right, LineMatch { edited, twin: Some(left), nearest: left });
            }
        }
        maps
    }

    /// The same line in the other file, changed or not.
    pub fn twin(&self, line: u32) -> Option<u32> {
        self.get(line).twin
    }

    pub fn nearest(&self, line: u32) -> u32 {
        self.get(line).nearest
    }

    pub fn is_edited(&self, line: u32) -> bool {
        self.get(line).edited
    }

    pub fn first_edit(&self, lines: Lines) -> Option<u32> {
        (lines.first..=lines.last).find(|&line| self.is_edited(line))
    }

    fn get(&self, line: u32) -> LineMatch {
        self.entries.get(line as usize).copied().unwrap_or_default()
    }

    fn set(&mut self, line: u32, entry: LineMatch) {
        self.entries.resize(self.entries.len().max(line as usize + 1), LineMatch::default());
        self.entries[line as usize] = entry;
    }
}

/// The lines that have tokens, and those tokens.
fn code_lines(file: &SourceFile) -> (Vec<u32>, Vec<Vec<&str>>) {
    let source = file.document.source();
    let tokens = source.tokens();
    let (mut numbers, mut lines) = (Vec::new(), Vec::<Vec<&str>>::new());
    for index in 0..tokens.count() {
        let line = source.line_of_code(tokens.span(index).start);
        match lines.last_mut() {
            Some(current) if numbers.last() == Some(&line) => current.push(tokens.text(index)),
            _ => {
                numbers.push(line);
                lines.push(vec![tokens.text(index)]);
            }
        }
    }
    (numbers, lines)
}

/// Pairs the lines of a rewritten block, in order, so that the pairs are as alike as possible.
fn closest_pairs(old: &[Vec<&str>], new: &[Vec<&str>]) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MAX_COMPARISONS {
        return Vec::new();
    }
    // best[i][j] is the highest likeness of old[i..] and new[j..].
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            let paired = likeness(&old[i], &new[j]) + best[i + 1][j + 1];
            best[i][j] = paired.max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < old.len() && j < new.len() {
        if best[i][j] == best[i + 1][j] {
            i += 1;
        } else if best[i][j] == best[i][j + 1] {
            j += 1;
        } else {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        }
    }
    pairs
}

/// Above zero for any two lines, so that a line which was replaced outright still has its twin.
fn likeness(old: &[&str], new: &[&str]) -> usize {
    let shared = old.iter().take(100).filter(|token| new.contains(token)).count().min(new.len());
    let share = 200 * shared / (old.len() + new.len()) + if old[0] == new[0] { 30 } else { 0 };
    1 + share * share
}
