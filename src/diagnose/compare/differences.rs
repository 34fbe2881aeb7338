//! Goes back from an output through both runs, and stops wherever they agree. So an edit whose effect
//! died out is never reached.

use std::collections::VecDeque;

use oxc_index::{IndexSlice, IndexVec, index_vec};

use super::{Alignment, Likeness, Side, SidedNode};
use crate::traces::trace::{NodeId, Role, StepId};

/// The output of two runs, and the differences that lead to it.
#[derive(Default)]
pub struct Symptoms {
    pub roots: Vec<SidedNode>,
    /// Pairs of nodes, earliest first.
    pub differences: Vec<[NodeId; 2]>,
}

/// If nothing that leads to an output's `nodes` differs, all else that its statement was given is
/// followed: the operand that differs may stand in the place of the expected value.
pub fn symptoms(alignment: &Alignment, step: StepId, nodes: &[Vec<NodeId>; 2]) -> Symptoms {
    let mut roots: Vec<_> = Side::BOTH
        .iter()
        .flat_map(|&side| nodes[side].iter().map(move |&node| SidedNode { side, node }))
        .collect();
    let found = differences(alignment, &roots);
    if !found.is_empty() {
        return Symptoms { roots, differences: found };
    }
    let steps = [Some(step), alignment.anchor(Side::Buggy, step).map(|(_, partner)| partner)];
    for (side, step) in Side::BOTH.into_iter().filter_map(|side| Some((side, steps[side]?))) {
        let run = alignment.runs[side];
        let start = |step| run.place_of(step).line;
        let earlier =
            run.around(step).0.iter().copied().rev().take_while(|&it| start(it) == start(step));
        for own in std::iter::once(step).chain(earlier.take(100)) {
            let read = run.trace.reads(own).filter_map(|it| it.node);
            let returning = run
                .trace
                .previous_in_thread(own)
                .filter(|&it| run.trace.step(it).call != run.trace.step(own).call);
            let returned = returning.into_iter().flat_map(|it| run.nodes_of(it).iter().copied());
            let returned = returned.filter(|&node| run.flow().node(node).role == Role::Returned);
            roots.extend(read.chain(returned).map(|node| SidedNode { side, node }));
        }
    }
    Symptoms { differences: differences(alignment, &roots), roots }
}

/// What the walk comes across.
pub enum Lead {
    Node(SidedNode, Likeness),
    /// An edited step of one run, such as a `break`, after which the other run went on alone.
    Jump(Side, StepId),
    /// Where a branch that differs went next. An edit there can have moved its target.
    Arm(Side, StepId),
}

/// Visits what `starts` depend on, nearest first, without passing a node that the runs share.
pub fn walk(alignment: &Alignment, starts: &[SidedNode], mut visit: impl FnMut(Lead)) {
    let mut seen: [IndexVec<NodeId, _>; 2] =
        alignment.runs.map(|run| index_vec![false; run.flow().node_count()]);
    let mut explained = alignment.runs.map(|run| index_vec![false; run.trace.steps.len()]);
    let mut queue: VecDeque<SidedNode> = starts.iter().copied().collect();
    while let Some(point @ SidedNode { side, node }) = queue.pop_front() {
        if std::mem::replace(&mut seen[side][node], true) {
            continue;
        }
        let likeness = alignment.likeness(point);
        visit(Lead::Node(point, likeness));
        match likeness {
            Likeness::Same => continue,
            Likeness::Differs(twin) => {
                queue.push_front(SidedNode { side: side.other(), node: twin })
            }
            Likeness::Unknown => {}
        }
        queue.extend(
            alignment.runs[side].flow().dependences(node).map(|node| SidedNode { side, node }),
        );
        let step = alignment.step_of(point);
        let has_parted = matches!(likeness, Likeness::Differs(_))
            && alignment.runs[side].flow().role_of(node) == Role::Branch;
        if has_parted && let Some(&next) = alignment.runs[side].around(step).1.first() {
            visit(Lead::Arm(side, next));
        }
        if alignment.partner(side, step).is_some() {
            continue;
        }
        for (side, step) in fork_before(alignment, side, step, &mut explained[side]) {
            let run = alignment.runs[side];
            let steers = |&&node: &&NodeId| {
                matches!(run.flow().node(node).role, Role::Branch | Role::Returned)
            };
            queue.extend(
                run.nodes_of(step).iter().filter(steers).map(|&node| SidedNode { side, node }),
            );
            if run.nodes_of(step).is_empty() && alignment.partner(side, step).is_none() {
                visit(Lead::Jump(side, step));
            }
        }
    }
}

/// Why the other run never took this step: the last step that the runs share, in both of them, and
/// the edited lines that the other run went on to.
fn fork_before(
    alignment: &Alignment,
    side: Side,
    step: StepId,
    explained: &mut IndexSlice<StepId, [bool]>,
) -> Vec<(Side, StepId)> {
    const MAX_DETOUR: usize = 20;
    let mut unexplained = alignment.runs[side]
        .back_from(step)
        .take_while(|&step| !std::mem::replace(&mut explained[step], true));
    let Some((shared, partner)) =
        unexplained.find_map(|step| Some((step, alignment.partner(side, step)?)))
    else {
        return Vec::new();
    };
    let other = side.other();
    let later = alignment.runs[other].around(partner).1.iter().copied().take(MAX_DETOUR);
    let detour = later.take_while(|&later| alignment.partner(other, later).is_none());
    let edited = detour.filter(|&later| alignment.is_edited(other, later));
    [(side, shared), (other, partner)].into_iter().chain(edited.map(|step| (other, step))).collect()
}

/// The pairs of nodes on the way to the output that differ, earliest first.
fn differences(alignment: &Alignment, roots: &[SidedNode]) -> Vec<[NodeId; 2]> {
    let mut pairs = Vec::new();
    walk(alignment, roots, |lead| {
        if let Lead::Node(point, Likeness::Differs(twin)) = lead {
            pairs.push([[point.node, twin], [twin, point.node]][point.side]);
        }
    });
    pairs.sort_unstable();
    pairs
}
