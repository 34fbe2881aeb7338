//! A running stream. Its elements wait at each traced function until a callback claims them, and
//! pass through the other stages at once.

use rustc_hash::FxHashMap;

use super::World;
use super::collections::Members;
use super::pool::Pool;
use crate::recorder::classfile::Member;
use crate::recorder::replay::heap::Key;
use crate::recorder::replay::journal::Source;
use crate::recorder::replay::value::{Slot, Val};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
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
    pub action: Action,
    /// The function, comparator or count.
    pub argument: Slot,
}

#[derive(Clone, Default)]
pub struct Element {
    pub slot: Slot,
    /// The filters that let it through.
    pub gate: Source,
    pub keys: Vec<Slot>,
}

#[derive(Default)]
pub struct Pipeline {
    stations: Vec<Station>,
    pub output: Vec<Element>,
    pub base: Source,
    pub source_shape: Source,
    /// The source's shape and every filter's verdicts.
    pub shape: Source,
    /// What was compared, and what functions outside the stages returned.
    pub order: Source,
    pub is_ordered: bool,
    /// Whether `output` may hold elements that were in fact dropped.
    pub is_vague: bool,
    is_parallel: bool,
    /// For comparators and reducers, whose arguments are matched by value.
    seen: FxHashMap<Key, Source>,
}

struct Station {
    stage: Stage,
    /// `None` if the stage runs unseen.
    waiting: Option<Pool<Element>>,
    arrivals: usize,
}

/// Ties a callback to its pipeline, and to its stage if it has one.
pub struct Ticket {
    pipeline: usize,
    stage: Option<usize>,
    pub(super) function: Option<Slot>,
    element: Element,
}

