//! Where two runs first part on the way to the output.
//!
//! The search goes back from the output through both runs and stops wherever they agree, so an edit
//! whose effect died out is never reached. Of the differences that it meets, the earliest is the
//! symptom. The cause is the nearest edited line that leads to the symptom.

use std::collections::VecDeque;

use oxc_index::{IndexSlice, IndexVec, index_vec};
use serde::Serialize;

use super::{Alignment, Likeness, Side, SidedNode};
use crate::base::display::abbreviate;
use crate::base::place::Place;
use crate::trace::{NodeId, Role, StepId, Value};

#[derive(Clone, Serialize)]
pub struct Cause {
    #[serde(flatten)]
    pub place: Place,
    /// One line for people, such as `half is 28 here, and 11 in the fixed run`.
    pub message: String,
    /// What stands there in the fixed program.
    pub fixed: Option<Place>,
}

/// The cause, and the step of the buggy run nearest to it. `outputs` are the nodes of the output in
/// each run, and `output_step` is where the buggy run produced it.
pub fn find(
    alignment: &Alignment,
    outputs: &[Vec<NodeId>; 2],
    output_step: StepId,
) -> Option<(Cause, StepId)> {
    let roots =
        Side::BOTH.map(|side| outputs[side].iter().map(move |&node| SidedNode { side, node }));
    let roots: Vec<SidedNode> = roots.into_iter().flatten().collect();
    let symptom = earliest_difference(alignment, &roots);
    let starts = symptom.map_or(roots, |[buggy, fixed]| {
        vec![
            SidedNode { side: Side::Buggy, node: buggy },
            SidedNode { side: Side::Fixed, node: fixed },
        ]
    });
    let symptom_step = starts.first().map_or(output_step, |&start| {
        buggy_step(alignment, start.side, alignment.step_of(start)).unwrap_or(output_step)
    });
    let (side, step) = nearest_edit(alignment, &starts)
        .or_else(|| latest_lone_edit(alignment, symptom_step))
        .or(symptom.map(|_| (Side::Buggy, symptom_step)))?;
    let near = buggy_step(alignment, side, step)?;
    let [place, fixed] = places(alignment, side, step);
    let place = place.unwrap_or_else(|| alignment.runs[Side::Buggy].place_of(near));
    let message = describe(alignment, side, step, symptom);
    Some((Cause { place, message, fixed }, near))
}

fn buggy_step(alignment: &Alignment, side: Side, step: StepId) -> Option<StepId> {
    if side == Side::Buggy { Some(step) } else { Some(alignment.anchor(Side::Fixed, step)?.1) }
}

/// What the search comes across.
enum Lead {
    Node(SidedNode, Likeness),
    /// An edited step of one run, such as a `break`, after which the other run went on alone.
    Jump(Side, StepId),
    /// Where a branch that differs went next. An edit there can have moved its target.
    Arm(Side, StepId),
}

/// Visits what `starts` depend on, nearest first, without passing a node that the runs share.
fn search(alignment: &Alignment, starts: &[SidedNode], mut visit: impl FnMut(Lead)) {
    let mut seen: [IndexVec<NodeId, _>; 2] =
        alignment.runs.map(|run| index_vec![false; run.flow().nodes().len()]);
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
            && alignment.runs[side].flow().node(node).role == Role::Branch;
        if let Some(&next) = alignment.runs[side].around(step).1.first().filter(|_| has_parted) {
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
    let edited = detour.filter(|&later| alignment.edit(other, later).is_some());
    [(side, shared), (other, partner)].into_iter().chain(edited.map(|step| (other, step))).collect()
}

fn earliest_difference(alignment: &Alignment, roots: &[SidedNode]) -> Option<[NodeId; 2]> {
    let mut earliest: Option<[NodeId; 2]> = None;
    search(alignment, roots, |lead| {
        if let Lead::Node(point, Likeness::Differs(twin)) = lead {
            let pair =
                if point.side == Side::Buggy { [point.node, twin] } else { [twin, point.node] };
            earliest = Some(earliest.map_or(pair, |earliest| earliest.min(pair)));
        }
    });
    earliest
}

/// How well an edited step serves as the cause, best first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    /// It was given what its partner was given, and made something else.
    Differs,
    /// Only one run has it, and it made a new value or jumped.
    Novel,
    Unclear,
    /// It lies right after the branch where the runs part.
    Adjacent,
    /// It only passed on a difference: in what it read, or in whether it ran.
    Infected,
    Agrees,
}

/// Of the edited steps with the best evidence, the nearest.
fn nearest_edit(alignment: &Alignment, starts: &[SidedNode]) -> Option<(Side, StepId)> {
    let mut best: Option<(Evidence, (Side, StepId))> = None;
    search(alignment, starts, |lead| {
        let (side, step) = match lead {
            Lead::Node(point, _) => (point.side, alignment.step_of(point)),
            Lead::Jump(side, step) | Lead::Arm(side, step) => (side, step),
        };
        if alignment.edit(side, step).is_none() || matches!(best, Some((Evidence::Differs, _))) {
            return;
        }
        let is_extra_visit =
            alignment.partner(side, step).is_none() && alignment.line_ran_in_both(side, step);
        let evidence = match lead {
            Lead::Jump(..) => Evidence::Novel,
            Lead::Node(_, Likeness::Same) => Evidence::Agrees,
            _ if is_extra_visit || alignment.read_differently(side, step) => Evidence::Infected,
            Lead::Arm(..) => Evidence::Adjacent,
            Lead::Node(_, Likeness::Differs(_)) => Evidence::Differs,
            Lead::Node(point, _) if is_novel(alignment, point) => Evidence::Novel,
            Lead::Node(..) => Evidence::Unclear,
        };
        if best.is_none_or(|(old, _)| evidence < old) {
            best = Some((evidence, (side, step)));
        }
    });
    best.map(|(_, found)| found)
}

