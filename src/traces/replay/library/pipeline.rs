//! A running stream. Its elements wait at each traced function until a callback claims them, and
//! pass through the other stages at once.

use rustc_hash::FxHashMap;

use super::ShadowState;
use super::collections::Elements;
use super::multiset::Multiset;
use crate::lang::jvm::Member;
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};

#[derive(Clone, Copy, PartialEq)]
pub enum StageKind {
    Filter,
    Map,
    FlatMap,
    /// Calls a function for its effects.
    Visit,
    /// Calls a function for the key that a collector will file the element under.
    Classify,
    Sort,
    /// Drops elements in a way that is not followed.
    Thin,
    Limit,
    Skip,
}

#[derive(Clone, Copy)]
pub struct Stage {
    pub kind: StageKind,
    /// The function, comparator or count.
    pub argument: ShadowValue,
}

#[derive(Clone, Default)]
pub struct Element {
    pub slot: ShadowValue,
    /// The filters that let it through.
    pub gate: Provenance,
    pub keys: Vec<ShadowValue>,
}

#[derive(Default)]
pub struct Pipeline {
    stages: Vec<RunningStage>,
    pub output: Vec<Element>,
    pub base: Provenance,
    pub source_shape: Provenance,
    /// The source's shape and every filter's verdicts.
    pub shape: Provenance,
    /// What sorting compared, and the results of callbacks that belong to no stage, such as reducers.
    pub order: Provenance,
    pub is_ordered: bool,
    /// Whether `output` may hold elements that were in fact dropped.
    pub is_vague: bool,
    is_parallel: bool,
    /// For comparators and reducers, whose arguments are matched by value.
    seen: FxHashMap<Key, Provenance>,
}

struct RunningStage {
    stage: Stage,
    /// The elements that await a callback. `None` if the stage calls no traced function.
    waiting: Option<Multiset<Element>>,
    arrivals: usize,
}

/// Ties a callback to its pipeline, and to its stage if it has one.
pub struct StageCall {
    pipeline: usize,
    stage: Option<usize>,
    pub(super) function: Option<ShadowValue>,
    element: Element,
    /// Whether the element cannot have been taken for an equal one.
    is_sure: bool,
}

