//! Maps and sets, key by key. A set's values are its keys.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::collections::{Elements, MapView};
use super::{CallSummary, Callback, Model, PendingCall, ShadowState};
use crate::lang::frameworks::library::NAVIGATORS;
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::{Journal, Provenance};
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{ObjectId, ObjectKind};

#[derive(Clone, Default)]
pub struct Table {
    /// In the order of insertion.
    entries: BTreeMap<usize, (ShadowValue, ShadowValue)>,
    positions: FxHashMap<Key, usize>,
    /// The entries whose keys were made inside a library.
    unknown: Vec<usize>,
    inserted: usize,
    /// What its size depends on: whatever made each add and remove run, and the removed keys.
    pub shape: Provenance,
    /// Caches one node for all keys. Replacing or removing a key clears it.
    keys: Provenance,
    /// Why a key is missing: its removal, or a branch that skipped its put.
    absences: FxHashMap<Key, Provenance>,
}

impl Table {
    pub fn with_shape(shape: Provenance) -> Self {
        Self { shape, ..Self::default() }
    }

    pub fn entries(&self) -> impl Iterator<Item = (ShadowValue, ShadowValue)> {
        self.entries.values().copied()
    }

    pub fn insert(&mut self, id: Key, key: ShadowValue, value: ShadowValue, journal: &mut Journal) {
        self.inserted += 1;
        let position = match id {
            Key::Unknown => {
                self.unknown.push(self.inserted);
                self.inserted
            }
            _ => *self.positions.entry(id).or_insert(self.inserted),
        };
        if let Some((old, _)) = self.entries.insert(position, (key, value)) {
            // A map keeps the old key object, but the entry now depends on the new put alone.
            self.entries.insert(position, (ShadowValue { val: old.val, ..key }, value));
            self.keys = None;
        } else if self.keys.is_some() {
            journal.extend(&mut self.keys, [key.node]);
        }
    }

    pub fn remove(&mut self, id: Key, because: Provenance, journal: &mut Journal) {
        self.positions.remove(&id).and_then(|position| self.entries.remove(&position));
        self.keys = None;
        self.absences.insert(id, journal.merge([because]));
        journal.extend(&mut self.shape, [because]);
    }

    /// A branch skipped a call that would have changed the entry of this key, which may be unknown.
    pub fn skip(&mut self, method: &str, id: Key, branch: Provenance, journal: &mut Journal) {
        let entry = self.positions.get(&id).and_then(|position| self.entries.get_mut(position));
        let changes_shape = entry.is_none() || method == "remove";
        match entry {
            Some((_, value)) => {
                let kept = value.node;
                journal.extend(&mut value.node, [branch]);
                journal.carries(kept);
            }
            None => journal.extend(self.absences.entry(id).or_default(), [branch]),
        }
        if changes_shape {
            journal.extend(&mut self.shape, [branch]);
        }
    }

    fn get(&self, id: Key) -> Option<(ShadowValue, ShadowValue)> {
        self.entries.get(self.positions.get(&id)?).copied()
    }

    /// The sources of a lookup that finds nothing.
    fn miss(&self, id: Key) -> Vec<Provenance> {
        let absences = [id, Key::Unknown].map(|id| self.absences.get(&id).copied().flatten());
        let unknown = self.unknown.iter().filter_map(|position| self.entries.get(position));
        unknown.flat_map(|(key, value)| [key.node, value.node]).chain(absences).collect()
    }

    /// What its size and its order depend on.
    fn layout(&mut self, journal: &mut Journal) -> [Provenance; 2] {
        if self.keys.is_none() {
            self.keys = journal.merge(self.entries.values().map(|(key, _)| key.node));
        }
        [self.shape, self.keys]
    }
}

/// The outcome of looking for a key.
struct Lookup {
    id: Key,
    /// The key asked for, with all that went into hashing and comparing it.
    key: ShadowValue,
    entry: Option<(ShadowValue, ShadowValue)>,
}

impl<'p> ShadowState<'p> {
    /// `None` if the object is no table.
    pub(super) fn with_table<T>(
        &mut self,
        id: ObjectId,
        work: impl FnOnce(&mut Self, &mut Table) -> T,
    ) -> Option<T> {
        let model = &mut self.heap.parts_mut(id).model;
        let mut table = match std::mem::take(model) {
            Model::Table(table) => table,
            other => {
                *model = other;
                return None;
            }
        };
        let outcome = work(self, &mut table);
        self.heap.parts_mut(id).model = Model::Table(table);
        Some(outcome)
    }

