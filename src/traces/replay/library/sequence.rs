//! Lists, queues and stacks, element by element.

use std::collections::VecDeque;

use super::collections::Elements;
use super::{CallSummary, Model, PendingCall, ShadowState};
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::ObjectId;

#[derive(Clone, Default)]
pub struct Sequence {
    pub items: VecDeque<ShadowValue>,
    /// What its size depends on: whatever made each add and remove run.
    pub shape: Provenance,
    /// What sorted or filled it, and so decided which element is where.
    pub order: Provenance,
    /// Whether `items` are all there are, in their true order.
    pub is_ordered: bool,
}

impl Sequence {
    pub fn members(&self) -> Elements {
        let items = self.items.iter().copied().collect();
        Elements { items, base: self.order, shape: self.shape, is_ordered: self.is_ordered }
    }
}

impl<'p> ShadowState<'p> {
    /// `None` if the object is no sequence.
    pub(super) fn with_sequence<T>(
        &mut self,
        id: ObjectId,
        work: impl FnOnce(&mut Self, &mut Sequence) -> T,
    ) -> Option<T> {
        let Model::Sequence(list) = &mut self.heap.parts_mut(id).model else { return None };
        let mut list = std::mem::take(&mut **list);
        let outcome = work(self, &mut list);
        self.heap.parts_mut(id).model = Model::Sequence(Box::new(list));
        Some(outcome)
    }

