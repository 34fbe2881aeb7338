//! Where the lines of an analysed file are now.
//!
//! A diff rather than a log of edits, so it also holds across undo, reopening and changes on disk.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::base::text::Text;

/// Past this a diff gets coarser, which only clears more marks.
const PATIENCE: Duration = Duration::from_millis(200);

/// For each old line, its new number if it is still there unchanged. Lines count from 0.
pub struct Drift(Vec<Option<u32>>);

impl Drift {
    pub fn between(old: &Text, new: &Text) -> Self {
        let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
        let deadline = Some(Instant::now() + PATIENCE);
        let mut lines = vec![None; old.len()];
        for change in
            similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline)
        {
            if let (DiffTag::Equal, before, after) = change.as_tag_tuple() {
                before.zip(after).for_each(|(before, after)| lines[before] = Some(after as u32));
            }
        }
        Self(lines)
    }

    pub fn old_lines(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn now(&self, old_line: u32) -> Option<u32> {
        *self.0.get(old_line as usize)?
    }

    pub fn before(&self, new_line: u32) -> Option<u32> {
        self.0.iter().position(|&line| line == Some(new_line)).map(|line| line as u32)
    }
}