    pub(super) fn table_members(&mut self, id: ObjectId, part: MapView) -> Elements {
        let is_set = self.heap.object(id).kind == ObjectKind::Set;
        let members = self.with_table(id, |shadow, table| {
            let layout = table.layout(&mut shadow.journal);
            let items = table.entries().map(|(key, value)| match part {
                MapView::Values => value,
                MapView::Whole if !is_set => shadow.new_entry(key, value, Some(id)),
                _ => key,
            });
            let items = items.collect();
            Elements { items, base: None, shape: shadow.journal.merge(layout), is_ordered: false }
        });
        members.unwrap_or_default()
    }

    /// The value that a map has under the first argument of a call.
    pub(super) fn value_under(&self, call: &PendingCall<'p>) -> Option<ShadowValue> {
        let Model::Table(table) = self.heap.model(call.receiver().val) else { return None };
        let key = *call.parameters().first()?;
        let id = self.equal_by_callback(call, key).unwrap_or_else(|| self.heap.key(key.val));
        Some(table.get(id)?.1)
    }

    /// The object that a traced `equals` or comparison found equal to this one.
    pub(super) fn equal_by_callback(
        &self,
        call: &PendingCall<'p>,
        sought: ShadowValue,
    ) -> Option<Key> {
        const MAX_COMPARISONS: usize = 64;
        let latest = call.callbacks.iter().rev().take(MAX_COMPARISONS);
        latest.filter(|it| found_equal(it) == Some(true)).find_map(|callback| {
            let &[.., one, other] = &callback.arguments[..] else { return None };
            let other =
                [(one, other), (other, one)].into_iter().find(|(it, _)| it.val == sought.val)?.1;
            (other.val != sought.val).then(|| self.heap.key(other.val))
        })
    }

