//! Library calls that copy arrays, which keep each element's source.

use std::ops::Range;

use super::{CallSummary, PendingCall, ShadowState};
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{ObjectId, ObjectKind, Role};

/// A longer run of equal elements is kept as one fact about the whole array.
const MAX_FILLED: usize = 1024;

impl<'p> ShadowState<'p> {
    pub(super) fn array_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let is_utility = matches!(call.member.owner, "java/util/Arrays" | "java/lang/System");
        match (call.member.name, &call.arguments[..]) {
            ("clone", &[original]) => {
                let copy = self.heap.mutable(result)?;
                *self.heap.parts_mut(copy) = self.heap.parts(original.object()?).clone();
                let size = self.contents(original).len();
                self.journal.charge(size);
                Some(vec![original.node])
            }
            _ if !is_utility => None,
            ("arraycopy", &[from, start, to, offset, count]) => {
                let first = start.val.index()?;
                let bounds = [start, offset, count].map(|it| self.journal.index_use(it.node));
                let bounds = self.journal.merge(bounds.into_iter().chain([from.node, to.node]));
                let range = first..first + count.val.index()?;
                self.copy_elements(
                    from.object()?,
                    range,
                    to.object()?,
                    offset.val.index()?,
                    bounds,
                );
                Some(Vec::new())
            }
            ("copyOf", &[from, length, ..]) => {
                self.copy_of(from, ShadowValue::default(), length, result)
            }
            ("copyOfRange", &[from, start, end, ..]) => self.copy_of(from, start, end, result),
            ("fill", &[array, value]) => {
                let length = self.heap.object(array.object()?).detail;
                self.fill(array, 0..length, value, [None; 2])
            }
            ("fill", &[array, start, end, value]) => self.fill(
                array,
                start.val.index()?..end.val.index()?,
                value,
                [start.node, end.node],
            ),
            _ => None,
        }
    }

    /// Makes a library's array hold these, in this order if that is known.
    pub(super) fn set_elements(
        &mut self,
        array: JvmValue,
        members: &super::Elements,
    ) -> Option<()> {
        let id = array.object().filter(|_| self.heap.kind(array) == ObjectKind::Array)?;
        self.journal.library_wrote(id);
        let state = if members.is_ordered {
            self.heap.parts_mut(id).elements = members.items.iter().copied().enumerate().collect();
            members.base
        } else {
            let all: Vec<Provenance> =
                members.items.iter().flat_map(|item| self.contents(*item)).collect();
            self.journal.merge(all.into_iter().chain([members.base]))
        };
        let parts = self.heap.parts_mut(id);
        (parts.state, parts.extent) = (state, members.shape);
        Some(())
    }

    fn copy_of(
        &mut self,
        from: ShadowValue,
        start: ShadowValue,
        end: ShadowValue,
        result: JvmValue,
    ) -> CallSummary {
        let (copy, first) = (result.object()?, start.val.index().unwrap_or(0));
        self.copy_elements(from.object()?, first..end.val.index()?.max(first), copy, 0, None);
        self.heap.parts_mut(copy).extent = self.journal.merge([start.node, end.node]);
        Some(vec![from.node, self.journal.index_use(start.node)])
    }

    fn copy_elements(
        &mut self,
        from: ObjectId,
        range: Range<usize>,
        to: ObjectId,
        offset: usize,
        bounds: Provenance,
    ) {
        let source = self.heap.parts(from);
        let copied: Vec<_> =
            source.elements.range(range.clone()).map(|(at, it)| (*at, *it)).collect();
        let unwritten = source.state.filter(|_| copied.len() < range.len());
        self.clear_elements(to, offset..offset + range.len());
        self.journal.charge(copied.len());
        for (at, mut element) in copied {
            if bounds.is_some() {
                element = self.pass_on(element, bounds);
            }
            self.heap.parts_mut(to).elements.insert(at - range.start + offset, element);
        }
        if unwritten.is_some() {
            self.journal.extend(&mut self.heap.parts_mut(to).state, [unwritten, bounds]);
        }
    }

    fn fill(
        &mut self,
        array: ShadowValue,
        range: Range<usize>,
        value: ShadowValue,
        bounds: [Provenance; 2],
    ) -> CallSummary {
        let id = array.object().filter(|_| range.start <= range.end)?;
        let operands = bounds.into_iter().chain([value.node, array.node]);
        let node = self.journal.node(Role::StoredElement, self.heap.value(value.val), operands);
        self.journal.carries(value.node);
        self.clear_elements(id, range.clone());
        let parts = self.heap.parts_mut(id);
        if range.len() <= MAX_FILLED {
            self.journal.charge(range.len());
            parts.elements.extend(range.map(|at| (at, ShadowValue { val: value.val, node })));
        } else {
            self.journal.extend(&mut parts.state, [node]);
        }
        Some(Vec::new())
    }

    fn clear_elements(&mut self, array: ObjectId, range: Range<usize>) {
        self.journal.library_wrote(array);
        self.heap.parts_mut(array).elements.extract_if(range, |_, _| true).for_each(drop);
    }
}
