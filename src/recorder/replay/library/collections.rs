//! What all collections share: making and copying them, views, iterators and entries.

use super::pool::Pool;
use super::sequence::Sequence;
use super::table::Table;
use super::{Call, Model, Summary, World};
use crate::recorder::events::Kind;
use crate::recorder::replay::heap::Key;
use crate::recorder::replay::journal::Source;
use crate::recorder::replay::value::{ObjectId, Slot, Val};
use crate::trace::Role;

/// An array with more unwritten elements than this is not laid out position by position.
const MAX_PADDING: usize = 1024;

/// Which part of a map a view shows. For any other collection all are alike.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Keys,
    Values,
}

/// The elements of a collection, array, stream or optional at one moment.
#[derive(Clone, Default)]
pub struct Members {
    pub items: Vec<Slot>,
    /// What reading any element depends on.
    pub base: Source,
    /// What the number of elements depends on.
    pub shape: Source,
    /// Whether `items` are all there are, in their true order.
    pub is_ordered: bool,
}

#[derive(Clone)]
pub struct Cursor {
    pub source: Option<ObjectId>,
    pub ahead: Pool<Slot>,
    pub base: Source,
    pub shape: Source,
    latest: Slot,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Slot,
    pub value: Slot,
    pub map: Option<ObjectId>,
}

impl<'p> World<'p> {
    pub(super) fn collection_call(&mut self, call: &Call<'p>, result: Val) -> Summary {
        let receiver = call.receiver();
        match (self.heap.model(receiver.val), self.heap.kind(receiver.val)) {
            _ if !call.has_receiver => self.factory_call(call, result),
            (Model::Cursor(_), _) => self.cursor_call(call, result),
            (Model::Entry(_), _) => self.entry_call(call, result),
            (_, Kind::Entry) if call.is_constructor() => {
                self.make_entry(receiver.val, call.parameters())
            }
            (_, Kind::List | Kind::Set | Kind::Collection | Kind::Map) if call.is_constructor() => {
                self.construct(call)
            }
            (_, Kind::List | Kind::Set | Kind::Collection | Kind::Map) => {
                let mut sources = self.method_call(call, result)?;
                let (id, _) = self.collection(receiver.object()?);
                sources.extend([receiver.node, self.heap.parts(id).state]);
                Some(sources)
            }
            _ => None,
        }
    }

    /// The collection behind a view. One that a library made gets a model with nothing known in it.
    pub(super) fn collection(&mut self, id: ObjectId) -> (ObjectId, Part) {
        let model = match (&self.heap.parts(id).model, self.heap.object(id).kind) {
            (&Model::View(whole, part), _) => return (whole, part),
            (Model::None, Kind::Set | Kind::Map) => Model::Table(Box::default()),
            (Model::None, Kind::List | Kind::Collection) => Model::Sequence(Box::default()),
            _ => return (id, Part::Whole),
        };
        self.heap.parts_mut(id).model = model;
        (id, Part::Whole)
    }

