//! What the dependences of a run say against a line.

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::{Clue, nearness};
use super::evidence::Findings;
use crate::traces::trace::{
    Assertion, Distances, Edge, EdgeKind, Flow, NodeId, Role, StepId, Value,
};

/// At these distances, nearness counts half.
const HALF_NEAR: f32 = 40.;
const HALF_NEAR_IN_VALUES: f32 = 4.;
const HALF_NEAR_TO_PART: f32 = 10.;
const HALF_NEAR_IN_STEPS: f32 = 3.;
/// An exception this near to the one that ended the test is taken for its cause.
const MAX_CAUSE_DISTANCE: u16 = 16;
const MAX_FRAMES: usize = 50;
const MAX_STEPS_BACK: usize = 30;

/// For each node whose value went into the roots, how many computations lie between.
fn computations_to(flow: &Flow, roots: &[NodeId]) -> IndexVec<NodeId, Option<u8>> {
    let carries_a_value = |edge: &Edge| match edge.kind() {
        EdgeKind::SkippedWrite => flow.role_of(edge.target()) != Role::Branch,
        kind => matches!(kind, EdgeKind::Data | EdgeKind::Library),
    };
    let mut counts = index_vec![None; flow.node_count()];
    roots.iter().for_each(|&root| counts[root] = Some(0u8));
    for id in flow.ids().rev() {
        let Some(here) = counts[id] else { continue };
        let there = here.saturating_add(u8::from(!flow.is_copy(id)));
        for edge in flow.edges(id).filter(carries_a_value) {
            let known = &mut counts[edge.target()];
            *known = Some(known.map_or(there, |it| it.min(there)));
        }
    }
    counts
}

