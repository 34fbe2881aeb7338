//! Which of two versions of a program is meant, or of their two runs.

use std::ops::{Index, IndexMut};

/// What exists once for each version is an array of two, indexed by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Buggy,
    Fixed,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Buggy, Self::Fixed];

    pub fn other(self) -> Self {
        [Self::Fixed, Self::Buggy][self]
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}
