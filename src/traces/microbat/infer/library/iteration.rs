//! Iterators, and the views of a map.

use super::LibraryCall;
use super::collections::KeySearch;
use crate::traces::microbat::infer::heap::{
    HeapIndex, InferredEntry, InferredKind, InferredObject, Order, Tracked, ViewPart,
};
use crate::traces::microbat::infer::interpreter::Interpreter;
use crate::traces::trace::Value;
use crate::traces::trace::known::Known;

impl Interpreter<'_> {
    pub fn view(&mut self, of: HeapIndex, part: ViewPart) -> Tracked {
        self.allocate(InferredObject {
            kind: InferredKind::View { of, part, position: 0 },
            ..InferredObject::default()
        })
    }

    pub fn view_call(
        &mut self,
        view: HeapIndex,
        of: HeapIndex,
        part: ViewPart,
        position: usize,
        call: &LibraryCall,
    ) -> Option<Tracked> {
        let (result, moved_to) = match call.name {
            "size" | "isEmpty" => return self.common_call(of, call),
            "hasNext" => {
                // A keyed collection's size costs a pass over its keys, so only the first call depends on it.
                let size = if position == 0 {
                    self.size(of)
                } else {
                    Tracked { node: None, known: self.known_size(of) }
                };
                let known = size
                    .known
                    .as_index()
                    .map_or(Known::Unknown, |count| Known::Bool(position < count));
                return Some(Tracked { known, ..size });
            }
            "next" => (self.item_at(of, part, position)?, position + 1),
            "remove" if call.arguments.is_empty() => {
                let is_followed = self.collection(of).is_some_and(|all| {
                    all.is_exact && all.order == Order::Known && position <= all.entries.len()
                });
                let last = position.checked_sub(1).filter(|_| is_followed);
                match last {
                    Some(last) => self.remove(of, KeySearch::At(last), None)?,
                    None => self.blur(of, None),
                }
                (Tracked::default(), last.unwrap_or(position))
            }
            _ => return None,
        };
        self.heap[view].kind = InferredKind::View { of, part, position: moved_to };
        Some(result)
    }

    pub fn known_size(&self, id: HeapIndex) -> Known {
        let count = match &self.heap[id].kind {
            InferredKind::Array(array) => array.length,
            InferredKind::Collection(all) => all.is_exact.then_some(all.entries.len()),
            _ => None,
        };
        count.map_or(Known::Unknown, |count| Known::Int(count as i32))
    }

    /// The next item of an iteration. Where the order is not known, the trace tells which it was.
    fn item_at(&mut self, of: HeapIndex, part: ViewPart, position: usize) -> Option<Tracked> {
        let all = match &self.heap[of].kind {
            InferredKind::Array(array) => {
                return Some(*array.elements.get(&position).unwrap_or(&array.rest));
            }
            InferredKind::Collection(all) => all,
            _ => return None,
        };
        let is_in_order = all.is_exact && all.order == Order::Known;
        let recorded =
            all.entries.iter().find(|entry| !is_in_order && self.matches_hint(entry, part));
        let Some(&entry) = recorded.or(all.entries.get(position).filter(|_| all.is_exact)) else {
            return Some(Tracked::unknown(
                self.merge_contents(&[Tracked::constant(Known::Object(of))]),
            ));
        };
        let is_sure = is_in_order || recorded.is_some();
        let item = match part {
            ViewPart::Keys => entry.key,
            ViewPart::Values => entry.value,
            ViewPart::Entries => self.allocate(InferredObject {
                kind: InferredKind::Entry(entry),
                ..InferredObject::default()
            }),
        };
        let item = self.also(item, [self.heap[of].state]);
        Some(if is_sure || part == ViewPart::Entries { item } else { Tracked::unknown(item.node) })
    }

    fn matches_hint(&self, entry: &InferredEntry, part: ViewPart) -> bool {
        let Some((access, identity)) = self.hint else { return false };
        let item = if part == ViewPart::Values { entry.value } else { entry.key };
        match (part, access.typed_value(self.program.symbols)) {
            (ViewPart::Entries, Value::Text(printed) | Value::Object(printed, _)) => {
                self.print(entry.key, 1).is_some_and(|key| {
                    self.text(printed).strip_prefix(&key).is_some_and(|rest| rest.starts_with('='))
                })
            }
            (_, value) => match item.object() {
                Some(id) => identity.object.is_some() && self.heap[id].identity == identity.object,
                None => item.known.to_value() == value,
            },
        }
    }
}
