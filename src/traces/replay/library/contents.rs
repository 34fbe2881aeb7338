//! All that an object holds, for code that takes it whole.

use rustc_hash::FxHashSet;

use super::{Model, ShadowState};
use crate::traces::replay::heap::Parts;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};

impl ShadowState<'_> {
    /// What library code can reach. It reads the fields of traced objects only by calling back.
    pub fn contents(&mut self, slot: ShadowValue) -> Vec<Provenance> {
        self.gather(slot, false)
    }

    /// With the fields of traced objects too.
    pub fn everything_in(&mut self, slot: ShadowValue) -> Vec<Provenance> {
        self.gather(slot, true)
    }

    /// What the size of a value depends on.
    pub fn size_of(&mut self, slot: ShadowValue) -> Vec<Provenance> {
        self.number_of_elements(slot).unwrap_or_else(|| self.everything_in(slot))
    }

    /// `None` unless the value is a collection or an array that is followed element by element.
    pub fn number_of_elements(&mut self, slot: ShadowValue) -> Option<Vec<Provenance>> {
        let (id, _) = self.collection(self.heap.mutable(slot.val)?);
        let parts = self.heap.parts(id);
        let shape = match &parts.model {
            _ if !parts.fields.is_empty() => return None,
            Model::Sequence(list) => list.shape,
            Model::Table(table) => table.shape,
            _ => Some(parts.extent?),
        };
        Some(vec![slot.node, shape, parts.state])
    }

    fn gather(&mut self, slot: ShadowValue, with_fields: bool) -> Vec<Provenance> {
        let (mut sources, mut pending, mut seen) = (Vec::new(), vec![slot], FxHashSet::default());
        while let Some(slot) = pending.pop() {
            sources.push(slot.node);
            let Some(id) = self.heap.mutable(slot.val).filter(|id| seen.insert(*id)) else {
                continue;
            };
            let parts = self.heap.parts(id);
            sources.extend([parts.state, parts.extent]);
            pending.extend(parts.elements.values());
            pending.extend(
                parts
                    .wrapped
                    .iter()
                    .map(|id| ShadowValue { val: JvmValue::Object(*id), node: None }),
            );
            self.model_contents(parts, &mut sources, &mut pending);
            if with_fields {
                // An inner object does not hold its outer one.
                let own = parts
                    .fields
                    .iter()
                    .filter(|(id, _)| !self.journal.symbols[*id].contains(".this$"));
                pending.extend(own.map(|(_, slot)| *slot));
            }
        }
        self.journal.charge(sources.len());
        sources.retain(Option::is_some);
        sources
    }

    fn model_contents(
        &self,
        parts: &Parts<Model<'_>>,
        sources: &mut Vec<Provenance>,
        held: &mut Vec<ShadowValue>,
    ) {
        match &parts.model {
            Model::Sequence(list) => {
                sources.extend([list.shape, list.order]);
                held.extend(&list.items);
            }
            Model::Table(table) => {
                sources.push(table.shape);
                held.extend(table.entries().flat_map(|(key, value)| [key, value]));
            }
            &Model::View(id, part) => match &self.heap.parts(id).model {
                Model::Table(table) if part == super::MapView::Keys => {
                    sources.extend([table.shape, self.heap.parts(id).state]);
                    held.extend(table.entries().map(|(key, _)| key));
                }
                _ => held.push(ShadowValue { val: JvmValue::Object(id), node: None }),
            },
            Model::Iterator(iterator) => {
                sources.extend([iterator.base, iterator.shape]);
                held.extend(iterator.ahead.items());
            }
            Model::Entry(entry) => held.extend([entry.key, entry.value]),
            // A traced function shows what it uses when it runs.
            Model::Function(function) if !function.is_traced => held.extend(&function.captured),
            Model::Stream(stream) => {
                sources.extend([stream.source.base, stream.source.shape]);
                held.extend(
                    stream.source.items.iter().chain(stream.stages.iter().map(|it| &it.argument)),
                );
            }
            Model::Optional(optional) => {
                sources.extend([optional.base, optional.shape]);
                held.extend(&optional.items);
            }
            Model::Future(tasks) => held.extend(tasks.iter().map(|task| self.outcome(*task))),
            Model::None | Model::Function(_) | Model::Collector(_) | Model::Subject(_) => {}
        }
    }
}
