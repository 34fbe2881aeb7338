//! The collectors of `java.util.stream.Collectors`, as further stages and a way to finish.

use rustc_hash::FxHashMap;

use super::collections::Elements;
use super::pipeline::{Element, Pipeline, Stage, StageKind};
use super::table::Table;
use super::{CallSummary, Model, PendingCall, ShadowState};
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};

/// A collector nested more deeply counts as [`Finish::Fold`].
const MAX_STAGES: usize = 16;

#[derive(Clone, Default)]
pub struct Collector {
    /// Each [`StageKind::Classify`] among them stands for one level of maps.
    pub stages: Vec<Stage>,
    finish: Finish,
}

/// What becomes of the elements of one group.
#[derive(Clone, Copy, Default, PartialEq)]
enum Finish {
    List,
    Set,
    Count,
    /// One value that depends on them all.
    #[default]
    Fold,
}

/// What is the same for every group of one collection.
struct Gathering<'a> {
    pipeline: &'a Pipeline,
    finish: Finish,
    levels: usize,
}

impl<'p> ShadowState<'p> {
    pub(super) fn collector_call(
        &mut self,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> CallSummary {
        let name = Some(call.member.name)
            .filter(|_| call.member.owner == "java/util/stream/Collectors")?;
        let given = call.parameters();
        let plain = |finish| Collector { stages: Vec::new(), finish };
        let inner = given.iter().find_map(|argument| match self.heap.model(argument.val) {
            Model::Collector(inner) if inner.stages.len() < MAX_STAGES => Some((**inner).clone()),
            _ => None,
        });
        let (kinds, mut collector): (&[StageKind], _) = match name {
            "toList" | "toUnmodifiableList" | "toCollection" => (&[], plain(Finish::List)),
            "toSet" | "toUnmodifiableSet" => (&[], plain(Finish::Set)),
            "counting" => (&[], plain(Finish::Count)),
            "mapping" => (&[StageKind::Map], inner.unwrap_or_default()),
            "filtering" => (&[StageKind::Filter], inner.unwrap_or_default()),
            "flatMapping" => (&[StageKind::FlatMap], inner.unwrap_or_default()),
            "groupingBy" | "groupingByConcurrent" | "partitioningBy" => {
                (&[StageKind::Classify], inner.unwrap_or(plain(Finish::List)))
            }
            _ if name.ends_with("Map") => {
                (&[StageKind::Classify, StageKind::Map], plain(Finish::Fold))
            }
            _ if name.starts_with("sum") || name.starts_with("averaging") => {
                (&[StageKind::Map], plain(Finish::Fold))
            }
            _ => (&[], plain(Finish::Fold)),
        };
        let stages = kinds.iter().zip(given).map(|(&kind, &argument)| Stage { kind, argument });
        collector.stages.splice(..0, stages);
        self.heap.set_model(result, Model::Collector(Box::new(collector)));
        Some(given.iter().map(|argument| argument.node).collect())
    }

    pub(super) fn collect(
        &mut self,
        call: &PendingCall<'p>,
        pipeline: Pipeline,
        result: JvmValue,
    ) -> CallSummary {
        let collector = *call.parameters().first()?;
        let (finish, levels) = match self.heap.model(collector.val) {
            Model::Collector(it) => {
                (it.finish, it.stages.iter().filter(|it| it.kind == StageKind::Classify).count())
            }
            _ => (Finish::Fold, 0),
        };
        // `toCollection` may make a list or a set.
        let finish = if levels == 0 && finish == Finish::List && self.is_table(result) {
            Finish::Set
        } else {
            finish
        };
        let gathering = Gathering { pipeline: &pipeline, finish, levels };
        let collected = self.gather_group(&gathering, &pipeline.output, 0, result);
        Some(vec![collected.node, collector.node])
    }

    /// All that comes out of a pipeline.
    pub(super) fn output(&mut self, pipeline: &Pipeline) -> Elements {
        self.as_members(pipeline, &pipeline.output, pipeline.shape)
    }

    /// The sources of a value that depends on all these elements.
    pub(super) fn fold(&mut self, elements: &[Element]) -> Vec<Provenance> {
        let sources =
            |element: &Element| self.contents(element.slot).into_iter().chain([element.gate]);
        elements.iter().flat_map(sources).collect()
    }

    fn as_members(
        &mut self,
        pipeline: &Pipeline,
        elements: &[Element],
        shape: Provenance,
    ) -> Elements {
        let items =
            elements.iter().map(|element| self.stored(element.slot, [element.gate])).collect();
        let base = self.journal.merge([pipeline.base, pipeline.order]);
        Elements { items, base, shape, is_ordered: pipeline.is_ordered }
    }

    /// Collects the elements that share their first `level` keys into `target`, or into an
    /// object yet to be seen.
    fn gather_group(
        &mut self,
        how: &Gathering<'_>,
        elements: &[Element],
        level: usize,
        target: JvmValue,
    ) -> ShadowValue {
        let Gathering { pipeline, finish, levels } = *how;
        let reasons = elements
            .iter()
            .flat_map(|it| it.keys.iter().take(level).map(|key| key.node).chain([it.gate]));
        let whole = if level == 0 { pipeline.shape } else { pipeline.source_shape };
        let shape = self.journal.merge(reasons.chain([whole, pipeline.base]));
        let mut container = || if level == 0 { target } else { self.heap.add_unseen(Model::None) };
        match finish {
            _ if level < levels => {
                let map = container();
                self.group(how, elements, level, map, shape);
                self.derive(map, [pipeline.base])
            }
            Finish::List | Finish::Set => {
                let collection = container();
                let members = self.as_members(pipeline, elements, shape);
                self.fill_collection(collection, finish == Finish::Set, members);
                self.derive(collection, [pipeline.base])
            }
            Finish::Count => ShadowValue::unknown(shape),
            Finish::Fold => {
                let combined = pipeline.order.filter(|_| level == 0 || elements.len() > 1);
                let sources = self.fold(elements).into_iter().chain([shape, combined]);
                let folded = self.journal.merge(sources);
                // What `toMap` files under a key of its own is the element itself.
                if let ([only], 1..) = (elements, level) {
                    self.journal.carries(only.slot.node);
                }
                ShadowValue::unknown(folded)
            }
        }
    }

    fn group(
        &mut self,
        how: &Gathering<'_>,
        elements: &[Element],
        level: usize,
        map: JvmValue,
        shape: Provenance,
    ) {
        let mut groups: Vec<(ShadowValue, Vec<Element>)> = Vec::new();
        let mut positions: FxHashMap<Key, usize> = FxHashMap::default();
        for element in elements {
            let key = element.keys.get(level).copied().unwrap_or_default();
            let position = *positions.entry(self.heap.key(key.val)).or_insert(groups.len());
            if position == groups.len() {
                groups.push((ShadowValue { val: key.val, node: None }, Vec::new()));
            }
            self.journal.extend(&mut groups[position].0.node, [key.node]);
            groups[position].1.push(element.clone());
        }
        let mut table = Table::with_shape(shape);
        for (key, members) in groups {
            let mut value = self.gather_group(how, &members, level + 1, JvmValue::Unknown);
            // Under a key that was not seen, the group can only be taken whole.
            if key.val == JvmValue::Unknown {
                let all = self.contents(value);
                value = ShadowValue::unknown(self.journal.merge(all));
            }
            table.insert(self.heap.key(key.val), key, value, &mut self.journal);
        }
        self.heap.set_model(map, Model::Table(Box::new(table)));
    }
}
