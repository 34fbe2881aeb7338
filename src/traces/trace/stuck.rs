//! The loop in which a thread was still running when the recording ended.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{CallTree, EdgeKind, Location, NodeId, Role, StepId, Trace};

/// What schedules code that could yet change a field.
const TIMERS: &[&str] =
    &["java.util.TimerThread", "java.util.concurrent.ScheduledThreadPoolExecutor"];

pub struct StuckLoop {
    /// The first steps of its last three recorded turns. The last of those may not have ended.
    pub heads: [StepId; 3],
    turns: usize,
}

impl StuckLoop {
    /// Of the loops that are running at a thread's last step, the one that has turned most often.
    pub fn around(trace: &Trace, calls: &CallTree, last: StepId) -> Option<Self> {
        let stack = std::iter::successors(Some(last), |&step| trace.caller_of(step));
        let loops = stack.flat_map(|step| running_loops(trace, calls.steps(trace.step(step).call)));
        loops.max_by_key(|it| (it.turns, it.heads))
    }

    /// The steps of its last whole turn, or of the one before that.
    pub fn turn(&self, is_last: bool) -> impl Iterator<Item = StepId> + Clone {
        let first = usize::from(is_last);
        (self.heads[first].index()..self.heads[first + 1].index()).map(StepId::new)
    }

    /// Whether each further turn must go as the last one did: all values that a branch, an index or
    /// a call depends on were the same in the turn before, and nothing else can change them.
    pub fn is_endless(&self, trace: &Trace) -> bool {
        let thread = trace.thread_of(self.heads[0]);
        let is_alone =
            self.turn(false).chain(self.turn(true)).all(|it| trace.thread_of(it) == thread);
        let is_shared = |location| !matches!(location, Location::Local | Location::Returned);
        let reads_heap =
            self.turn(true).flat_map(|it| trace.reads(it)).any(|it| is_shared(it.location));
        let mut frames = trace.stops.iter().flat_map(|it| &it.stack);
        let has_company = trace.open.len() > 1
            || frames.any(|frame| TIMERS.iter().any(|it| frame.class.starts_with(it)));
        let is_pure = trace.last_impure_call.is_none_or(|step| step < self.heads[0]);
        is_alone && is_pure && !(reads_heap && has_company) && self.repeats_itself(trace)
    }

    fn repeats_itself(&self, trace: &Trace) -> bool {
        let flow = &trace.flow;
        let start = |head: StepId| {
            flow.nodes().position(|it| it.1.step >= head).unwrap_or(flow.node_count())
        };
        let [first, second, end] = self.heads.map(start);
        let (period, last): (usize, Range<usize>) = (second - first, second..end);
        let pair = |index: usize| [index - period, index].map(|it| flow.node(NodeId::new(it)));
        let is_same_code = |index| {
            let [one, other] = pair(index);
            one.role == other.role && trace.step(one.step).site == trace.step(other.step).site
        };
        if last.len() != period || !last.clone().all(is_same_code) {
            return false;
        }
        let mut pending: Vec<NodeId> = Vec::new();
        for node in last.map(NodeId::new) {
            let may_throw =
                |kind| matches!(kind, EdgeKind::Index | EdgeKind::Address | EdgeKind::Library);
            pending
                .extend(flow.edges(node).filter(|it| may_throw(it.kind())).map(|it| it.target()));
            pending.extend((flow.node(node).role == Role::Branch).then_some(node));
        }
        let mut seen = vec![false; period];
        while let Some(node) = pending.pop() {
            // What was made before these turns stays as it is.
            let Some(offset) = node.index().checked_sub(first).map(|it| it % period) else {
                continue;
            };
            if !std::mem::replace(&mut seen[offset], true) {
                let [one, other] = pair(second + offset);
                if one.value != other.value {
                    return false;
                }
                let edges = flow.edges(NodeId::new(second + offset));
                pending.extend(
                    edges
                        .filter(|it| !matches!(it.kind(), EdgeKind::Control | EdgeKind::Guard))
                        .map(|it| it.target()),
                );
            }
        }
        true
    }
}

/// `steps` are those of one call.
fn running_loops(trace: &Trace, steps: &[StepId]) -> Vec<StuckLoop> {
    // For each head: the last instruction that jumped to it, and the steps that began a turn.
    let mut loops: FxHashMap<u16, (u16, Vec<StepId>)> = FxHashMap::default();
    for pair in steps.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|it| trace.step(it).instruction);
        // A line that a library calls back from takes steps at one instruction too.
        if to < from || to == from && trace.previous_in_thread(pair[1]) == Some(pair[0]) {
            loops.retain(|&head, _| head <= to);
            let (end, heads) = loops.entry(to).or_default();
            *end = from.max(*end);
            heads.push(pair[1]);
        }
    }
    let now = steps.last().map_or(0, |&it| trace.step(it).instruction);
    let running = loops.into_iter().filter(|(head, (end, _))| (head..=end).contains(&&now));
    running
        .filter_map(|(_, (_, heads))| {
            Some(StuckLoop { heads: *heads.last_chunk()?, turns: heads.len() })
        })
        .collect()
}
