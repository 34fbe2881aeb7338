//! Random choices that are the same on every machine and in every version of our dependencies.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub struct SeededRandom(u64);

impl SeededRandom {
    pub fn new(seed: &str) -> Self {
        Self(xxh3_64(seed.as_bytes()))
    }

    /// A number in `0..bound`, or 0 if there is none.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = xxh3_64_with_seed(b"roll", self.0);
        (self.0 % bound.max(1) as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }
}
