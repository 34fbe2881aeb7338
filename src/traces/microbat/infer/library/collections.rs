//! Lists, sets, maps and their iterators, followed element by element.
//!
//! A method that is not followed here, or whose index or key is unknown, returns
//! `None` and is then summarised like any other library method.

use super::LibraryCall;
use crate::traces::microbat::infer::heap::{
    Collection, HeapIndex, InferredEntry, InferredKind, InferredObject, Order, Shape, Tracked,
    ViewPart,
};
use crate::traces::microbat::infer::interpreter::Interpreter;
use crate::traces::microbat::infer::ir::ClassId;
use crate::traces::trace::NodeId;
use crate::traces::trace::known::Known;

/// Entries are searched one by one, so a larger collection is folded into its state.
const MAX_ENTRIES: usize = 2000;

/// The outcome of looking for a key.
pub enum KeySearch {
    At(usize),
    Absent,
    Unsure,
}

impl Interpreter<'_> {
    /// Makes a new object a collection, if its class is one.
    pub fn new_collection(&mut self, id: HeapIndex, class: &str, arguments: &[Tracked]) -> bool {
        let (shape, order) = match class {
            "ArrayList"
            | "LinkedList"
            | "ArrayDeque"
            | "Vector"
            | "CopyOnWriteArrayList"
            | "ConcurrentLinkedQueue"
            | "LinkedBlockingQueue" => (Shape::List, Order::Known),
            "Stack" => (Shape::Stack, Order::Known),
            "PriorityQueue" => (Shape::List, Order::Sorted),
            "HashSet" => (Shape::Set, Order::Hashed),
            "LinkedHashSet" => (Shape::Set, Order::Known),
            "TreeSet" => (Shape::Set, Order::Sorted),
            "HashMap" | "Hashtable" | "ConcurrentHashMap" | "IdentityHashMap" | "EnumMap"
            | "Properties" => (Shape::Map, Order::Hashed),
            "LinkedHashMap" => (Shape::Map, Order::Known),
            "TreeMap" => (Shape::Map, Order::Sorted),
            _ => return false,
        };
        self.heap[id].kind = InferredKind::Collection(Collection {
            shape,
            order,
            entries: Vec::new(),
            is_exact: true,
        });
        // The other constructors take a capacity, a comparator or a class.
        let is_source = |source: &&Tracked| match source.known {
            Known::Object(source) => {
                self.heap[source].class.is_none()
                    && !matches!(self.heap[source].kind, InferredKind::Lambda(_))
            }
            known => known == Known::Unknown && class != "EnumMap",
        };
        if let Some(&source) = arguments.first().filter(is_source) {
            self.add_all(id, source);
        }
        true
    }

    pub fn collection_call(&mut self, receiver: Tracked, call: &LibraryCall) -> Option<Tracked> {
        let id = receiver.object()?;
        let result = match (&self.heap[id].kind, call.name, call.arguments) {
            (InferredKind::Entry(entry), "getKey", []) => entry.key,
            (InferredKind::Entry(entry), "getValue", []) => entry.value,
            (InferredKind::Array(array), "clone", []) => self.allocate(InferredObject {
                kind: InferredKind::Array(array.clone()),
                state: self.heap[id].state,
                ..InferredObject::default()
            }),
            (&InferredKind::View { of, part, .. }, "iterator", []) => self.view(of, part),
            (
                InferredKind::Array(_) | InferredKind::Collection(_),
                "iterator" | "listIterator" | "keySet",
                [],
            ) => self.view(id, ViewPart::Keys),
            (InferredKind::Collection(_), "values", []) => self.view(id, ViewPart::Values),
            (InferredKind::Collection(_), "entrySet", []) => self.view(id, ViewPart::Entries),
            (&InferredKind::View { of, part, position }, ..) => {
                self.view_call(id, of, part, position, call)?
            }
            (InferredKind::Collection(collection), ..)
                if collection.entries.len() > MAX_ENTRIES =>
            {
                self.blur(id, None);
                self.collection(id)?.entries.clear();
                return None;
            }
            (InferredKind::Collection(collection), ..) => match collection.shape {
                Shape::Map => self.map_call(id, call),
                Shape::Set => self.set_call(id, call),
                Shape::List | Shape::Stack => self.list_call(id, call),
            }
            .or_else(|| self.common_call(id, call))?,
            _ => return None,
        };
        Some(self.also(result, [receiver.node]))
    }

    pub fn collection(&mut self, id: HeapIndex) -> Option<&mut Collection> {
        if let InferredKind::Collection(collection) = &mut self.heap[id].kind {
            Some(collection)
        } else {
            None
        }
    }

    /// What an array, a collection or a view holds, and whether that is all.
    pub fn entries_of(&self, id: HeapIndex) -> (Vec<InferredEntry>, bool) {
        let item = |key| InferredEntry { key, ..InferredEntry::default() };
        match &self.heap[id].kind {
            InferredKind::Collection(collection) => {
                (collection.entries.clone(), collection.is_exact)
            }
            InferredKind::Array(array) => match array.length {
                Some(length @ ..=MAX_ENTRIES) => (
                    (0..length)
                        .map(|index| item(*array.elements.get(&index).unwrap_or(&array.rest)))
                        .collect(),
                    true,
                ),
                _ => (Vec::new(), false),
            },
            &InferredKind::View { of, part, .. } if part != ViewPart::Entries => {
                let (entries, is_exact) = self.entries_of(of);
                (
                    entries
                        .iter()
                        .map(|entry| {
                            item(if part == ViewPart::Keys { entry.key } else { entry.value })
                        })
                        .collect(),
                    is_exact,
                )
            }
            _ => (Vec::new(), false),
        }
    }

    /// A node for how many entries there are, and their number if known.
    pub fn size(&mut self, id: HeapIndex) -> Tracked {
        let keys = match &self.heap[id].kind {
            InferredKind::Collection(all) if matches!(all.shape, Shape::Set | Shape::Map) => {
                all.entries.iter().take(self.width()).map(|entry| entry.key.node).collect()
            }
            _ => Vec::new(),
        };
        Tracked {
            node: self.merge(keys.into_iter().chain([self.heap[id].state])),
            known: self.known_size(id),
        }
    }

    pub fn common_call(&mut self, id: HeapIndex, call: &LibraryCall) -> Option<Tracked> {
        match (call.name, call.arguments) {
            ("size", []) => Some(self.size(id)),
            ("isEmpty" | "empty", []) => {
                let size = self.size(id);
                Some(Tracked {
                    known: size
                        .known
                        .as_index()
                        .map_or(Known::Unknown, |count| Known::Bool(count == 0)),
                    ..size
                })
            }
            ("clear", []) => {
                let collection = self.collection(id)?;
                (collection.entries, collection.is_exact) = (Vec::new(), true);
                self.heap[id].state = self.control;
                Some(Tracked::default())
            }
            ("addAll" | "putAll", &[source]) => {
                self.add_all(id, source);
                Some(Tracked::unknown(source.node))
            }
            _ => None,
        }
    }

    fn add_all(&mut self, id: HeapIndex, source: Tracked) {
        let (entries, is_exact) =
            source.object().map_or((Vec::new(), false), |source| self.entries_of(source));
        let from = source
            .object()
            .map(|id| if let InferredKind::View { of, .. } = self.heap[id].kind { of } else { id });
        let is_in_order = from.is_some_and(|from| !matches!(&self.heap[from].kind, InferredKind::Collection(all) if all.order != Order::Known));
        let shape = if is_exact {
            from.and_then(|from| self.heap[from].state)
        } else {
            self.merge_contents(&[source])
        };
        self.touch(id, [source.node, shape]);
        for entry in entries {
            self.insert(id, entry);
        }
        if let Some(collection) = self.collection(id) {
            collection.is_exact &= is_exact;
            if !is_in_order && collection.order == Order::Known {
                collection.order = Order::Hashed;
            }
        }
    }

    /// Appends an entry, or in a set or a map replaces the one of its key. Returns that one.
    fn insert(&mut self, id: HeapIndex, entry: InferredEntry) -> Option<InferredEntry> {
        let entry = InferredEntry { key: self.also(entry.key, [self.control]), ..entry };
        let is_keyed = matches!(self.collection(id)?.shape, Shape::Set | Shape::Map);
        let lookup = if is_keyed { self.look_up(id, entry.key) } else { KeySearch::Absent };
        let collection = self.collection(id)?;
        match lookup {
            KeySearch::At(index) if collection.shape == Shape::Map => {
                return Some(std::mem::replace(&mut collection.entries[index], entry));
            }
            KeySearch::At(index) => {
                let old = collection.entries[index];
                self.touch(id, [entry.key.node]);
                return Some(old);
            }
            KeySearch::Unsure => collection.is_exact = false,
            KeySearch::Absent => {}
        }
        collection.entries.push(entry);
        None
    }

    fn look_up(&self, id: HeapIndex, key: Tracked) -> KeySearch {
        let InferredKind::Collection(collection) = &self.heap[id].kind else {
            return KeySearch::Unsure;
        };
        let mut is_sure = collection.is_exact;
        for (index, entry) in collection.entries.iter().enumerate().rev() {
            match self.are_equal(entry.key.known, key.known) {
                Some(true) => return KeySearch::At(index),
                Some(false) => {}
                None => is_sure = false,
            }
        }
        if is_sure { KeySearch::Absent } else { KeySearch::Unsure }
    }

    /// Objects with their own `equals` are taken to be equal if they print the same.
    fn are_equal(&self, left: Known, right: Known) -> Option<bool> {
        match (left, right) {
            (Known::Unknown, _) | (_, Known::Unknown) => None,
            (Known::Object(a), Known::Object(b)) if a != b => {
                let (a, b) = (&self.heap[a], &self.heap[b]);
                let has_equals = |class: ClassId| {
                    self.program.classes[class]
                        .methods
                        .iter()
                        .any(|method| self.text(method.name) == "equals")
                };
                if a.is_enum_constant || a.class.is_some_and(|class| !has_equals(class)) {
                    return Some(false);
                }
                let by_fields = || {
                    a.fields
                        .iter()
                        .map(|(name, own)| {
                            Some(own.known == b.fields.get(name)?.known)
                                .filter(|_| own.known != Known::Unknown && own.object().is_none())
                        })
                        .try_fold(true, |all, same| Some(all & same?))
                };
                if a.class.is_some() { by_fields() } else { Some(a.text? == b.text?) }
            }
            _ => Some(left == right),
        }
    }

    fn map_call(&mut self, id: HeapIndex, call: &LibraryCall) -> Option<Tracked> {
        let (&key, rest) = call.arguments.split_first()?;
        let lookup = self.look_up(id, key);
        let found = match lookup {
            KeySearch::At(index) => Some(self.collection(id)?.entries[index]),
            KeySearch::Absent => None,
            KeySearch::Unsure if call.name == "put" => None,
            KeySearch::Unsure => return None,
        };
        let asked = self.merge_contents(&[key]);
        let how = self.merge([asked, found.and_then(|entry| entry.key.node)]);
        let old = found.map(|entry| entry.value);
        let result = match (call.name, rest) {
            ("get", []) => old.unwrap_or(Tracked::constant(Known::Null)),
            ("getOrDefault", &[fallback]) => old.unwrap_or(fallback),
            ("containsKey", []) => Tracked::constant(Known::Bool(old.is_some())),
            ("put" | "putIfAbsent", &[value]) => {
                if call.name == "put" || old.is_none() {
                    self.insert(id, InferredEntry { key, value });
                    self.touch(id, []);
                }
                old.unwrap_or(Tracked::constant(Known::Null))
            }
            ("merge", &[value, _]) => {
                let merged = old
                    .map_or(value, |old| Tracked::unknown(self.merge([old.node, value.node, how])));
                self.insert(id, InferredEntry { key, value: merged });
                merged
            }
            ("computeIfAbsent", [_]) => old?,
            ("remove", []) => {
                self.remove(id, lookup, how)?;
                old.unwrap_or(Tracked::constant(Known::Null))
            }
            _ => return None,
        };
        Some(self.also(result, [how]))
    }

    fn set_call(&mut self, id: HeapIndex, call: &LibraryCall) -> Option<Tracked> {
        let &[key] = call.arguments else { return None };
        let lookup = self.look_up(id, key);
        let (known, found) = match lookup {
            KeySearch::At(index) => {
                (Known::Bool(call.name != "add"), self.collection(id)?.entries[index].key.node)
            }
            KeySearch::Absent => (Known::Bool(call.name == "add"), None),
            KeySearch::Unsure if call.name == "add" => (Known::Unknown, self.size(id).node),
            KeySearch::Unsure => return None,
        };
        let asked = self.merge_contents(&[key]);
        let node = self.merge([asked, found]);
        match call.name {
            "add" => {
                self.insert(id, InferredEntry { key, ..InferredEntry::default() });
                self.touch(id, []);
            }
            "remove" => self.remove(id, lookup, node)?,
            "contains" => {}
            _ => return None,
        }
        Some(Tracked { node, known })
    }

    pub fn remove(&mut self, id: HeapIndex, lookup: KeySearch, how: Option<NodeId>) -> Option<()> {
        if let KeySearch::At(index) = lookup {
            self.collection(id)?.entries.remove(index);
        }
        self.touch(id, [how]);
        Some(())
    }

    fn list_call(&mut self, id: HeapIndex, call: &LibraryCall) -> Option<Tracked> {
        let list = self.collection(id)?;
        let (count, is_stack) = (list.entries.len(), list.shape == Shape::Stack);
        let has_positions = list.is_exact && list.order == Order::Known;
        let given = call.arguments.first().filter(|first| matches!(first.known, Known::Int(_)));
        let index_node = given.filter(|_| !call.starts_with_literal).and_then(|index| index.node);
        let index = given.and_then(|index| index.known.as_index());
        let (position, item) = match (call.name, call.arguments) {
            ("add" | "addLast" | "offer" | "offerLast" | "addElement", &[item]) => {
                (Some(count), Some(item))
            }
            ("push", &[item]) if is_stack => (Some(count), Some(item)),
            ("push" | "addFirst" | "offerFirst", &[item]) => (Some(0), Some(item)),
            _ if !has_positions => return None,
            ("add" | "set", &[_, item]) => {
                (index.filter(|&index| index <= count), Some(self.also(item, [index_node])))
            }
            ("get" | "remove", [_]) => (index, None),
            ("peek" | "pop", []) if is_stack => (count.checked_sub(1), None),
            ("getLast" | "peekLast" | "pollLast" | "removeLast" | "lastElement", []) => {
                (count.checked_sub(1), None)
            }
            (
                "getFirst" | "peek" | "peekFirst" | "element" | "pop" | "poll" | "pollFirst"
                | "remove" | "removeFirst",
                [],
            ) => (Some(0), None),
            _ => return None,
        };
        let position = position?;
        if let Some(key) = item.filter(|_| call.name != "set") {
            self.collection(id)?
                .entries
                .insert(position, InferredEntry { key, ..InferredEntry::default() });
            self.touch(id, []);
            return Some(Tracked::constant(Known::Bool(true)));
        }
        let old = self.collection(id)?.entries.get(position)?.key;
        let result = self.also(old, [index_node, self.heap[id].state]);
        if let Some(item) = item {
            self.collection(id)?.entries[position].key = self.also(item, [self.control]);
        } else if ["pop", "poll", "remove"].iter().any(|start| call.name.starts_with(start)) {
            self.remove(id, KeySearch::At(position), index_node)?;
        }
        Some(result)
    }
}