    pub(super) fn sequence_call(
        &mut self,
        list: &mut Sequence,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> CallSummary {
        let class = self.heap.class_name(call.receiver().val, &self.journal.symbols);
        let (is_stack, is_heap) = (class == "java.util.Stack", class.contains("Priority"));
        let (end, last) = (list.items.len(), list.items.len().saturating_sub(1));
        let index = call.parameters().first().filter(|_| call.takes_index());
        let at = index.and_then(|index| index.val.index());
        let chooser = index.and_then(|index| self.journal.index_use(index.node));
        let mut sources =
            match (call.member.name, &call.parameters()[usize::from(index.is_some())..]) {
                ("size" | "isEmpty" | "empty", []) => vec![list.shape],
                ("push", &[item]) if is_stack => self.insert(list, call, end, item, None),
                ("push" | "addFirst" | "offerFirst", &[item, ..]) => {
                    self.insert(list, call, 0, item, None)
                }
                ("add" | "addLast" | "addElement" | "offer" | "offerLast" | "put", &[item, ..]) => {
                    self.insert(list, call, at.unwrap_or(end), item, chooser)
                }
                ("addAll", &[other]) => self.insert_all(list, call, at.unwrap_or(end), other),
                ("set", &[item]) => {
                    let (found, sources) = self.pick(list, at?, result);
                    let new = self.stored(item, [chooser, call.receiver().node]);
                    match found {
                        Some(found) => list.items[found] = new,
                        None => list.items.push_back(new),
                    }
                    sources
                }
                ("get" | "elementAt", []) => self.pick(list, at?, result).1,
                ("peek", []) if is_stack => self.pick(list, last, result).1,
                ("pop", []) if is_stack => self.take(list, last, result, None),
                ("peek" | "peekFirst" | "element" | "getFirst" | "firstElement", []) => {
                    self.pick(list, 0, result).1
                }
                ("peekLast" | "getLast" | "lastElement", []) => self.pick(list, last, result).1,
                ("remove", []) => self.take(list, at.unwrap_or(0), result, chooser),
                ("poll" | "pop" | "take" | "pollFirst" | "removeFirst", _) => {
                    self.take(list, 0, result, None)
                }
                ("pollLast" | "removeLast", _) => self.take(list, last, result, None),
                ("remove" | "removeFirstOccurrence", &[item]) => {
                    self.remove_equal(list, call, item, result)
                }
                ("contains", &[item]) if result == JvmValue::Int(1) => {
                    let found = list.items[self.position_of(list, self.heap.key(item.val))?];
                    vec![item.node, found.node]
                }
                ("indexOf" | "lastIndexOf", &[item]) => self.search(list, call, item, result)?,
                ("clear", []) => {
                    *list = Sequence {
                        shape: self.journal.merge([]),
                        is_ordered: !is_heap,
                        ..Sequence::default()
                    };
                    self.heap.parts_mut(call.receiver().object()?).state = None;
                    Vec::new()
                }
                ("sort", _) => self.sort(list, call),
                ("subList", &[to]) => {
                    self.slice(list, at?..to.val.index()?, [index?.node, to.node], result)?
                }
                _ => return None,
            };
        if is_heap {
            let compared = call.parameters().iter().map(|item| item.node);
            self.journal.extend(&mut list.order, call.callback_results().chain(compared));
        }
        sources.extend(call.callback_results().chain([chooser]));
        Some(sources)
    }

    /// The static methods of `Collections` that change a list.
    pub(super) fn rearrange(&mut self, call: &PendingCall<'p>) -> CallSummary {
        let (target, rest) = call.arguments.split_first()?;
        let id = target.object().filter(|_| call.member.owner == "java/util/Collections")?;
        let (id, _) = self.collection(id);
        if let ("addAll", &[items]) = (call.member.name, rest)
            && self.is_table(target.val)
        {
            return self.with_table(id, |shadow, table| shadow.put_all(table, call, items, false));
        }
        self.with_sequence(id, |shadow, list| {
            match (call.member.name, rest) {
                ("addAll", &[items]) => {
                    return Some(shadow.insert_all(list, call, list.items.len(), items));
                }
                ("sort", _) => return Some(shadow.sort(list, call)),
                ("reverse", []) => list.items.make_contiguous().reverse(),
                ("swap", [one, other]) => {
                    let is_inside = |at: &usize| *at < list.items.len();
                    let (a, b) =
                        (one.val.index().filter(is_inside)?, other.val.index().filter(is_inside)?);
                    list.items.swap(a, b);
                    for at in [a, b] {
                        list.items[at] = shadow.stored(list.items[at], [one.node, other.node]);
                    }
                }
                _ => return None,
            }
            shadow.journal.charge(list.items.len());
            Some(Vec::new())
        })?
    }

    /// Adds to a concurrent queue before the call returns, because another thread's taking of the
    /// element may be logged first.
    pub(super) fn hand_over_early(&mut self, call: &mut PendingCall<'p>) {
        let class = self.heap.class_name(call.receiver().val, &self.journal.symbols);
        let is_shared = class.starts_with("java.util.concurrent.") && class.ends_with("Queue");
        if is_shared && matches!(call.member.name, "add" | "put" | "offer") {
            call.is_applied = self.collection_call(call, JvmValue::Unknown).is_some();
        }
    }

    pub(super) fn position_of(&mut self, list: &Sequence, key: Key) -> Option<usize> {
        let found = list.items.iter().position(|item| self.heap.key(item.val) == key);
        self.journal.charge(found.unwrap_or(list.items.len()) / 8);
        found
    }

    /// Finds the element that a call returned, trying first where it should be.
    pub(super) fn pick(
        &mut self,
        list: &mut Sequence,
        at: usize,
        result: JvmValue,
    ) -> (Option<usize>, Vec<Provenance>) {
        let fits =
            |item: &ShadowValue| result == JvmValue::Unknown || self.heap.may_be(item.val, result);
        let expected = (list.is_ordered && list.items.get(at).is_some_and(fits)).then_some(at);
        let Some(found) = expected.or_else(|| self.position_of(list, self.heap.key(result))) else {
            let unknown = list.items.iter().filter(|item| self.heap.key(item.val) == Key::Unknown);
            let unknown: Vec<ShadowValue> = unknown.copied().collect();
            let sources = unknown.into_iter().flat_map(|item| self.contents(item));
            return (None, sources.chain([list.order, list.shape]).collect());
        };
        let is_sure = expected.is_some() || self.is_last_of_its_value(list, found);
        let item = &mut list.items[found];
        self.returned_element = item.node.filter(|_| is_sure);
        self.heap.reveal(item.val, result);
        if result != JvmValue::Unknown {
            item.val = result;
        }
        (Some(found), vec![item.node, list.order])
    }

    /// Whether no later item could be taken for this one. A long list is not searched.
    fn is_last_of_its_value(&self, list: &Sequence, at: usize) -> bool {
        const MAX_SEARCHED: usize = 256;
        let (key, mut later) = (self.heap.key(list.items[at].val), list.items.range(at + 1..));
        matches!(key, Key::Identity(_))
            || later.len() <= MAX_SEARCHED && later.all(|it| self.heap.key(it.val) != key)
    }

    fn take(
        &mut self,
        list: &mut Sequence,
        at: usize,
        result: JvmValue,
        chooser: Provenance,
    ) -> Vec<Provenance> {
        let (found, sources) = self.pick(list, at, result);
        found.and_then(|found| list.items.remove(found));
        self.journal.extend(&mut list.shape, [chooser]);
        sources
    }

    fn insert(
        &mut self,
        list: &mut Sequence,
        call: &PendingCall<'p>,
        at: usize,
        item: ShadowValue,
        chooser: Provenance,
    ) -> Vec<Provenance> {
        let stored = self.stored(item, [chooser, call.receiver().node]);
        list.items.insert(at.min(list.items.len()), stored);
        self.journal.extend(&mut list.shape, [call.receiver().node]);
        // `Stack.push` returns its argument.
        vec![item.node.filter(|_| call.signature.result != "Z")]
    }

    fn insert_all(
        &mut self,
        list: &mut Sequence,
        call: &PendingCall<'p>,
        at: usize,
        other: ShadowValue,
    ) -> Vec<Provenance> {
        let Elements { items, base, shape, is_ordered } = self.members(other);
        let mut tail = list.items.split_off(at.min(list.items.len()));
        let with = [base, call.argument_or_receiver().node];
        list.items.extend(items.into_iter().map(|item| self.stored(item, with)));
        list.items.append(&mut tail);
        list.is_ordered &= is_ordered;
        self.journal.extend(&mut list.shape, call.callback_results().chain([shape]));
        vec![shape]
    }

    fn remove_equal(
        &mut self,
        list: &mut Sequence,
        call: &PendingCall<'p>,
        item: ShadowValue,
        result: JvmValue,
    ) -> Vec<Provenance> {
        let key = self.equal_by_callback(call, item).unwrap_or_else(|| self.heap.key(item.val));
        let found = self.position_of(list, key).filter(|_| result != JvmValue::Int(0));
        let removed = found.and_then(|found| list.items.remove(found));
        list.is_ordered &= removed.is_some() || result == JvmValue::Int(0);
        let sources = [item.node, removed.and_then(|it| it.node)];
        self.journal.extend(&mut list.shape, call.callback_results().chain(sources));
        sources.into()
    }

    /// A search that succeeds never looks at the elements beyond the one that it finds.
    fn search(
        &mut self,
        list: &Sequence,
        call: &PendingCall<'p>,
        sought: ShadowValue,
        result: JvmValue,
    ) -> CallSummary {
        let found = result.index().filter(|&at| list.is_ordered && at < list.items.len())?;
        let is_forward = call.member.name == "indexOf";
        let passed = if is_forward { 0..found + 1 } else { found..list.items.len() };
        let compared = list.items.range(passed).chain([&sought]);
        Some(
            compared
                .flat_map(|item| self.contents(*item))
                .chain([list.shape, list.order])
                .collect(),
        )
    }

    fn sort(&mut self, list: &mut Sequence, call: &PendingCall<'p>) -> Vec<Provenance> {
        let compared: Vec<Provenance> =
            list.items.iter().flat_map(|item| self.contents(*item)).collect();
        let comparator = call.arguments.get(1).and_then(|comparator| comparator.node);
        self.journal
            .extend(&mut list.order, call.callback_results().chain(compared).chain([comparator]));
        list.is_ordered = false;
        Vec::new()
    }

    /// A copy, which `aliases` ties to the whole list.
    fn slice(
        &mut self,
        list: &Sequence,
        range: std::ops::Range<usize>,
        bounds: [Provenance; 2],
        result: JvmValue,
    ) -> CallSummary {
        let mut members = list.members();
        self.journal.charge(members.items.len());
        if list.is_ordered {
            members.items = members.items.get(range)?.to_vec();
        }
        members.shape = self.journal.merge(bounds);
        self.fill_collection(result, false, members);
        Some(Vec::new())
    }
}
