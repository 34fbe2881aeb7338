//! What the JDK's collections held at each step, from the calls that changed them.
//!
//! A collection is known from its making until the first change that the trace cannot spell out.
//! The results of calls check the model, and one that contradicts it withdraws what went unchecked.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{NodeId, ObjectId, ObjectKind, StepId, Symbol, Symbols, ThreadId, Trace, Value};

/// A loop that copies a growing list would otherwise fill the memory. Later copies are unknown.
const MAX_COPIED: usize = 2_000_000;

/// An element, or an entry of a map. In a set the key is the value, and in a list it is unknown.
#[derive(Clone, Copy, Debug)]
pub struct CollectionItem {
    pub key: Value,
    pub value: Value,
    /// The classes tell an `Integer` from a `Long`, and an enum constant from a string.
    pub key_class: Option<Symbol>,
    pub class: Option<Symbol>,
    pub node: Option<NodeId>,
}

/// The order in which a collection gives out its items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemOrder {
    /// The one that the edits gave them.
    Kept,
    Sorted,
    Any,
}

#[derive(Clone, Copy, Debug)]
pub enum ListPosition {
    At(u32),
    Last,
}

/// Where an edit has a flag, that is whether the call's result says that the key was there.
#[derive(Clone, Copy, Debug)]
pub enum CollectionEdit {
    Made(ItemOrder),
    /// It shows another collection, and cannot change that.
    ViewOf(ObjectId),
    Insert(ListPosition, CollectionItem),
    Replace(u32, CollectionItem),
    Remove(ListPosition),
    /// Removes an item if there is one.
    Poll(ListPosition),
    RemoveEqual(CollectionItem),
    Put(CollectionItem, Option<bool>),
    RemoveKey(CollectionItem, bool),
    AddAll(ObjectId),
    Clear,
    HasSize(u32),
    Lost,
}

#[derive(Clone, Copy)]
enum Splice {
    Insert(usize, CollectionItem),
    Remove(usize, CollectionItem),
    Replace(usize, [CollectionItem; 2]),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TableKey {
    Null,
    /// Both have the value's class first.
    Number(Option<Symbol>, u64),
    Text(Option<Symbol>, Symbol),
    Identity(ObjectId),
}

#[derive(Default)]
pub struct Collections {
    logs: FxHashMap<ObjectId, SpliceLog>,
    views: FxHashMap<ObjectId, ObjectId>,
}

struct SpliceLog {
    splices: Vec<(StepId, Splice)>,
    order: ItemOrder,
    /// What the steps up to this one show is known.
    known_until: Option<StepId>,
    /// The items after so many splices. A debugger moves little, so that is soon brought up to date.
    cursor: Mutex<(usize, VecDeque<CollectionItem>)>,
}

/// A collection while its log is written.
struct OpenLog {
    splices: Vec<(StepId, Splice)>,
    items: VecDeque<CollectionItem>,
    /// For each item of a table a number that grows with its place, and those numbers by key.
    ordinals: VecDeque<usize>,
    keys: FxHashMap<TableKey, usize>,
    is_table: bool,
    order: ItemOrder,
    /// Whether a value has been null, so that a result of null no longer says that a key is missing.
    had_null: bool,
    thread: ThreadId,
    checked_at: StepId,
    known_until: Option<StepId>,
}

impl Collections {
    pub fn new(trace: &Trace) -> Self {
        let (mut open, mut views) =
            (FxHashMap::<ObjectId, OpenLog>::default(), FxHashMap::default());
        let mut copied = 0;
        for &(step, id, edit) in &trace.collection_edits {
            let mut added = None;
            match edit {
                CollectionEdit::Made(order) => {
                    _ = open.insert(id, OpenLog::new(trace, id, order, step))
                }
                CollectionEdit::ViewOf(whole) => {
                    _ = views.insert(id, *views.get(&whole).unwrap_or(&whole))
                }
                CollectionEdit::AddAll(other) => {
                    let other = open.get(views.get(&other).unwrap_or(&other));
                    let keeps_order = open.get(&id).is_some_and(|it| it.order == ItemOrder::Kept);
                    let fits = |it: &&OpenLog| {
                        let has_order = it.order != ItemOrder::Any || it.items.len() < 2;
                        it.known_until.is_none() && (has_order || !keeps_order)
                    };
                    let other = other.filter(fits).filter(|_| copied < MAX_COPIED);
                    added = other.map(|it| in_order(&it.items, it.order, &trace.symbols));
                    copied += added.as_ref().map_or(0, Vec::len);
                }
                _ => {}
            }
            let Some(log) = open.get_mut(&id).filter(|it| it.known_until.is_none()) else {
                continue;
            };
            // The trace does not order the calls of two threads exactly.
            let is_lost = matches!(edit, CollectionEdit::Lost | CollectionEdit::AddAll(_) if added.is_none())
                || log.thread != trace.thread_of(step)
                    && !matches!(edit, CollectionEdit::HasSize(_));
            let is_unsortable = log.order == ItemOrder::Sorted && {
                let put = if let CollectionEdit::Put(item, _) = &edit { Some(item) } else { None };
                !added
                    .iter()
                    .flatten()
                    .chain(put)
                    .all(|it| it.keyed().has_plain_order(&trace.symbols))
            };
            if is_lost || is_unsortable {
                log.known_until = Some(step);
            } else if log.apply(step, edit, added.unwrap_or_default()).is_none() {
                log.known_until = Some(log.checked_at);
            }
        }
        let close = |OpenLog { splices, items, order, known_until, .. }| SpliceLog {
            order,
            cursor: Mutex::new((splices.len(), items)),
            splices,
            known_until,
        };
        Self { logs: open.into_iter().map(|(id, log)| (id, close(log))).collect(), views }
    }