/// Whether a node made a value that the other run has nowhere nearby. A value that is there under
/// another name comes from a harmless edit, such as a new temporary variable.
fn is_novel(alignment: &Alignment, point: SidedNode) -> bool {
    const NEARBY: usize = 10;
    let node = alignment.runs[point.side].flow().node(point.node);
    let mut earlier = alignment.runs[point.side].back_from(node.step).take(NEARBY * NEARBY);
    let Some(partner) = earlier.find_map(|step| alignment.partner(point.side, step)) else {
        return true;
    };
    let other = alignment.runs[point.side.other()];
    let steps = std::iter::once(&partner).chain(other.around(partner).1.iter().take(NEARBY));
    let mut values = steps
        .flat_map(|&step| other.nodes_of(step).iter().take(100))
        .map(|&twin| other.flow().node(twin).value);
    let is_comparable = !matches!(node.value, Value::Unknown | Value::Object(..));
    let is_a_result = matches!(node.role, Role::Stored(_) | Role::StoredElement | Role::Returned);
    is_a_result
        && is_comparable
        && !values.any(|value| alignment.are_equal(point.side, node.value, value) == Some(true))
}

/// The last edited step before the symptom that only one run took, such as a `break`, which leaves
/// no value to follow. Failing that, the last edited step of all.
fn latest_lone_edit(alignment: &Alignment, symptom: StepId) -> Option<(Side, StepId)> {
    let ends = [Some(symptom), alignment.anchor(Side::Buggy, symptom).map(|(_, partner)| partner)];
    let latest = |must_be_lone: bool| {
        let found = Side::BOTH.into_iter().filter_map(|side| {
            let fits = |&step: &StepId| {
                alignment.edit(side, step).is_some()
                    && !(must_be_lone && alignment.partner(side, step).is_some())
            };
            Some((side, (0..=ends[side]?.index()).map(StepId::new).rfind(fits)?))
        });
        found.min_by_key(|&(side, step)| ends[side].map(|end| end - step))
    };
    latest(true).or_else(|| latest(false))
}

/// The line of a step, or of the edit behind it, in the buggy and in the fixed source.
fn places(alignment: &Alignment, side: Side, step: StepId) -> [Option<Place>; 2] {
    let run = alignment.runs[side];
    let mut places = [None, None];
    match alignment.edit(side, step) {
        Some(edit) => {
            let is_own_file = run.file_of(step).is_some_and(|file| file.key == edit.file.key);
            let class = if is_own_file { run.class_of(step) } else { &edit.file.key };
            places[side] = Some(edit.file.line_place(class, edit.line));
            let other_file = alignment.runs[side.other()].sources.of_class(&edit.file.key);
            let other_line =
                alignment.edits.map(side, &edit.file).map(|map| map.nearest(edit.line));
            places[side.other()] =
                other_file.zip(other_line).map(|(file, line)| file.line_place(class, line));
        }
        None => {
            places[side] = Some(run.place_of(step));
            places[side.other()] = alignment
                .partner(side, step)
                .map(|partner| alignment.runs[side.other()].place_of(partner));
        }
    }
    places
}

fn describe(
    alignment: &Alignment,
    side: Side,
    step: StepId,
    symptom: Option<[NodeId; 2]>,
) -> String {
    let only = match (alignment.partner(side, step), side) {
        (Some(_), _) => None,
        (None, Side::Buggy) => Some("only the buggy run does this"),
        (None, _) => Some("the fixed run does more here"),
    };
    let Some(nodes) = symptom else { return only.unwrap_or("the runs part here").into() };
    let buggy = alignment.runs[Side::Buggy];
    let node = buggy.flow().node(nodes[Side::Buggy]);
    let [own, fixed] = Side::BOTH.map(|side| {
        let run = alignment.runs[side];
        abbreviate(&run.flow().node(nodes[side]).value.show(&run.trace.symbols).unwrap_or_default())
    });
    let is_here = alignment.step_of(SidedNode { side, node: nodes[side] }) == step;
    let site = buggy.trace.site_of(node.step);
    let at = if is_here {
        "here".into()
    } else {
        format!("at {}:{}", buggy.class_of(node.step), site.line)
    };
    let effect = match node.role {
        Role::Branch => format!("the branch {at} goes another way than in the fixed run"),
        Role::Stored(name) => {
            format!("{} is {own} {at}, but {fixed} in the fixed run", &buggy.trace.symbols[name])
        }
        Role::Returned => format!(
            "{} returns {own} {at}, but {fixed} in the fixed run",
            buggy.method_of(node.step)
        ),
        _ => format!("{own} is stored {at}, but {fixed} in the fixed run"),
    };
    only.map_or(effect.clone(), |only| format!("{only}, so {effect}"))
}
