//! Values waiting to come out of a library in an order that is not known for sure.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::traces::replay::heap::Key;

#[derive(Clone)]
pub struct Multiset<T> {
    waiting: FxHashMap<Key, VecDeque<T>>,
    twins: FxHashSet<Key>,
}

impl<T> Default for Multiset<T> {
    fn default() -> Self {
        Self { waiting: FxHashMap::default(), twins: FxHashSet::default() }
    }
}

impl<T> Multiset<T> {
    pub fn push(&mut self, key: Key, item: T) {
        let equal = self.waiting.entry(key).or_default();
        if !equal.is_empty() && !matches!(key, Key::Identity(_)) {
            self.twins.insert(key);
        }
        equal.push_back(item);
    }

    /// Whether several items with this value have waited together, and may have been mixed up.
    pub fn has_twins(&self, key: Key) -> bool {
        self.twins.contains(&key)
    }

    /// Takes the oldest item that is this value, else the oldest whose value is unknown.
    pub fn claim(&mut self, key: Key) -> Option<T> {
        [key, Key::Unknown].iter().find_map(|key| self.waiting.get_mut(key)?.pop_front())
    }

    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.waiting.values().flatten()
    }
}
