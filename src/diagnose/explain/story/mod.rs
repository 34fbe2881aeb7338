//! The story of a value: the few statements that made it, in order and with their values.

mod condition;
mod effect;
mod value;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::inputs::is_test_value;
use crate::base::place::Place;
use crate::diagnose::compare::Cause;
use crate::traces::trace::{
    Distances, Edge, EdgeKind, NodeId, Role, Run, SiteId, StatementKey, StepId, Value,
};

pub use effect::{binding, describe, queries_of};
pub use value::{Speller, spell};

const MAX_LINES: usize = 12;
/// Of a longer way from a cause to the output, this many statements are told at its start and at its end.
const FIRST_LINES: usize = 4;
const LAST_LINES: usize = 2;
/// The test is shown anyway, so its lines count as this much farther away.
const TEST_HANDICAP: u16 = 6;
/// A class initialiser is part of the story only if it is this near to the value.
const MAX_START_UP_DISTANCE: u16 = 12;

#[derive(Serialize)]
pub struct StoryLine {
    #[serde(flatten)]
    pub place: Place,
    /// What it did, and with which values.
    pub message: String,
    /// Which of the visits to its statement this is, from 1, and how many the run made.
    pub visit: usize,
    pub visits: usize,
    #[serde(skip)]
    pub method: String,
}

/// The last line of a story, with its message if that is not just what the line did.
pub type LastLine = (StepId, Option<String>);

/// Each statement stands once, with the visit that is nearest to the roots.
pub fn tell(run: &Run, roots: &[NodeId], (last, words): LastLine) -> Vec<StoryLine> {
    let distances = Distances::new(run.flow(), roots);
    let statement = |step| run.statement_of(run.trace.step(step).site);
    let mut nearest = nearest_by_statement(run, &distances);
    nearest.retain(|&(_, node)| statement(run.flow().node(node).step) != statement(last));
    nearest.truncate(MAX_LINES - 1);
    let steps = nearest.iter().map(|&(_, node)| run.flow().step_of(node));
    lines(run, &distances, steps.collect(), (last, words))
}

/// The statements that carry a cause's effect to the roots. `None` if the flow does not show them.
pub fn tell_from(
    run: &Run,
    cause: &Cause,
    roots: &[NodeId],
    last: LastLine,
) -> Option<Vec<StoryLine>> {
    let (flow, first) = (run.flow(), cause.step?);
    let distances = Distances::with_guards(flow, roots);
    let statement = |step| run.statement_of(run.trace.step(step).site);
    let is_own = |&node: &NodeId| statement(flow.step_of(node)) == statement(first);
    let own = run.visit(first).iter().flat_map(|&it| run.nodes_of(it)).rev().copied();
    let differences = cause.differences.iter().copied();
    let mut starts = differences.clone().filter(is_own).chain(own).chain(differences);
    let way = distances.way_from(flow, starts.find(|&it| distances.of(it).is_some())?);

    let mut seen = FxHashSet::from_iter([statement(first), statement(last.0)]);
    let telling = way.into_iter().filter(|&it| !flow.is_copy(it)).map(|it| flow.step_of(it));
    let telling = telling.filter(|&it| !run.builds_exception(it) && seen.insert(statement(it)));
    let mut steps: Vec<_> = telling.collect();
    if steps.len() > FIRST_LINES + LAST_LINES {
        steps.drain(FIRST_LINES..steps.len() - LAST_LINES);
    }
    steps.extend((statement(first) != statement(last.0)).then_some(first));
    Some(lines(run, &distances, steps, last))
}

fn lines(
    run: &Run,
    distances: &Distances,
    steps: Vec<StepId>,
    (last, words): LastLine,
) -> Vec<StoryLine> {
    let statement = |step| run.statement_of(run.trace.step(step).site);
    // A statement has done its work when the calls in it have returned.
    let end_of = |step: StepId| {
        let has_part =
            |&&it: &&StepId| run.nodes_of(it).iter().any(|&it| distances.of(it).is_some());
        *run.visit(step).iter().rfind(has_part).unwrap_or(&step)
    };
    let mut steps: Vec<StepId> = steps.into_iter().map(end_of).collect();
    steps.extend(words.is_none().then_some(last));
    steps.sort_unstable();
    steps.extend(words.is_some().then_some(last));
    let statements: Vec<StatementKey> = steps.iter().map(|&step| statement(step)).collect();
    let lines = steps.iter().zip(run.visits_to(&statements)).map(|(&step, visits)| StoryLine {
        place: run.place_of(step),
        message: words
            .clone()
            .filter(|_| step == last)
            .unwrap_or_else(|| describe(run, step, distances)),
        visit: visits.partition_point(|&start| start <= step),
        visits: visits.len(),
        method: run.method_of(step).into(),
    });
    lines.filter(|line| !line.message.is_empty()).collect()
}

/// For each statement that computed or decided something, its nearest node. The nearest come first.
fn nearest_by_statement(run: &Run, distances: &Distances) -> Vec<(u16, NodeId)> {
    let mut by_site: FxHashMap<SiteId, (u16, NodeId)> = FxHashMap::default();
    for (node, distance) in telling_nodes(run, distances) {
        let site = run.trace.step(run.flow().step_of(node)).site;
        let known = by_site.entry(site).or_insert((distance, node));
        if distance <= known.0 {
            *known = (distance, node);
        }
    }
    let weighed = by_site.into_values().filter_map(|(distance, node)| {
        let step = run.flow().node(node).step;
        let file = run.file_of(step);
        let line = run.trace.site_of(step).line;
        let is_written = file.is_none_or(|file| file.layout.statement_at(line).is_some());
        let is_far_start_up = distance > MAX_START_UP_DISTANCE && run.is_start_up(step);
        let handicap = if file.is_some_and(|file| file.is_test) { TEST_HANDICAP } else { 0 };
        (is_written && !is_far_start_up && !run.builds_exception(step))
            .then_some((distance.saturating_add(handicap), node))
    });
    let mut nearest: Vec<_> = weighed.collect();
    nearest.sort_unstable_by_key(|&(distance, node)| (distance, std::cmp::Reverse(node)));
    let mut seen = FxHashSet::default();
    nearest.retain(|&(_, node)| {
        seen.insert(run.statement_of(run.trace.step(run.flow().node(node).step).site))
    });
    nearest
}

/// Not the copies, nor the inputs, nor what only makes an empty object.
fn telling_nodes(run: &Run, distances: &Distances) -> impl Iterator<Item = (NodeId, u16)> {
    let flow = run.flow();
    let mut blank = oxc_index::index_vec![false; flow.node_count()];
    let is_telling = move |&(id, _): &(NodeId, u16)| {
        let node = flow.node(id);
        let is_value = |edge: &Edge| matches!(edge.kind(), EdgeKind::Data | EdgeKind::Library);
        blank[id] = matches!(node.value, Value::Object(..) | Value::Unknown)
            && matches!(node.role, Role::Derived | Role::Stored(_) | Role::Returned)
            && flow.throw_at(id).is_none()
            && flow.edges(id).filter(is_value).all(|edge| blank[edge.target()]);
        let changes_an_object =
            || run.nodes_of(node.step).iter().any(|&it| flow.change_at(it).is_some());
        !(is_test_value(run, id) || flow.is_copy(id) || blank[id] && !changes_an_object())
    };
    distances.all().filter(is_telling)
}
