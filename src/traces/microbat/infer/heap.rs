//! The objects of a replay. Each part of an object remembers the node that last wrote it.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{ClassId, SourceMethod};
use crate::traces::trace::known::{Known, Primitive};
use crate::traces::trace::{NodeId, Symbol};

pub type HeapIndex = u32;

/// A value, and the node that it came from. A constant of the program itself has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracked {
    pub node: Option<NodeId>,
    pub known: Known,
}

#[derive(Default)]
pub struct InferredObject {
    pub kind: InferredKind,
    /// All that is not followed part by part: an array's length, the decisions that shaped a
    /// collection, whatever a library did to the object.
    pub state: Option<NodeId>,
    /// Also holds the local variables that a lambda or an anonymous class captured.
    pub fields: FxHashMap<Symbol, Tracked>,
    pub class: Option<ClassId>,
    pub outer: Option<HeapIndex>,
    /// Whether the replay saw it made, so that a field with no write has its default value.
    pub is_seen_whole: bool,
    /// Whether library code has had it, and so may run it on another thread.
    pub is_handed_over: bool,
    pub is_immutable: bool,
    pub identity: Option<NonZeroU32>,
    /// An enum constant's name, else the text last recorded for it.
    pub text: Option<Symbol>,
    /// The first string given to a library's constructor, which for an exception is its message.
    pub message: Option<Symbol>,
    pub is_enum_constant: bool,
}

#[derive(Default)]
pub enum InferredKind {
    #[default]
    Plain,
    Array(Array),
    Collection(Collection),
    /// A map's keys, values or entries, or a position in any collection or array.
    View {
        of: HeapIndex,
        part: ViewPart,
        position: usize,
    },
    /// A key of a map, with its value.
    Entry(InferredEntry),
    Lambda(Rc<SourceMethod>),
    /// The result of a fluent `assertThat`: an index into the flow's assertions.
    Subject(usize),
}

#[derive(Clone, Default)]
pub struct Array {
    pub elements: BTreeMap<usize, Tracked>,
    pub length: Option<usize>,
    /// What an element with no write holds.
    pub rest: Tracked,
    pub element: Option<Primitive>,
}

#[derive(Clone)]
pub struct Collection {
    pub shape: Shape,
    pub order: Order,
    /// A list or a set has only keys.
    pub entries: Vec<InferredEntry>,
    /// Whether `entries` are exactly what it holds.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Default)]
pub struct InferredEntry {
    pub key: Tracked,
    pub value: Tracked,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    List,
    /// A list whose top is its end.
    Stack,
    Set,
    Map,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// That of `entries`.
    Known,
    Hashed,
    /// Each position depends on all the keys.
    Sorted,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ViewPart {
    Keys,
    Values,
    Entries,
}

#[derive(Default)]
pub struct InferredHeap {
    objects: Vec<InferredObject>,
    by_identity: FxHashMap<NonZeroU32, HeapIndex>,
}

impl Tracked {
    pub fn unknown(node: Option<NodeId>) -> Self {
        Self { node, known: Known::Unknown }
    }

    pub fn constant(known: Known) -> Self {
        Self { node: None, known }
    }

    pub fn object(self) -> Option<HeapIndex> {
        if let Known::Object(id) = self.known { Some(id) } else { None }
    }
}

impl InferredHeap {
    pub fn add(&mut self, object: InferredObject) -> HeapIndex {
        self.objects.push(object);
        self.objects.len() as HeapIndex - 1
    }

    pub fn with_identity(&self, identity: NonZeroU32) -> Option<HeapIndex> {
        self.by_identity.get(&identity).copied()
    }

    /// The object of a recorded identity. A new identity goes to `expected`, unless that has one
    /// already. A collection can have several, since its wrappers are modelled as the same object.
    pub fn identify(&mut self, identity: NonZeroU32, expected: Option<HeapIndex>) -> HeapIndex {
        self.with_identity(identity).unwrap_or_else(|| {
            let is_free = |&id: &HeapIndex| {
                self[id].identity.is_none() || matches!(self[id].kind, InferredKind::Collection(_))
            };
            let id =
                expected.filter(is_free).unwrap_or_else(|| self.add(InferredObject::default()));
            self[id].identity = Some(identity);
            self.by_identity.insert(identity, id);
            id
        })
    }

    /// The nodes of some values and of up to `budget` parts that they hold. The fields of the
    /// program's own objects count only if `with_fields`: a library sees them only by traced calls.
    pub fn contents(
        &self,
        values: &[Tracked],
        with_fields: bool,
        mut budget: usize,
    ) -> Vec<NodeId> {
        let mut pending = values.to_vec();
        let (mut nodes, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            nodes.extend(value.node);
            let Some(object) = value.object().filter(|&id| seen.insert(id)).map(|id| &self[id])
            else {
                continue;
            };
            nodes.extend(object.state);
            let before = pending.len();
            match &object.kind {
                InferredKind::Array(array) => {
                    pending.extend(array.elements.values().chain([&array.rest]).take(budget))
                }
                InferredKind::Collection(all) => pending.extend(
                    all.entries.iter().flat_map(|entry| [entry.key, entry.value]).take(budget),
                ),
                InferredKind::Entry(entry) => pending.extend([entry.key, entry.value]),
                InferredKind::View { of, part, .. } => match (&self[*of].kind, part) {
                    (InferredKind::Collection(map), ViewPart::Keys) if map.shape == Shape::Map => {
                        nodes.extend(self[*of].state);
                        pending.extend(map.entries.iter().map(|entry| entry.key).take(budget));
                    }
                    _ => pending.push(Tracked::constant(Known::Object(*of))),
                },
                InferredKind::Plain if with_fields && !object.is_enum_constant => {
                    pending.extend(object.fields.values().take(budget))
                }
                InferredKind::Plain | InferredKind::Lambda(_) | InferredKind::Subject(_) => {}
            }
            budget = budget.saturating_sub(pending.len() - before);
        }
        nodes
    }
}

impl Index<HeapIndex> for InferredHeap {
    type Output = InferredObject;

    fn index(&self, id: HeapIndex) -> &InferredObject {
        &self.objects[id as usize]
    }
}

impl IndexMut<HeapIndex> for InferredHeap {
    fn index_mut(&mut self, id: HeapIndex) -> &mut InferredObject {
        &mut self.objects[id as usize]
    }
}