    /// Some of the items as a step began, in the collection's order if it has one.
    pub fn items(
        &self,
        id: ObjectId,
        now: StepId,
        range: Range<usize>,
        symbols: &Symbols,
    ) -> Option<Vec<CollectionItem>> {
        let order = self.log_of(id)?.order;
        self.with_items(id, now, |items| {
            let end = range.end.min(items.len());
            let range = range.start.min(end)..end;
            match order {
                ItemOrder::Sorted => in_order(items, order, symbols)[range].to_vec(),
                _ => items.range(range).copied().collect(),
            }
        })
    }

    fn log_of(&self, id: ObjectId) -> Option<&SpliceLog> {
        self.logs.get(self.views.get(&id).unwrap_or(&id))
    }

    /// Looks at the items as a step began. A table's are in the order in which they were put in.
    pub fn with_items<T>(
        &self,
        id: ObjectId,
        now: StepId,
        look: impl FnOnce(&VecDeque<CollectionItem>) -> T,
    ) -> Option<T> {
        let log = self.log_of(id)?;
        if log.known_until.is_some_and(|last| last < now) {
            return None;
        }
        let wanted = log.splices.partition_point(|&(step, _)| step < now);
        let (done, items) = &mut *log.cursor.lock().unwrap_or_else(PoisonError::into_inner);
        log.splices[wanted.min(*done)..*done]
            .iter()
            .rev()
            .for_each(|(_, it)| it.reversed().apply(items));
        log.splices[wanted.min(*done)..wanted].iter().for_each(|(_, it)| it.apply(items));
        *done = wanted;
        Some(look(items))
    }
}

fn in_order(
    items: &VecDeque<CollectionItem>,
    order: ItemOrder,
    symbols: &Symbols,
) -> Vec<CollectionItem> {
    let mut items = Vec::from_iter(items.iter().copied());
    if order == ItemOrder::Sorted {
        items.sort_by(|one, other| compare(one.key, other.key, symbols));
    }
    items
}

/// As `compareTo` orders strings and boxes. Only a damaged trace mixes their kinds.
fn compare(one: Value, other: Value, symbols: &Symbols) -> Ordering {
    let sort_key = |value| match value {
        Value::Bool(truth) => (truth.into(), 0.0, ""),
        Value::Char(unit) => (unit.into(), 0.0, ""),
        Value::Int(number) => (number, 0.0, ""),
        // A NaN comes last, whatever its sign.
        Value::Float(number) if !number.is_nan() => (0, number.into(), ""),
        Value::Double(number) if !number.is_nan() => (0, number, ""),
        Value::Text(text) => (0, 0.0, &symbols[text]),
        _ => (1, 0.0, ""),
    };
    let (one, other): ((i64, f64, &str), _) = (sort_key(one), sort_key(other));
    let texts = || one.2.encode_utf16().cmp(other.2.encode_utf16());
    one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)).then_with(texts)
}

impl CollectionItem {
    /// A list's item as a set's.
    fn keyed(self) -> Self {
        if self.key == Value::Unknown {
            Self { key: self.value, key_class: self.class, ..self }
        } else {
            self
        }
    }

    /// Whether the key's value alone says where a sorted table puts it.
    fn has_plain_order(self, symbols: &Symbols) -> bool {
        match self.key {
            Value::Text(_) => self.key_class.is_some_and(|it| &symbols[it] == "java.lang.String"),
            key => !matches!(key, Value::Object(..) | Value::Unknown),
        }
    }
}

impl Splice {
    fn reversed(self) -> Self {
        match self {
            Self::Insert(at, item) => Self::Remove(at, item),
            Self::Remove(at, item) => Self::Insert(at, item),
            Self::Replace(at, [old, new]) => Self::Replace(at, [new, old]),
        }
    }

    fn apply(self, items: &mut VecDeque<CollectionItem>) {
        match self {
            Self::Insert(at, item) => items.insert(at, item),
            Self::Remove(at, _) => _ = items.remove(at),
            Self::Replace(at, [_, new]) => items[at] = new,
        }
    }
}

impl OpenLog {
    fn new(trace: &Trace, id: ObjectId, order: ItemOrder, step: StepId) -> Self {
        let (splices, items, ordinals, keys) = Default::default();
        let is_table = matches!(trace.objects[id].kind, ObjectKind::Set | ObjectKind::Map);
        Self {
            splices,
            items,
            ordinals,
            keys,
            is_table,
            order,
            had_null: false,
            thread: trace.thread_of(step),
            checked_at: step,
            known_until: None,
        }
    }