impl ShadowState<'_> {
    pub(super) fn open_pipeline(
        &mut self,
        source: Elements,
        stages: &[Stage],
        is_parallel: bool,
    ) -> usize {
        let running = |&stage: &Stage| {
            let takes_function = !matches!(stage.kind, StageKind::Sort | StageKind::Thin);
            let waiting =
                (takes_function && self.calls_back(stage.argument.val)).then(Multiset::default);
            RunningStage { stage, waiting, arrivals: 0 }
        };
        let Elements { items, base, shape, is_ordered } = source;
        let mut pipeline = Pipeline {
            stages: stages.iter().map(running).collect(),
            base,
            source_shape: shape,
            shape,
            is_ordered: is_ordered && !is_parallel,
            is_parallel,
            ..Pipeline::default()
        };
        for slot in items {
            self.send(&mut pipeline, 0, Element { slot, ..Element::default() });
        }
        let id = self.pipelines.last_key_value().map_or(0, |(last, _)| last + 1);
        self.pipelines.insert(id, pipeline);
        id
    }

    /// Finds the stage that a callback belongs to. `own` is the pipeline of the call that waits on
    /// this thread. If no call waits, the thread is taken for a worker of a parallel stream.
    pub(super) fn find_stage(
        &mut self,
        own: Option<Option<usize>>,
        method: Member<'_>,
        seen: &[JvmValue],
    ) -> Option<StageCall> {
        let parallel = || self.pipelines.iter().rfind(|(_, it)| it.is_parallel).map(|(id, _)| *id);
        let id = own.unwrap_or_else(parallel)?;
        let mut pipeline = self.pipelines.remove(&id)?;
        let mut stage_call = StageCall {
            pipeline: id,
            stage: None,
            function: None,
            element: Element::default(),
            is_sure: false,
        };
        for (index, running) in pipeline.stages.iter_mut().enumerate() {
            let function = running.stage.argument;
            let (Some(waiting), Some(captured)) =
                (&mut running.waiting, self.captured_arguments(function, method, seen))
            else {
                continue;
            };
            let passed = seen.get(captured.len()).copied().unwrap_or_default();
            let claimed = waiting.claim(self.heap.key(passed));
            if claimed.is_some() || stage_call.stage.is_none() {
                (stage_call.stage, stage_call.function) = (Some(index), Some(function));
            }
            if let Some(element) = claimed {
                stage_call.element = element;
                stage_call.is_sure =
                    pipeline.is_ordered || !waiting.has_twins(self.heap.key(passed));
                break;
            }
        }
        self.pipelines.insert(id, pipeline);
        Some(stage_call)
    }

    /// Gives a callback's arguments their sources, and returns what made it run.
    pub(super) fn pass_element(
        &mut self,
        stage_call: &mut StageCall,
        passed: &mut [ShadowValue],
    ) -> [Provenance; 2] {
        let Some(pipeline) = self.pipelines.get(&stage_call.pipeline) else { return [None; 2] };
        let (base, source_shape, element) =
            (pipeline.base, pipeline.source_shape, stage_call.element.slot);
        let by_value = |it: &ShadowValue| {
            let known =
                [self.heap.key(it.val), Key::Unknown].map(|key| pipeline.seen.get(&key).copied());
            ShadowValue { val: it.val, node: known[0].or(known[1]).flatten() }
        };
        let is_claimed = element.node.is_some() || element.val != JvmValue::Unknown;
        let sources: Vec<ShadowValue> = match (self.halves(element), passed.len()) {
            (Some((key, value)), 2) => vec![key, value],
            (_, 1) if is_claimed => vec![element],
            _ => passed.iter().map(by_value).collect(),
        };
        let is_sure = stage_call.is_sure && (passed.len() == 1 || self.halves(element).is_some());
        for (argument, source) in passed.iter_mut().zip(sources) {
            self.heap.reveal(source.val, argument.val);
            *argument = self.derive(argument.val, [source.node, base]);
            self.journal.carries(source.node.filter(|_| is_sure));
        }
        if let [argument] = passed {
            stage_call.element.slot = *argument;
        }
        [source_shape, stage_call.element.gate]
    }

    /// Sends an element on with what its callback returned.
    pub(super) fn take_back(&mut self, stage_call: StageCall, result: ShadowValue) {
        let Some(mut pipeline) = self.pipelines.remove(&stage_call.pipeline) else { return };
        match stage_call.stage.filter(|stage| *stage < pipeline.stages.len()) {
            Some(stage) => {
                for element in self.apply(&mut pipeline, stage, stage_call.element, result) {
                    self.send(&mut pipeline, stage + 1, element);
                }
            }
            None => {
                self.journal.extend(&mut pipeline.order, [result.node]);
                self.note(&mut pipeline, result);
            }
        }
        self.pipelines.insert(stage_call.pipeline, pipeline);
    }

    fn send(&mut self, pipeline: &mut Pipeline, first: usize, element: Element) {
        let mut pending = vec![(first, element)];
        while let Some((index, element)) = pending.pop().filter(|_| !self.journal.is_full()) {
            self.journal.charge(1);
            let Some(running) = pipeline.stages.get_mut(index) else {
                self.note(pipeline, element.slot);
                pipeline.output.push(element);
                continue;
            };
            running.arrivals += 1;
            match &mut running.waiting {
                Some(waiting) => waiting.push(self.heap.key(element.slot.val), element),
                None => {
                    let passed = self.run_unseen(pipeline, index, element);
                    pending.extend(passed.into_iter().rev().map(|element| (index + 1, element)));
                }
            }
        }
    }

    fn run_unseen(
        &mut self,
        pipeline: &mut Pipeline,
        index: usize,
        element: Element,
    ) -> Vec<Element> {
        let RunningStage { stage: Stage { kind, argument }, arrivals, .. } = pipeline.stages[index];
        match kind {
            StageKind::Limit | StageKind::Skip => {
                if arrivals == 1 {
                    self.journal.extend(&mut pipeline.shape, [argument.node]);
                }
                let is_early = argument.val.index().is_none_or(|count| arrivals <= count);
                pipeline.is_vague |= !pipeline.is_ordered;
                if pipeline.is_ordered && is_early != (kind == StageKind::Limit) {
                    return Vec::new();
                }
            }
            StageKind::Sort | StageKind::Thin => {
                let mut compared = self.contents(element.slot);
                compared.push(argument.node);
                let decided =
                    if kind == StageKind::Sort { &mut pipeline.order } else { &mut pipeline.shape };
                self.journal.extend(decided, compared);
                self.note(pipeline, element.slot);
                pipeline.is_ordered = false;
                pipeline.is_vague |= kind == StageKind::Thin;
            }
            StageKind::FlatMap if self.heap.mutable(element.slot.val).is_some() => {
                return self.apply(pipeline, index, element.clone(), element.slot);
            }
            _ => {
                let result = self.apply_unseen(argument, element.slot);
                self.note(pipeline, element.slot);
                return self.apply(pipeline, index, element, result);
            }
        }
        vec![element]
    }

    /// What a stage makes of an element, given what its function returned.
    fn apply(
        &mut self,
        pipeline: &mut Pipeline,
        index: usize,
        mut element: Element,
        result: ShadowValue,
    ) -> Vec<Element> {
        match pipeline.stages[index].stage.kind {
            StageKind::Filter => {
                self.journal.extend(&mut pipeline.shape, [result.node]);
                self.journal.extend(&mut element.gate, [result.node]);
                match result.val {
                    JvmValue::Unknown => (pipeline.is_vague, pipeline.is_ordered) = (true, false),
                    _ if self.heap.key(result.val) == Key::Whole(0) => return Vec::new(),
                    _ => {}
                }
            }
            StageKind::Map => element.slot = result,
            StageKind::Classify => element.keys.push(result),
            StageKind::FlatMap => {
                let Elements { mut items, base, shape, is_ordered } = self.members(result);
                self.journal.extend(&mut pipeline.shape, [shape]);
                self.journal.extend(&mut element.gate, [base]);
                // An inner stream's stages are not followed, so its elements are only candidates.
                let has_stages = self.stages_of(result.val).is_some_and(|it| !it.is_empty());
                pipeline.is_vague |= has_stages;
                pipeline.is_ordered &= is_ordered && !has_stages;
                if items.is_empty() && !is_ordered {
                    items.push(ShadowValue::unknown(base));
                }
                items.iter().for_each(|item| self.note(pipeline, *item));
                return items.into_iter().map(|slot| Element { slot, ..element.clone() }).collect();
            }
            _ => {}
        }
        vec![element]
    }

    fn note(&mut self, pipeline: &mut Pipeline, slot: ShadowValue) {
        let sources = match self.halves(slot) {
            Some((key, value)) => [key.node, value.node],
            None => [slot.node, None],
        };
        self.journal.extend(pipeline.seen.entry(self.heap.key(slot.val)).or_default(), sources);
    }
}
