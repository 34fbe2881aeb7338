//! Values waiting to come out of a library in an order that is not known for sure.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::replay::heap::Key;

#[derive(Clone)]
pub struct Multiset<T>(FxHashMap<Key, VecDeque<T>>);

impl<T> Default for Multiset<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T> Multiset<T> {
    pub fn push(&mut self, key: Key, item: T) {
        self.0.entry(key).or_default().push_back(item);
    }

    /// Takes the oldest item that is this value, else the oldest whose value is unknown.
    pub fn claim(&mut self, key: Key) -> Option<T> {
        [key, Key::Unknown].iter().find_map(|key| self.0.get_mut(key)?.pop_front())
    }

    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.0.values().flatten()
    }
}
