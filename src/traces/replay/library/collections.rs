//! What all collections share: making and copying them, views, iterators and entries.

use super::multiset::Multiset;
use super::sequence::Sequence;
use super::table::Table;
use super::{CallSummary, Model, PendingCall, ShadowState};
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{ObjectId, ObjectKind, Role};

/// An array with more unwritten elements than this is not laid out position by position.
const MAX_PADDING: usize = 1024;

/// Which part of a map a view shows. For any other collection all are alike.
#[derive(Clone, Copy, PartialEq)]
pub enum MapView {
    Whole,
    Keys,
    Values,
}

/// The elements of a collection, array, stream or optional at one moment.
#[derive(Clone, Default)]
pub struct Elements {
    pub items: Vec<ShadowValue>,
    /// What reading any element depends on.
    pub base: Provenance,
    /// What the number of elements depends on.
    pub shape: Provenance,
    /// Whether `items` are all there are, in their true order.
    pub is_ordered: bool,
}

#[derive(Clone)]
pub struct IteratorModel {
    pub source: Option<ObjectId>,
    /// The elements that it has yet to return.
    pub ahead: Multiset<ShadowValue>,
    pub base: Provenance,
    pub shape: Provenance,
    /// Whether equal elements come in the order in which they wait.
    is_ordered: bool,
    latest: ShadowValue,
}

#[derive(Clone)]
pub struct MapEntry {
    pub key: ShadowValue,
    pub value: ShadowValue,
    pub map: Option<ObjectId>,
}

