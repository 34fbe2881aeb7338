//! What the JDK's collections held at each step, from the calls that changed them.
//!
//! A collection is known from its making until the first change that the trace cannot spell out.
//! The results of calls check the model, and one that contradicts it withdraws what went unchecked.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{NodeId, ObjectId, ObjectKind, StepId, Symbol, ThreadId, Trace, Value};

/// A loop that copies a growing list would otherwise fill the memory. Later copies are unknown.
const MAX_COPIED: usize = 2_000_000;

/// An element, or an entry of a map. In a set the key is the value, and in a list it is unknown.
#[derive(Clone, Copy, Debug)]
pub struct CollectionItem {
    pub key: Value,
    pub value: Value,
    pub node: Option<NodeId>,
}

#[derive(Clone, Copy, Debug)]
pub enum ListPosition {
    At(u32),
    Last,
}

/// Where an edit has a flag, that is whether the call's result says that the key was there.
#[derive(Clone, Copy, Debug)]
pub enum CollectionEdit {
    Made,
    /// It shows another collection, and cannot change that.
    ViewOf(ObjectId),
    Insert(ListPosition, CollectionItem),
    Replace(u32, CollectionItem),
    Remove(ListPosition),
    RemoveEqual(Value),
    Put(CollectionItem, Option<bool>),
    RemoveKey(Value, bool),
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
    Number(u8, u64),
    Text(Symbol),
    Identity(ObjectId),
}

#[derive(Default)]
pub struct Collections {
    logs: FxHashMap<ObjectId, SpliceLog>,
    views: FxHashMap<ObjectId, ObjectId>,
}

struct SpliceLog {
    splices: Vec<(StepId, Splice)>,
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
                CollectionEdit::Made => _ = open.insert(id, OpenLog::new(trace, id, step)),
                CollectionEdit::ViewOf(whole) => {
                    _ = views.insert(id, *views.get(&whole).unwrap_or(&whole))
                }
                CollectionEdit::AddAll(other) => {
                    let other = open.get(views.get(&other).unwrap_or(&other));
                    // A list would take a table's items in an order that the trace does not show.
                    let fits = |it: &&OpenLog| {
                        it.known_until.is_none()
                            && (!it.is_table
                                || it.items.len() < 2
                                || open.get(&id).is_some_and(|it| it.is_table))
                    };
                    added = other
                        .filter(fits)
                        .filter(|_| copied < MAX_COPIED)
                        .map(|it| it.items.clone());
                    copied += added.as_ref().map_or(0, VecDeque::len);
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
            if is_lost {
                log.known_until = Some(step);
            } else if log.apply(step, edit, added.unwrap_or_default()).is_none() {
                log.known_until = Some(log.checked_at);
            }
        }
        let close = |OpenLog { splices, items, known_until, .. }| SpliceLog {
            cursor: Mutex::new((splices.len(), items)),
            splices,
            known_until,
        };
        Self { logs: open.into_iter().map(|(id, log)| (id, close(log))).collect(), views }
    }

    /// Looks at the items as a step began. A table's are in the order in which they were put in.
    pub fn with_items<T>(
        &self,
        id: ObjectId,
        now: StepId,
        look: impl FnOnce(&VecDeque<CollectionItem>) -> T,
    ) -> Option<T> {
        let log = self.logs.get(self.views.get(&id).unwrap_or(&id))?;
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
    fn new(trace: &Trace, id: ObjectId, step: StepId) -> Self {
        let (splices, items, ordinals, keys) = Default::default();
        let is_table = matches!(trace.objects[id].kind, ObjectKind::Set | ObjectKind::Map);
        Self {
            splices,
            items,
            ordinals,
            keys,
            is_table,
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
        added: VecDeque<CollectionItem>,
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
            CollectionEdit::Remove(ListPosition::Last) => {
                self.remove(step, length.checked_sub(1)?)?
            }
            CollectionEdit::Remove(ListPosition::At(at)) => self.remove(step, at as usize)?,
            CollectionEdit::RemoveEqual(value) => {
                self.remove(step, self.items.iter().position(|it| it.value == value)?)?
            }
            CollectionEdit::Put(item, was_there) => self.put(step, item, was_there)?,
            CollectionEdit::RemoveKey(key, was_there) => match self.position(key)? {
                Some(at) if was_there || self.items[at].value == Value::Null => {
                    self.remove(step, at)?
                }
                None if !was_there => {}
                _ => return None,
            },
            CollectionEdit::AddAll(_) if self.is_table => {
                let key_of =
                    |it: CollectionItem| if it.key == Value::Unknown { it.value } else { it.key };
                added.into_iter().try_for_each(|it| {
                    self.put(step, CollectionItem { key: key_of(it), ..it }, None)
                })?;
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
            CollectionEdit::Made | CollectionEdit::ViewOf(_) | CollectionEdit::Lost => {}
        }
        Some(())
    }

    fn put(&mut self, step: StepId, item: CollectionItem, was_there: Option<bool>) -> Option<()> {
        match (self.position(item.key)?, was_there) {
            (Some(at), _) if was_there != Some(false) || self.items[at].value == Value::Null => {
                self.splice(step, Splice::Replace(at, [self.items[at], item]));
            }
            // Another object may be equal to this key, and only a result would tell.
            (None, None) if item.key.object().is_some() && !self.items.is_empty() => return None,
            (None, None | Some(false)) => {
                self.keys.insert(TableKey::of(item.key)?, self.splices.len());
                self.ordinals.push_back(self.splices.len());
                self.splice(step, Splice::Insert(self.items.len(), item));
            }
            _ => return None,
        }
        Some(())
    }

    /// The outer `None` stands for a key that was not recorded.
    fn position(&self, key: Value) -> Option<Option<usize>> {
        Some(self.keys.get(&TableKey::of(key)?).and_then(|it| self.ordinals.binary_search(it).ok()))
    }

    fn remove(&mut self, step: StepId, at: usize) -> Option<()> {
        let item = *self.items.get(at)?;
        if self.is_table {
            self.keys.remove(&TableKey::of(item.key)?);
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
    fn of(value: Value) -> Option<Self> {
        Some(match value {
            Value::Unknown => return None,
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Number(b'Z', truth.into()),
            Value::Char(unit) => Self::Number(b'C', unit.into()),
            Value::Int(number) => Self::Number(b'J', number as u64),
            Value::Float(number) => Self::Number(b'F', number.to_bits().into()),
            Value::Double(number) => Self::Number(b'D', number.to_bits()),
            Value::Text(text) => Self::Text(text),
            Value::Object(_, id) => Self::Identity(id?),
        })
    }
}