    /// `None` if the edit contradicts the items.
    fn apply(
        &mut self,
        step: StepId,
        edit: CollectionEdit,
        added: Vec<CollectionItem>,
    ) -> Option<()> {
        let length = self.items.len();
        match edit {
            CollectionEdit::Insert(ListPosition::Last, item) => {
                self.splice(step, Splice::Insert(length, item))
            }
            CollectionEdit::Insert(ListPosition::At(at), item) => {
                self.splice(
                    step,
                    Splice::Insert(Some(at as usize).filter(|&it| it <= length)?, item),
                );
            }
            CollectionEdit::Replace(at, new) => self
                .splice(step, Splice::Replace(at as usize, [*self.items.get(at as usize)?, new])),
            CollectionEdit::Poll(_) if length == 0 => {}
            CollectionEdit::Poll(position) => {
                self.apply(step, CollectionEdit::Remove(position), added)?
            }
            CollectionEdit::Remove(ListPosition::Last) => {
                self.remove(step, length.checked_sub(1)?)?
            }
            CollectionEdit::Remove(ListPosition::At(at)) => self.remove(step, at as usize)?,
            CollectionEdit::RemoveEqual(old) => {
                let old = Some(TableKey::of(old.keyed())?);
                self.remove(
                    step,
                    self.items.iter().position(|it| TableKey::of(it.keyed()) == old)?,
                )?
            }
            CollectionEdit::Put(item, was_there) => self.put(step, item, was_there)?,
            CollectionEdit::RemoveKey(key, was_there) => match self.position(key)? {
                Some(at) if was_there || self.items[at].value == Value::Null => {
                    self.remove(step, at)?
                }
                None if !was_there && !self.may_hide(key) => {}
                _ => return None,
            },
            CollectionEdit::AddAll(_) if self.is_table => {
                added.into_iter().try_for_each(|it| self.put(step, it.keyed(), None))?;
            }
            CollectionEdit::AddAll(_) => {
                for (item, at) in added.into_iter().zip(length..) {
                    self.splice(
                        step,
                        Splice::Insert(at, CollectionItem { key: Value::Unknown, ..item }),
                    );
                }
            }
            CollectionEdit::Clear => (0..length).rev().try_for_each(|at| self.remove(step, at))?,
            CollectionEdit::HasSize(size) => {
                self.checked_at = Some(step).filter(|_| size as usize == length)?
            }
            CollectionEdit::Made(_) | CollectionEdit::ViewOf(_) | CollectionEdit::Lost => {}
        }
        Some(())
    }

    fn put(&mut self, step: StepId, item: CollectionItem, was_there: Option<bool>) -> Option<()> {
        match (self.position(item)?, was_there) {
            (Some(at), _) if was_there != Some(false) || self.items[at].value == Value::Null => {
                self.splice(step, Splice::Replace(at, [self.items[at], item]));
            }
            // Another object may be equal to this key, and only a result would tell.
            (None, None) if item.key.object().is_some() && !self.items.is_empty() => return None,
            (None, None | Some(false)) if !self.may_hide(item) => {
                self.keys.insert(TableKey::of(item)?, self.splices.len());
                self.ordinals.push_back(self.splices.len());
                self.splice(step, Splice::Insert(self.items.len(), item));
            }
            _ => return None,
        }
        self.had_null |= item.value == Value::Null;
        Some(())
    }

    /// Whether an equal key may be there although a call returned null.
    fn may_hide(&self, item: CollectionItem) -> bool {
        self.had_null && item.key.object().is_some()
    }

    /// The outer `None` stands for a key that was not recorded.
    fn position(&self, item: CollectionItem) -> Option<Option<usize>> {
        Some(
            self.keys.get(&TableKey::of(item)?).and_then(|it| self.ordinals.binary_search(it).ok()),
        )
    }

    fn remove(&mut self, step: StepId, at: usize) -> Option<()> {
        let item = *self.items.get(at)?;
        if self.is_table {
            self.keys.remove(&TableKey::of(item)?);
            self.ordinals.remove(at);
        }
        self.splice(step, Splice::Remove(at, item));
        Some(())
    }

    fn splice(&mut self, step: StepId, splice: Splice) {
        splice.apply(&mut self.items);
        self.splices.push((step, splice));
    }
}

impl TableKey {
    fn of(CollectionItem { key, key_class: class, .. }: CollectionItem) -> Option<Self> {
        Some(match key {
            Value::Unknown => return None,
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Number(class, truth.into()),
            Value::Char(unit) => Self::Number(class, unit.into()),
            Value::Int(number) => Self::Number(class, number as u64),
            Value::Float(number) => Self::Number(class, number.to_bits().into()),
            Value::Double(number) => Self::Number(class, number.to_bits()),
            Value::Text(text) => Self::Text(class, text),
            Value::Object(_, id) => Self::Identity(id?),
        })
    }
}