impl<'p> ShadowState<'p> {
    pub(super) fn collection_call(
        &mut self,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> CallSummary {
        let receiver = call.receiver();
        match (self.heap.model(receiver.val), self.heap.kind(receiver.val)) {
            _ if !call.has_receiver => self.factory_call(call, result),
            (Model::Iterator(_), _) => self.iterator_call(call, result),
            (Model::Entry(_), _) => self.entry_call(call, result),
            (_, ObjectKind::Entry) if call.is_constructor() => {
                self.make_entry(receiver.val, call.parameters())
            }
            (_, ObjectKind::List | ObjectKind::Set | ObjectKind::Collection | ObjectKind::Map)
                if call.is_constructor() =>
            {
                self.construct(call)
            }
            (_, ObjectKind::List | ObjectKind::Set | ObjectKind::Collection | ObjectKind::Map) => {
                let mut sources = self.method_call(call, result)?;
                let (id, _) = self.collection(receiver.object()?);
                sources.extend([receiver.node, self.heap.parts(id).state]);
                Some(sources)
            }
            _ => None,
        }
    }

    /// The collection behind a view. One that a library made gets a model with nothing known in it.
    pub(super) fn collection(&mut self, id: ObjectId) -> (ObjectId, MapView) {
        let model = match (&self.heap.parts(id).model, self.heap.object(id).kind) {
            (&Model::View(whole, part), _) => return (whole, part),
            (Model::None, ObjectKind::Set | ObjectKind::Map) => Model::Table(Box::default()),
            (Model::None, ObjectKind::List | ObjectKind::Collection) => {
                Model::Sequence(Box::default())
            }
            _ => return (id, MapView::Whole),
        };
        self.heap.parts_mut(id).model = model;
        (id, MapView::Whole)
    }

    pub fn members(&mut self, of: ShadowValue) -> Elements {
        let Some(object) = self.heap.mutable(of.val) else {
            return Elements { base: of.node, shape: of.node, ..Elements::default() };
        };
        let (id, part) = self.collection(object);
        let parts = self.heap.parts(id);
        let state = parts.state;
        let own = match &parts.model {
            Model::Sequence(list) => list.members(),
            Model::Table(_) => self.table_members(id, part),
            Model::Optional(members) => (**members).clone(),
            Model::Stream(stream) => stream.source.clone(),
            _ => self.array_members(id),
        };
        self.journal.charge(own.items.len());
        let base = self.journal.merge([own.base, of.node, state]);
        Elements { base, shape: self.journal.merge([own.shape, of.node, state]), ..own }
    }

    /// Gives a new collection its contents.
    pub(super) fn fill_collection(&mut self, target: JvmValue, as_table: bool, members: Elements) {
        let Elements { items, base, shape, is_ordered } = members;
        let is_map = self.heap.kind(target) == ObjectKind::Map;
        let model = if as_table {
            let mut table = Table::with_shape(shape);
            for item in items {
                let (key, value) = self.halves(item).filter(|_| is_map).unwrap_or((item, item));
                let [key, value] = [key, value].map(|half| self.pass_on(half, base));
                table.insert(self.heap.key(key.val), key, value, &mut self.journal);
            }
            Model::Table(Box::new(table))
        } else {
            Model::Sequence(Box::new(Sequence {
                items: items.into(),
                shape,
                order: base,
                is_ordered,
            }))
        };
        self.heap.set_model(target, model);
    }

    /// Adds the node for storing a value in a collection.
    pub(super) fn stored(
        &mut self,
        value: ShadowValue,
        with: impl IntoIterator<Item = Provenance>,
    ) -> ShadowValue {
        let operands = with.into_iter().chain([value.node]);
        let node = self.journal.node(Role::StoredElement, self.heap.value(value.val), operands);
        self.journal.carries(value.node);
        ShadowValue { val: value.val, node }
    }

    /// The key and the value, if this is an entry of a map.
    pub(super) fn halves(&self, entry: ShadowValue) -> Option<(ShadowValue, ShadowValue)> {
        let Model::Entry(entry) = self.heap.model(entry.val) else { return None };
        Some((entry.key, entry.value))
    }

    pub(super) fn new_entry(
        &mut self,
        key: ShadowValue,
        value: ShadowValue,
        map: Option<ObjectId>,
    ) -> ShadowValue {
        let entry = Model::Entry(Box::new(MapEntry { key, value, map }));
        ShadowValue { val: self.heap.add_unseen(entry), node: None }
    }

    pub(super) fn is_table(&self, collection: JvmValue) -> bool {
        matches!(self.heap.kind(collection), ObjectKind::Set | ObjectKind::Map)
    }

    fn make_iterator(&mut self, target: JvmValue, source: Option<ObjectId>, members: Elements) {
        let mut ahead = Multiset::default();
        members.items.into_iter().for_each(|item| ahead.push(self.heap.key(item.val), item));
        let Elements { base, shape, is_ordered, .. } = members;
        let iterator = IteratorModel {
            source,
            ahead,
            base,
            shape,
            is_ordered,
            latest: ShadowValue::default(),
        };
        self.heap.set_model(target, Model::Iterator(Box::new(iterator)));
    }

    /// Takes out one element that equals this one.
    pub(super) fn remove_member(
        &mut self,
        from: ObjectId,
        member: ShadowValue,
        because: Provenance,
    ) {
        let (id, part) = self.collection(from);
        let key = self.heap.key(member.val);
        self.with_sequence(id, |shadow, list| {
            shadow.position_of(list, key).and_then(|at| list.items.remove(at));
            shadow.journal.extend(&mut list.shape, [because]);
        });
        self.with_table(id, |shadow, table| {
            let holds = |(_, value): &(ShadowValue, ShadowValue)| shadow.heap.key(value.val) == key;
            let key = match part {
                MapView::Values => {
                    table.entries().find(holds).map(|(it, _)| shadow.heap.key(it.val))
                }
                _ => Some(key),
            };
            table.remove(key.unwrap_or(Key::Unknown), because, &mut shadow.journal);
        });
    }

    fn array_members(&self, id: ObjectId) -> Elements {
        let (object, parts) = (self.heap.object(id), self.heap.parts(id));
        let length = if object.kind == ObjectKind::Array { object.detail } else { usize::MAX };
        let is_ordered = length.saturating_sub(parts.elements.len()) <= MAX_PADDING;
        let items = match is_ordered {
            true => {
                (0..length).map(|at| parts.elements.get(&at).copied().unwrap_or_default()).collect()
            }
            false => parts.elements.values().copied().collect(),
        };
        Elements { items, base: None, shape: parts.extent, is_ordered }
    }

    fn construct(&mut self, call: &PendingCall<'p>) -> CallSummary {
        let target = call.receiver().val;
        let is_copy = |it: &&ShadowValue| {
            self.heap.kind(it.val) != ObjectKind::Plain && self.heap.mutable(it.val).is_some()
        };
        let mut members = match call.parameters().iter().find(is_copy) {
            Some(original) => self.members(*original),
            // The project's own collections keep their elements in traced fields.
            None => Elements {
                is_ordered: !call.member.owner.contains("Abstract"),
                ..Elements::default()
            },
        };
        members.is_ordered &= !call.member.owner.contains("Priority");
        self.journal.extend(&mut members.shape, call.callback_results());
        self.fill_collection(target, self.is_table(target), members);
        Some(Vec::new())
    }

    fn factory_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let (owner, name) = (call.member.owner, call.member.name);
        let is_row = owner.ends_with("/provider/Arguments");
        if !(owner.starts_with("java/util/")
            || owner.starts_with("com/google/common/collect/")
            || is_row)
        {
            return None;
        }
        let is_collection =
            matches!(self.heap.kind(result), ObjectKind::List | ObjectKind::Set | ObjectKind::Map);
        let members = match (name, call.parameters()) {
            ("entry", halves) => return self.make_entry(result, halves),
            (_, &[whole, ..])
                if name.starts_with("unmodifiable") || name.starts_with("synchronized") =>
            {
                let (id, part) = self.collection(whole.object()?);
                if result != whole.val {
                    self.heap.set_model(result, Model::View(id, part));
                }
                return Some(vec![whole.node]);
            }
            _ if !(is_collection || is_row) => return self.rearrange(call),
            ("copyOf", &[original]) if result == original.val => return Some(vec![original.node]),
            ("copyOf" | "asList" | "ofEntries", &[original]) => self.members(original),
            ("of" | "arguments" | "newArrayList" | "newHashSet", _) => self.listed(call, result),
            _ if name.starts_with("singleton") || name.starts_with("empty") => {
                self.listed(call, result)
            }
            ("noneOf", _) => Elements::default(),
            _ => return None,
        };
        self.fill_collection(result, self.is_table(result), members);
        Some(Vec::new())
    }