    pub(super) fn table_call(
        &mut self,
        table: &mut Table,
        id: ObjectId,
        part: MapView,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> CallSummary {
        let name = call.member.name;
        let is_set = self.heap.object(id).kind != ObjectKind::Map;
        let is_by_key = part == MapView::Keys
            || is_set
            || self.heap.kind(call.receiver().val) == ObjectKind::Map;
        Some(match (name, call.parameters()) {
            ("size" | "isEmpty", []) => {
                call.callback_results().chain(table.layout(&mut self.journal)).collect()
            }
            ("clear", []) => {
                *table = Table::with_shape(self.journal.merge([]));
                self.heap.parts_mut(id).state = None;
                Vec::new()
            }
            _ if !is_by_key => return None,
            ("addAll" | "putAll", &[other]) => self.put_all(table, call, other, !is_set),
            _ if NAVIGATORS.matches(name) => self.navigate(table, id, call, result),
            (_, &[key, ..]) => {
                let lookup = self.look_up(table, call, key);
                self.keyed_call(table, call, lookup, result)?
            }
            _ => return None,
        })
    }

    pub(super) fn put_all(
        &mut self,
        table: &mut Table,
        call: &PendingCall<'p>,
        other: ShadowValue,
        is_map: bool,
    ) -> Vec<Provenance> {
        let Elements { items, base, shape, .. } = self.members(other);
        for item in items {
            let (key, value) = self.halves(item).filter(|_| is_map).unwrap_or((item, item));
            let value = self.stored(value, [base, call.argument_or_receiver().node]);
            table.insert(self.heap.key(key.val), key, value, &mut self.journal);
        }
        self.journal.extend(&mut table.shape, call.callback_results().chain([shape]));
        vec![shape]
    }

    fn look_up(&mut self, table: &Table, call: &PendingCall<'p>, key: ShadowValue) -> Lookup {
        let own = self.heap.key(key.val);
        let is_known = table.positions.contains_key(&own);
        let id = self.equal_by_callback(call, key).filter(|_| !is_known).unwrap_or(own);
        // Comparisons with other keys only steered the search, so they are no sources.
        let matter = |it: &&Callback<'_>| it.name == "hashCode" || found_equal(it) == Some(true);
        let mut sources = self.contents(key);
        sources.extend(call.callbacks.iter().filter(matter).map(|callback| callback.result.node));
        let sought = self.derive(key.val, sources);
        self.journal.carries(key.node);
        Lookup { id, key: sought, entry: table.get(id) }
    }

    fn keyed_call(
        &mut self,
        table: &mut Table,
        call: &PendingCall<'p>,
        lookup: Lookup,
        result: JvmValue,
    ) -> CallSummary {
        let Lookup { id, key, entry } = lookup;
        let mut found = entry.map_or_else(|| table.miss(id), |(_, value)| vec![value.node]);
        found.push(key.node);
        let returns_value = !matches!(call.signature.result, "Z" | "V");
        self.returned_element = entry.and_then(|(_, value)| value.node).filter(|_| returns_value);
        match (call.member.name, &call.parameters()[1..]) {
            ("get" | "getOrDefault" | "getProperty", default) => {
                let default = default
                    .first()
                    .filter(|it| entry.is_none() && self.heap.may_be(it.val, result));
                if let Some(default) = default {
                    found.push(default.node);
                    self.returned_element = default.node;
                }
                if entry.is_none() && default.is_none() && result != JvmValue::Null {
                    // The keys are equal in some way that was not seen.
                    let holders = table
                        .entries()
                        .filter(|(_, it)| self.heap.key(it.val) == self.heap.key(result));
                    found.extend(
                        holders.map(|(_, value)| value.node).chain(call.callback_results()),
                    );
                    self.journal.charge(table.entries.len() / 8);
                }
                entry.inspect(|(_, value)| self.heap.reveal(value.val, result));
            }
            ("contains" | "containsKey", []) => match entry {
                Some((stored, _)) => found = vec![stored.node, key.node],
                None if result == JvmValue::Int(1) => found.extend(table.layout(&mut self.journal)),
                None => {}
            },
            ("remove", []) => table.remove(id, key.node, &mut self.journal),
            ("add", []) if entry.is_some() => self.journal.extend(&mut table.shape, [key.node]),
            ("add", []) => self.put(table, call, id, key, key),
            ("putIfAbsent" | "computeIfAbsent", _) if entry.is_some() => {}
            ("replace" | "computeIfPresent", [_]) if entry.is_none() => {}
            ("put" | "putIfAbsent" | "replace" | "setProperty", &[value]) => {
                self.put(table, call, id, key, value)
            }
            ("merge" | "compute" | "computeIfAbsent" | "computeIfPresent", given) => {
                let computed = self.computed(call, given, found, result);
                if let ("merge", None, [first, _]) = (call.member.name, entry, given) {
                    self.journal.carries(first.node);
                }
                match result {
                    JvmValue::Null => table.remove(id, computed.node, &mut self.journal),
                    _ => self.put(table, call, id, key, computed),
                }
                self.returned_element = computed.node;
                return Some(vec![computed.node]);
            }
            _ => return None,
        }
        Some(found)
    }

    /// A traced function shows what it used. Any other may have used all that it was given.
    fn computed(
        &mut self,
        call: &PendingCall<'p>,
        given: &[ShadowValue],
        mut old: Vec<Provenance>,
        result: JvmValue,
    ) -> ShadowValue {
        let is_function = |it: &&Callback<'_>| it.name != "hashCode" && found_equal(it).is_none();
        if let Some(callback) = call.callbacks.iter().rfind(is_function) {
            return self.derive(result, [callback.result.node]);
        }
        old.extend(given.iter().flat_map(|argument| self.contents(*argument)));
        self.derive(result, old)
    }

    fn put(
        &mut self,
        table: &mut Table,
        call: &PendingCall<'p>,
        id: Key,
        key: ShadowValue,
        value: ShadowValue,
    ) {
        let value = self.stored(value, [key.node, call.receiver().node]);
        table.insert(id, key, value, &mut self.journal);
        let comparisons = call.callbacks.iter().filter(|it| it.name.starts_with("compare"));
        self.journal.extend(&mut table.shape, comparisons.map(|callback| callback.result.node));
    }

    fn navigate(
        &mut self,
        table: &mut Table,
        map: ObjectId,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> Vec<Provenance> {
        let id = self.heap.key(result);
        let mut sources: Vec<Provenance> =
            call.parameters().iter().map(|bound| bound.node).collect();
        sources.extend(call.callback_results().chain(table.layout(&mut self.journal)));
        if let Some((key, value)) =
            table.get(id).filter(|_| self.heap.kind(result) == ObjectKind::Entry)
        {
            let entry = self.new_entry(key, value, Some(map));
            self.heap.reveal(entry.val, result);
        }
        if let Some((key, _)) =
            table.get(id).filter(|_| self.heap.kind(result) != ObjectKind::Entry)
        {
            sources.push(key.node);
            self.returned_element = key.node;
        }
        if call.member.name.starts_with("poll") {
            let because = self.journal.merge(sources.iter().copied());
            table.remove(id, because, &mut self.journal);
        }
        sources
    }
}

/// `None` for a callback that compares nothing.
fn found_equal(callback: &Callback<'_>) -> Option<bool> {
    match callback.name {
        "equals" => Some(callback.result.val == JvmValue::Int(1)),
        "compare" | "compareTo" => Some(callback.result.val == JvmValue::Int(0)),
        _ => None,
    }
}