impl World<'_> {
    pub(super) fn open_pipeline(
        &mut self,
        source: Members,
        stages: &[Stage],
        is_parallel: bool,
    ) -> usize {
        let station = |&stage: &Stage| {
            let takes_function = !matches!(stage.action, Action::Sort | Action::Thin);
            let waiting =
                (takes_function && self.calls_back(stage.argument.val)).then(Pool::default);
            Station { stage, waiting, arrivals: 0 }
        };
        let Members { items, base, shape, is_ordered } = source;
        let mut pipeline = Pipeline {
            stations: stages.iter().map(station).collect(),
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

    /// `own` is the pipeline of the call that waits on this thread, if any call does.
    pub(super) fn find_stage(
        &mut self,
        own: Option<Option<usize>>,
        method: Member<'_>,
        seen: &[Val],
    ) -> Option<Ticket> {
        let parallel = || self.pipelines.iter().rfind(|(_, it)| it.is_parallel).map(|(id, _)| *id);
        let id = own.unwrap_or_else(parallel)?;
        let mut pipeline = self.pipelines.remove(&id)?;
        let mut ticket =
            Ticket { pipeline: id, stage: None, function: None, element: Element::default() };
        for (index, station) in pipeline.stations.iter_mut().enumerate() {
            let function = station.stage.argument;
            let (Some(waiting), Some(brought)) =
                (&mut station.waiting, self.brought_by(function, method, seen))
            else {
                continue;
            };
            let passed = seen.get(brought.len()).copied().unwrap_or_default();
            let claimed = waiting.claim(self.heap.key(passed));
            if claimed.is_some() || ticket.stage.is_none() {
                (ticket.stage, ticket.function) = (Some(index), Some(function));
            }
            if let Some(element) = claimed {
                ticket.element = element;
                break;
            }
        }
        self.pipelines.insert(id, pipeline);
        Some(ticket)
    }

    /// Gives a callback's arguments their sources, and returns what made it run.
    pub(super) fn pass_element(&mut self, ticket: &mut Ticket, passed: &mut [Slot]) -> [Source; 2] {
        let Some(pipeline) = self.pipelines.get(&ticket.pipeline) else { return [None; 2] };
        let (base, source_shape, element) =
            (pipeline.base, pipeline.source_shape, ticket.element.slot);
        let by_value = |it: &Slot| {
            let known =
                [self.heap.key(it.val), Key::Unknown].map(|key| pipeline.seen.get(&key).copied());
            Slot { val: it.val, node: known[0].or(known[1]).flatten() }
        };
        let is_claimed = element.node.is_some() || element.val != Val::Unknown;
        let sources: Vec<Slot> = match (self.halves(element), passed.len()) {
            (Some((key, value)), 2) => vec![key, value],
            (_, 1) if is_claimed => vec![element],
            _ => passed.iter().map(by_value).collect(),
        };
        for (argument, source) in passed.iter_mut().zip(sources) {
            self.heap.reveal(source.val, argument.val);
            *argument = self.derive(argument.val, [source.node, base]);
        }
        if let [argument] = passed {
            ticket.element.slot = *argument;
        }
        [source_shape, ticket.element.gate]
    }

    /// Sends an element on with what its callback returned.
    pub(super) fn take_back(&mut self, ticket: Ticket, result: Slot) {
        let Some(mut pipeline) = self.pipelines.remove(&ticket.pipeline) else { return };
        match ticket.stage.filter(|stage| *stage < pipeline.stations.len()) {
            Some(stage) => {
                for element in self.apply(&mut pipeline, stage, ticket.element, result) {
                    self.send(&mut pipeline, stage + 1, element);
                }
            }
            None => {
                self.journal.extend(&mut pipeline.order, [result.node]);
                self.note(&mut pipeline, result);
            }
        }
        self.pipelines.insert(ticket.pipeline, pipeline);
    }

    fn send(&mut self, pipeline: &mut Pipeline, first: usize, element: Element) {
        let mut pending = vec![(first, element)];
        while let Some((index, element)) = pending.pop().filter(|_| !self.journal.is_full()) {
            self.journal.charge(1);
            let Some(station) = pipeline.stations.get_mut(index) else {
                self.note(pipeline, element.slot);
                pipeline.output.push(element);
                continue;
            };
            station.arrivals += 1;
            match &mut station.waiting {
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
        let Station { stage: Stage { action, argument }, arrivals, .. } = pipeline.stations[index];
        match action {
            Action::Limit | Action::Skip => {
                if arrivals == 1 {
                    self.journal.extend(&mut pipeline.shape, [argument.node]);
                }
                let is_early = argument.val.index().is_none_or(|count| arrivals <= count);
                pipeline.is_vague |= !pipeline.is_ordered;
                if pipeline.is_ordered && is_early != (action == Action::Limit) {
                    return Vec::new();
                }
            }
            Action::Sort | Action::Thin => {
                let mut compared = self.contents(element.slot);
                compared.push(argument.node);
                let decided =
                    if action == Action::Sort { &mut pipeline.order } else { &mut pipeline.shape };
                self.journal.extend(decided, compared);
                self.note(pipeline, element.slot);
                pipeline.is_ordered = false;
                pipeline.is_vague |= action == Action::Thin;
            }
            Action::FlatMap if self.heap.mutable(element.slot.val).is_some() => {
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
        result: Slot,
    ) -> Vec<Element> {
        match pipeline.stations[index].stage.action {
            Action::Filter => {
                self.journal.extend(&mut pipeline.shape, [result.node]);
                self.journal.extend(&mut element.gate, [result.node]);
                match result.val {
                    Val::Unknown => (pipeline.is_vague, pipeline.is_ordered) = (true, false),
                    _ if self.heap.key(result.val) == Key::Whole(0) => return Vec::new(),
                    _ => {}
                }
            }
            Action::Map => element.slot = result,
            Action::Classify => element.keys.push(result),
            Action::FlatMap => {
                let Members { mut items, base, shape, is_ordered } = self.members(result);
                self.journal.extend(&mut pipeline.shape, [shape]);
                self.journal.extend(&mut element.gate, [base]);
                // The stages of an inner stream count as functions outside the stages.
                let has_stages = self.stages_of(result.val).is_some_and(|it| !it.is_empty());
                pipeline.is_vague |= has_stages;
                pipeline.is_ordered &= is_ordered && !has_stages;
                if items.is_empty() && !is_ordered {
                    items.push(Slot::unknown(base));
                }
                items.iter().for_each(|item| self.note(pipeline, *item));
                return items.into_iter().map(|slot| Element { slot, ..element.clone() }).collect();
            }
            _ => {}
        }
        vec![element]
    }

    fn note(&mut self, pipeline: &mut Pipeline, slot: Slot) {
        let sources = match self.halves(slot) {
            Some((key, value)) => [key.node, value.node],
            None => [slot.node, None],
        };
        self.journal.extend(pipeline.seen.entry(self.heap.key(slot.val)).or_default(), sources);
    }
}