    pub fn members(&mut self, of: Slot) -> Members {
        let Some(object) = self.heap.mutable(of.val) else {
            return Members { base: of.node, shape: of.node, ..Members::default() };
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
        Members { base, shape: self.journal.merge([own.shape, of.node, state]), ..own }
    }

    /// Gives a new collection its contents.
    pub(super) fn fill_collection(&mut self, target: Val, as_table: bool, members: Members) {
        let Members { items, base, shape, is_ordered } = members;
        let is_map = self.heap.kind(target) == Kind::Map;
        let model = if as_table {
            let mut table = Table::with_shape(shape);
            for item in items {
                let (key, value) = self.halves(item).filter(|_| is_map).unwrap_or((item, item));
                let [key, value] =
                    [key, value].map(|half| self.derive(half.val, [half.node, base]));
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

    /// A value as it goes into a collection.
    pub(super) fn stored(&mut self, value: Slot, with: impl IntoIterator<Item = Source>) -> Slot {
        let operands = with.into_iter().chain([value.node]);
        let node = self.journal.node(Role::StoredElement, self.heap.value(value.val), operands);
        Slot { val: value.val, node }
    }

    pub(super) fn halves(&self, entry: Slot) -> Option<(Slot, Slot)> {
        let Model::Entry(entry) = self.heap.model(entry.val) else { return None };
        Some((entry.key, entry.value))
    }

    pub(super) fn new_entry(&mut self, key: Slot, value: Slot, map: Option<ObjectId>) -> Slot {
        let entry = Model::Entry(Box::new(Entry { key, value, map }));
        Slot { val: self.heap.add_unseen(entry), node: None }
    }

    pub(super) fn is_table(&self, collection: Val) -> bool {
        matches!(self.heap.kind(collection), Kind::Set | Kind::Map)
    }

    pub(super) fn make_cursor(
        &mut self,
        iterator: Val,
        source: Option<ObjectId>,
        members: Members,
    ) {
        let mut ahead = Pool::default();
        members.items.into_iter().for_each(|item| ahead.push(self.heap.key(item.val), item));
        let Members { base, shape, .. } = members;
        let cursor = Cursor { source, ahead, base, shape, latest: Slot::default() };
        self.heap.set_model(iterator, Model::Cursor(Box::new(cursor)));
    }

    /// Takes out one element that equals this one.
    pub(super) fn remove_member(&mut self, from: ObjectId, member: Slot, because: Source) {
        let (id, part) = self.collection(from);
        let key = self.heap.key(member.val);
        self.with_sequence(id, |world, list| {
            world.position_of(list, key).and_then(|at| list.items.remove(at));
            world.journal.extend(&mut list.shape, [because]);
        });
        self.with_table(id, |world, table| {
            let holds = |(_, value): &(Slot, Slot)| world.heap.key(value.val) == key;
            let key = match part {
                Part::Values => table.entries().find(holds).map(|(it, _)| world.heap.key(it.val)),
                _ => Some(key),
            };
            table.remove(key.unwrap_or(Key::Unknown), because, &mut world.journal);
        });
    }

    fn array_members(&self, id: ObjectId) -> Members {
        let (object, parts) = (self.heap.object(id), self.heap.parts(id));
        let length = if object.kind == Kind::Array { object.detail } else { usize::MAX };
        let is_ordered = length.saturating_sub(parts.elements.len()) <= MAX_PADDING;
        let items = match is_ordered {
            true => {
                (0..length).map(|at| parts.elements.get(&at).copied().unwrap_or_default()).collect()
            }
            false => parts.elements.values().copied().collect(),
        };
        Members { items, base: None, shape: parts.extent, is_ordered }
    }

    fn construct(&mut self, call: &Call<'p>) -> Summary {
        let target = call.receiver().val;
        let is_copy = |it: &&Slot| {
            self.heap.kind(it.val) != Kind::Plain && self.heap.mutable(it.val).is_some()
        };
        let mut members = match call.parameters().iter().find(is_copy) {
            Some(original) => self.members(*original),
            // The project's own collections keep their elements in traced fields.
            None => Members {
                is_ordered: !call.member.owner.contains("Abstract"),
                ..Members::default()
            },
        };
        members.is_ordered &= !call.member.owner.contains("Priority");
        self.journal.extend(&mut members.shape, call.callback_results());
        self.fill_collection(target, self.is_table(target), members);
        Some(Vec::new())
    }

    fn factory_call(&mut self, call: &Call<'p>, result: Val) -> Summary {
        let (owner, name) = (call.member.owner, call.member.name);
        let is_row = owner.ends_with("/provider/Arguments");
        if !(owner.starts_with("java/util/")
            || owner.starts_with("com/google/common/collect/")
            || is_row)
        {
            return None;
        }
        let is_collection = matches!(self.heap.kind(result), Kind::List | Kind::Set | Kind::Map);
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
            ("noneOf", _) => Members::default(),
            _ => return None,
        };
        self.fill_collection(result, self.is_table(result), members);
        Some(Vec::new())
    }

    /// The arguments of a call such as `List.of(a, b)`, or `Map.of(k, v)` as entries.
    pub(super) fn listed(&mut self, call: &Call<'p>, result: Val) -> Members {
        let mut members = Members { is_ordered: true, ..Members::default() };
        for (&argument, declared) in call.parameters().iter().zip(&call.signature.parameters) {
            if declared.starts_with('[') || declared.ends_with("/Iterable;") {
                let Members { items, base, shape, is_ordered } = self.members(argument);
                members =
                    Members { items: [members.items, items].concat(), base, shape, is_ordered };
            } else {
                members.items.push(self.stored(argument, []));
            }
        }
        if self.heap.kind(result) == Kind::Map {
            let pairs = members.items.chunks_exact(2).map(|pair| {
                let value = self.derive(pair[1].val, [pair[0].node, pair[1].node]);
                self.new_entry(pair[0], value, None)
            });
            members.items = pairs.collect();
        }
        members
    }

    fn make_entry(&mut self, entry: Val, halves: &[Slot]) -> Summary {
        let &[key, value] = halves else { return None };
        self.heap.set_model(entry, Model::Entry(Box::new(Entry { key, value, map: None })));
        Some(Vec::new())
    }

    fn method_call(&mut self, call: &Call<'p>, result: Val) -> Summary {
        let receiver = call.receiver();
        let (id, part) = self.collection(receiver.object()?);
        let mut view = |part| self.heap.set_model(result, Model::View(id, part));
        match call.member.name {
            _ if call.is_applied => {}
            "keySet" | "navigableKeySet" => view(Part::Keys),
            "values" => view(Part::Values),
            "entrySet" => view(Part::Whole),
            "iterator" | "listIterator" | "descendingIterator" => {
                let members = self.members(receiver);
                self.make_cursor(result, receiver.object(), members);
                return Some(call.callback_results().collect());
            }
            "toArray" => {
                let members = self.members(receiver);
                self.set_elements(result, &members)?;
                return Some(call.callback_results().chain([members.base]).collect());
            }
            _ => {
                let keyed = self
                    .with_table(id, |world, table| world.table_call(table, id, part, call, result));
                return keyed.or_else(|| {
                    self.with_sequence(id, |world, it| world.sequence_call(it, call, result))
                })?;
            }
        }
        Some(Vec::new())
    }

    fn cursor_call(&mut self, call: &Call<'p>, result: Val) -> Summary {
        let key = self.heap.key(result);
        let Model::Cursor(cursor) = &mut self.heap.parts_mut(call.receiver().object()?).model
        else {
            return None;
        };
        let Cursor { source, base, shape, latest, .. } = **cursor;
        let own = match (call.member.name, call.parameters()) {
            ("hasNext" | "hasPrevious" | "nextIndex" | "previousIndex", _) => vec![shape],
            ("next" | "previous" | "nextInt" | "nextLong" | "nextDouble", _) => {
                let claimed = cursor.ahead.claim(key);
                cursor.latest = Slot { val: result, node: claimed.and_then(|it| it.node) };
                match claimed {
                    Some(item) => {
                        self.heap.reveal(item.val, result);
                        vec![item.node, base]
                    }
                    None => self
                        .contents(Slot { val: source.map_or(Val::Null, Val::Object), node: base }),
                }
            }
            (name @ ("remove" | "set" | "add"), new) => {
                if name != "add" {
                    self.remove_member(source?, latest, None);
                }
                let new: Vec<Slot> = new.iter().map(|item| self.stored(*item, [])).collect();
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

    fn entry_call(&mut self, call: &Call<'p>, result: Val) -> Summary {
        let Model::Entry(entry) = self.heap.model(call.receiver().val) else { return None };
        let Entry { key, value, map } = **entry;
        let half = match (call.member.name, call.parameters()) {
            ("getKey", []) => key,
            ("getValue", []) => value,
            ("setValue", &[new]) => {
                let new = self.stored(new, [key.node]);
                let entry = Entry { key, value: new, map };
                self.heap.set_model(call.receiver().val, Model::Entry(Box::new(entry)));
                self.with_table(map?, |world, table| {
                    table.insert(world.heap.key(key.val), key, new, &mut world.journal);
                });
                value
            }
            _ => return None,
        };
        self.heap.reveal(half.val, result);
        Some(vec![half.node, call.receiver().node])
    }
}
