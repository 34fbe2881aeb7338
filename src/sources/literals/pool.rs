//! Collects the values of one record, and applies the user's choices to them.

use std::collections::hash_map;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ExportedValue, Origin, Policy, Record, SourceLine, classic};
use crate::lang::java::{LiteralValue, Type};

/// What the user chose for one class.
#[derive(Debug, Default)]
pub struct Curation {
    pub policy: Policy,
    pub add: Vec<(LiteralValue, SourceLine)>,
    /// These are left out, and nothing is derived from them.
    pub drop: FxHashSet<LiteralValue>,
    pub max_per_type: Option<usize>,
}

pub struct ValuePool<'a> {
    curation: &'a Curation,
    /// In the order of arrival, which within an origin is from the most promising to the least.
    entries: Vec<ExportedValue>,
    positions: FxHashMap<LiteralValue, usize>,
}

impl<'a> ValuePool<'a> {
    pub fn new(curation: &'a Curation) -> Self {
        let mut pool = Self { curation, entries: Vec::new(), positions: FxHashMap::default() };
        for (value, place) in &curation.add {
            pool.add(value.clone(), Origin::Added, place);
        }
        pool
    }

    pub fn reserve(&mut self, values: usize) {
        self.entries.reserve(values);
        self.positions.reserve(values);
    }

    pub fn entries(&self) -> &[ExportedValue] {
        &self.entries
    }

    pub fn drops(&self, value: &LiteralValue) -> bool {
        self.curation.drop.contains(value)
    }

    /// Returns whether the value is new to the pool.
    pub fn add(&mut self, value: LiteralValue, origin: Origin, place: &SourceLine) -> bool {
        let keeps_defaults = self.curation.policy == Policy::Written || origin == Origin::Added;
        if self.drops(&value) || !keeps_defaults && classic::is_randoop_default(&value) {
            return false;
        }
        match self.positions.entry(value.clone()) {
            hash_map::Entry::Occupied(position) => {
                let known = &mut self.entries[*position.get()];
                if origin < known.origin {
                    (known.origin, known.place) = (origin, place.clone());
                }
                false
            }
            hash_map::Entry::Vacant(position) => {
                position.insert(self.entries.len());
                self.entries.push(ExportedValue { value, origin, place: place.clone() });
                true
            }
        }
    }

    /// Adds a value with all that `classic` derives from it, if the policy has that.
    pub fn add_seed(&mut self, value: &LiteralValue, origin: Origin, place: &SourceLine) {
        self.add(value.clone(), origin, place);
        if self.curation.policy != Policy::Written && !self.drops(value) {
            classic::derive(value, |value, origin| _ = self.add(value, origin, place));
        }
    }

    pub fn retain(&mut self, keeps: impl FnMut(&ExportedValue) -> bool) {
        let before = self.entries.len();
        self.entries.retain(keeps);
        if self.entries.len() < before {
            self.positions = self.entries.iter().map(|it| it.value.clone()).zip(0..).collect();
        }
    }

    pub fn into_record(self, class: String) -> Record {
        let mut entries = self.entries;
        if let Some(cap) = self.curation.max_per_type {
            entries = best_of_each_type(&entries, cap).cloned().collect();
        }
        entries.sort_unstable_by(|a, b| (a.origin, &a.value).cmp(&(b.origin, &b.value)));
        entries.shrink_to_fit();
        Record { class, entries }
    }
}

/// At most `most` entries of each type, by origin and then by order. The user's own all stay.
pub fn best_of_each_type<'a>(
    entries: impl IntoIterator<Item = &'a ExportedValue>,
    most: usize,
) -> impl Iterator<Item = &'a ExportedValue> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|entry| entry.origin);
    let mut counts = [0; Type::ALL.len()];
    entries.into_iter().filter(move |entry| {
        let count = &mut counts[entry.value.kind() as usize];
        *count += 1;
        *count <= most || entry.origin == Origin::Added
    })
}