    /// The arguments of a call such as `List.of(a, b)`, or `Map.of(k, v)` as entries.
    pub(super) fn listed(&mut self, call: &PendingCall<'p>, result: JvmValue) -> Elements {
        let mut members = Elements { is_ordered: true, ..Elements::default() };
        for (&argument, declared) in call.parameters().iter().zip(&call.signature.parameters) {
            if declared.starts_with('[') || declared.ends_with("/Iterable;") {
                let Elements { items, base, shape, is_ordered } = self.members(argument);
                members =
                    Elements { items: [members.items, items].concat(), base, shape, is_ordered };
            } else {
                members.items.push(self.stored(argument, []));
            }
        }
        if self.heap.kind(result) == ObjectKind::Map {
            let pairs = members.items.chunks_exact(2).map(|pair| {
                let value = self.derive(pair[1].val, [pair[0].node, pair[1].node]);
                self.journal.carries(pair[1].node);
                self.new_entry(pair[0], value, None)
            });
            members.items = pairs.collect();
        }
        members
    }

    fn make_entry(&mut self, entry: JvmValue, halves: &[ShadowValue]) -> CallSummary {
        let &[key, value] = halves else { return None };
        self.heap.set_model(entry, Model::Entry(Box::new(MapEntry { key, value, map: None })));
        Some(Vec::new())
    }

    fn method_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let receiver = call.receiver();
        let (id, part) = self.collection(receiver.object()?);
        let mut view = |part| self.heap.set_model(result, Model::View(id, part));
        match call.member.name {
            _ if call.is_applied => {}
            "keySet" | "navigableKeySet" => view(MapView::Keys),
            "values" => view(MapView::Values),
            "entrySet" => view(MapView::Whole),
            "iterator" | "listIterator" | "descendingIterator" => {
                let mut members = self.members(receiver);
                members.is_ordered &= call.member.name == "iterator";
                self.make_iterator(result, receiver.object(), members);
                return Some(call.callback_results().collect());
            }
            "toArray" => {
                let members = self.members(receiver);
                self.set_elements(result, &members)?;
                return Some(call.callback_results().chain([members.base]).collect());
            }
            _ => {
                let keyed = self.with_table(id, |shadow, table| {
                    shadow.table_call(table, id, part, call, result)
                });
                return keyed.or_else(|| {
                    self.with_sequence(id, |shadow, it| shadow.sequence_call(it, call, result))
                })?;
            }
        }
        Some(Vec::new())
    }

    fn iterator_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let key = self.heap.key(result);
        let Model::Iterator(iterator) = &mut self.heap.parts_mut(call.receiver().object()?).model
        else {
            return None;
        };
        let IteratorModel { source, base, shape, latest, .. } = **iterator;
        let own = match (call.member.name, call.parameters()) {
            ("hasNext" | "hasPrevious" | "nextIndex" | "previousIndex", _) => vec![shape],
            ("next" | "previous" | "nextInt" | "nextLong" | "nextDouble", _) => {
                let is_sure = iterator.is_ordered || !iterator.ahead.has_twins(key);
                let claimed = iterator.ahead.claim(key);
                iterator.latest = ShadowValue { val: result, node: claimed.and_then(|it| it.node) };
                match claimed {
                    Some(item) => {
                        self.heap.reveal(item.val, result);
                        self.returned_element = item.node.filter(|_| is_sure);
                        vec![item.node, base]
                    }
                    None => self.contents(ShadowValue {
                        val: source.map_or(JvmValue::Null, JvmValue::Object),
                        node: base,
                    }),
                }
            }
            (name @ ("remove" | "set" | "add"), new) => {
                if name != "add" {
                    self.remove_member(source?, latest, None);
                }
                let new: Vec<ShadowValue> = new.iter().map(|item| self.stored(*item, [])).collect();
                let (id, _) = self.collection(source?);
                self.with_sequence(id, |_, list| {
                    list.is_ordered &= new.is_empty();
                    list.items.extend(new);
                });
                Vec::new()
            }
            _ => return None,
        };
        Some(own.into_iter().chain(call.callback_results()).chain([call.receiver().node]).collect())
    }

    fn entry_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let Model::Entry(entry) = self.heap.model(call.receiver().val) else { return None };
        let MapEntry { key, value, map } = **entry;
        let half = match (call.member.name, call.parameters()) {
            ("getKey", []) => key,
            ("getValue", []) => value,
            ("setValue", &[new]) => {
                let new = self.stored(new, [key.node]);
                let entry = MapEntry { key, value: new, map };
                self.heap.set_model(call.receiver().val, Model::Entry(Box::new(entry)));
                self.with_table(map?, |shadow, table| {
                    table.insert(shadow.heap.key(key.val), key, new, &mut shadow.journal);
                });
                value
            }
            _ => return None,
        };
        self.heap.reveal(half.val, result);
        self.returned_element = half.node;
        Some(vec![half.node, call.receiver().node])
    }
}