impl Findings<'_> {
    pub fn weigh_slice(&mut self, output: &[NodeId], roots: &[NodeId]) {
        let flow = self.run.flow();
        let (in_slice, computations) = (Distances::new(flow, output), computations_to(flow, roots));
        let output = FxHashSet::from_iter(output);
        let mut reached = vec![0u32; self.lines.len()];
        let mut first_way = FxHashMap::default();
        for (id, node) in flow.nodes().rev().filter(|it| it.1.step <= self.end) {
            let Some(index) = self.index_of(node.step) else { continue };
            let line = &mut self.lines[index];
            if node.role == Role::Branch && !line.clues.has(Clue::GoesBothWays) {
                line.clues.note(Clue::Branches, true);
                line.clues.note(
                    Clue::GoesBothWays,
                    *first_way.entry(index).or_insert(node.value) != node.value,
                );
            }
            let Some(distance) = self.distances.of(id) else { continue };
            reached[index] += 1;
            if nearness(distance, HALF_NEAR) > line.clues.get(Clue::Nearness) {
                line.step = node.step;
                line.clues.raise(Clue::Nearness, nearness(distance, HALF_NEAR));
            }
            let clues = &mut line.clues;
            clues.note(Clue::Reaches, !self.is_non_event);
            clues.note(Clue::Decided, node.role == Role::Branch && output.contains(&id));
            if let Some(distance) = in_slice.of(id) {
                clues.note(Clue::InSlice, true);
                clues.note(Clue::SliceOfNonEvent, self.is_non_event);
                clues.raise(Clue::SliceNearness, nearness(distance, HALF_NEAR));
            }
            if let Some(count) = computations[id] {
                clues.note(Clue::Computed, !flow.is_copy(id));
                clues.note(Clue::Throws, flow.throw_at(id).is_some());
                clues.raise(Clue::ValueNearness, nearness(count, HALF_NEAR_IN_VALUES));
            }
        }
        for (line, reached) in self.lines.iter_mut().zip(reached) {
            line.clues.raise(Clue::ReachingShare, (reached as f32 / line.steps as f32).min(1.));
        }
        self.spread(Clue::ReachingShare, Clue::MethodReaches);
    }

    /// Only what ran for the last statement of the test that called main code counts.
    pub fn weigh_inputs(&mut self) {
        let (run, flow) = (self.run, self.run.flow());
        let Some(last) = self.steps().rfind(|&it| self.index_of(it).is_some()) else { return };
        let caller = (0..last.index()).map(StepId::new).rfind(|&it| self.is_in_test(it));
        let outermost = |step| run.stack(step).last().map(|it| run.trace.step(it).call);
        // Then only the set-up has called main code.
        if caller
            .is_some_and(|it| run.trace.is_on_main(last) && outermost(it) != outermost(self.end))
        {
            return;
        }
        let last_statement = caller.map_or(StepId::new(0), |it| run.visit(it)[0])..=self.end;
        let mut is_input = index_vec![false; flow.node_count()];
        for (id, node) in flow.nodes() {
            let is_operand = |it: &Edge| {
                matches!(it.kind(), EdgeKind::Data | EdgeKind::Library | EdgeKind::Index)
            };
            let is_literal = matches!(
                node.role,
                Role::Constant { .. } | Role::NewArray { .. } | Role::Supplied { .. }
            );
            is_input[id] = is_literal && self.is_in_test(node.step)
                || flow.edges(id).filter(is_operand).any(|it| is_input[it.target()]);
            if is_input[id] && last_statement.contains(&node.step) && !flow.is_copy(id) {
                self.raise(node.step, Clue::UsesInput, 1.);
            }
        }
        self.spread(Clue::UsesInput, Clue::MethodUsesInput);
    }

    pub fn weigh_exception(&mut self, thrown: NodeId) {
        let (run, flow) = (self.run, self.run.flow());
        let is_near = |node| self.distances.of(node).is_some_and(|it| it < MAX_CAUSE_DISTANCE);
        let first = flow.throws.iter().map(|it| it.node).find(|&it| it <= thrown && is_near(it));
        let first = flow.node(first.unwrap_or(thrown));
        if let Some(index) = run.stack(first.step).find_map(|it| self.index_of(it)) {
            let line = &mut self.lines[index];
            line.clues.note(Clue::Threw, !line.text().starts_with("throw "));
            // An exception that wraps it only carries it to the output.
            for clue in [Clue::Nearness, Clue::SliceNearness, Clue::ValueNearness, Clue::Throws] {
                line.clues.raise(clue, f32::from(first.step != flow.step_of(thrown)));
            }
        }
        if let Some(branch) =
            first.control.map(|it| flow.node(it)).filter(|it| it.role == Role::Branch)
        {
            self.raise(branch.step, Clue::DecidedToThrow, 1.);
        }
        for frame in run.stack(first.step).take(MAX_FRAMES) {
            let earlier = run.around(frame).0.iter().rev().take(MAX_STEPS_BACK);
            for (back, &step) in earlier.enumerate() {
                self.raise(step, Clue::BeforeThrow, nearness(back as f32, HALF_NEAR_IN_STEPS));
            }
        }
    }

    /// Slices again from the pieces of a text that lie where it differs. They are known by their values.
    pub fn weigh_wrong_part(&mut self, assertion: &Assertion) {
        const MAX_OCCURRENCES: usize = 3;
        let (run, flow) = (self.run, self.run.flow());
        let (Some(actual), Some(expected), true) =
            (&assertion.actual, &assertion.expected, assertion.is_text)
        else {
            return;
        };
        let start = actual.bytes().zip(expected.bytes()).take_while(|(a, b)| a == b).count();
        let ends =
            actual.as_bytes()[start..].iter().rev().zip(expected.as_bytes()[start..].iter().rev());
        let end = actual.len() - ends.take_while(|(a, b)| a == b).count();
        let is_there = |piece: &str| {
            let places: Vec<_> =
                actual.match_indices(piece).take(MAX_OCCURRENCES + 1).map(|it| it.0).collect();
            let touches = |&at: &usize| at <= end && at + piece.len() >= start;
            piece.len() * 2 <= actual.len()
                && places.len() <= MAX_OCCURRENCES
                && places.iter().any(touches)
        };
        let mut known = FxHashMap::default();
        let computations = computations_to(flow, &[assertion.node]);
        let is_piece = |&id: &NodeId| {
            let value = flow.node(id).value;
            computations[id].is_some()
                && matches!(value, Value::Text(_) | Value::Char(_))
                && value.show(&run.trace.symbols).is_some_and(|text| {
                    *known.entry(text.clone()).or_insert_with(|| is_there(&text))
                })
        };
        let pieces: Vec<_> = flow.ids().filter(is_piece).collect();
        if pieces.is_empty() {
            return;
        }
        for (node, distance) in Distances::with_guards(flow, &pieces).all() {
            self.raise(
                flow.step_of(node),
                Clue::WrongPartNearness,
                nearness(distance, HALF_NEAR_TO_PART),
            );
        }
    }
}
