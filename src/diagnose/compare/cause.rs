//! The cause: which change is to blame, how sure that is, and what it did.

use serde::Serialize;

use super::differences::Symptoms;
use super::ranking::{Evidence, Ranked};
use super::{Alignment, Side, SidedNode};
use crate::base::display::abbreviate;
use crate::base::place::Place;
use crate::diagnose::changes::{ChangeId, ChangeKind, ChangeSet};
use crate::traces::trace::{NodeId, Role, StepId};

const MAX_CANDIDATES: usize = 10;

/// What running the test again has shown.
#[derive(Clone, Default)]
pub enum Proof {
    /// Nobody asked.
    #[default]
    Untried,
    /// It passes with these changes undone, and with no fewer of them.
    Confirmed(ChangeSet),
    /// The trials gave no answer, for this reason. It passes with the set undone, if there is one.
    Incomplete(String, Option<ChangeSet>),
    /// No change is to blame, for this reason.
    Refuted(String),
}

#[derive(Clone, Serialize)]
pub struct Cause {
    #[serde(flatten)]
    pub place: Place,
    /// One line for people, such as `half is 28 here, but 11 in the fixed run`.
    pub message: String,
    /// What stands there in the fixed program.
    pub fixed: Option<Place>,
    pub confirmed: bool,
    /// The changes whose undoing made the test pass, this one first.
    pub changes: Vec<ChangedPlace>,
    pub commit: Option<String>,
    #[serde(skip)]
    pub change: Option<ChangeId>,
    /// The step of the buggy run that is nearest to it.
    #[serde(skip)]
    pub step: Option<StepId>,
}

#[derive(Clone, Serialize)]
pub struct ChangedPlace {
    #[serde(flatten)]
    pub place: Place,
    /// Such as ``"`*` was `+`"``.
    pub message: String,
}

#[derive(Default)]
pub struct Finding {
    pub cause: Option<Cause>,
    /// Unless the cause is confirmed, the other changes, likeliest first.
    pub candidates: Vec<ChangedPlace>,
    pub note: Option<String>,
}

/// `ranking` has all changes.
pub fn conclude(
    alignment: &Alignment,
    symptoms: &Symptoms,
    ranking: &[Ranked],
    proof: &Proof,
) -> Finding {
    let changes = &alignment.edits.changes;
    let (within, mut note) = match proof {
        Proof::Untried => (None, None),
        Proof::Confirmed(set) => (Some(set), None),
        Proof::Incomplete(reason, set) => {
            (set.as_ref(), Some(format!("the cause is not confirmed: {reason}")))
        }
        Proof::Refuted(reason) => (None, Some(format!("there is no cause: {reason}"))),
    };
    let counts = |it: &&Ranked| match within {
        Some(set) => set.contains(&it.change),
        None => changes.all[it.change].kind != ChangeKind::Cosmetic,
    };
    let mut ranking: Vec<&Ranked> = ranking.iter().filter(counts).collect();
    // A helper that came or went with the fault is seldom the fault.
    let is_whole = |it: &Ranked| {
        matches!(changes.all[it.change].kind, ChangeKind::Added | ChangeKind::Removed)
    };
    ranking.sort_by_key(|it| within.is_some() && is_whole(it) && it.evidence > Evidence::Declared);
    let listed = ranking.iter().map(|it| &changes.all[it.change]);
    let mut listed: Vec<_> = listed
        .map(|it| ChangedPlace { place: it.place.clone(), message: it.summary.clone() })
        .collect();
    let is_likely =
        |it: &&&Ranked| within.is_some() || ranking.len() == 1 || it.evidence <= Evidence::Lone;
    let mut cause = match ranking.first().filter(is_likely) {
        _ if matches!(proof, Proof::Refuted(_)) => None,
        Some(first) => Some(describe(alignment, symptoms, first)),
        None => without_sources(alignment, symptoms),
    };
    match &mut cause {
        Some(cause) if matches!(proof, Proof::Confirmed(_)) => {
            (cause.confirmed, cause.changes) = (true, std::mem::take(&mut listed));
        }
        Some(cause) => drop(listed.drain(..cause.change.iter().len())),
        None if listed.is_empty() => {
            note = note.or(Some("there is no cause: the two versions do not differ".into()))
        }
        None => {
            let unseen = "there is no cause: the traces show no change that the output depends on";
            match proof {
                Proof::Refuted(_) => {}
                Proof::Incomplete(reason, _) => note = Some(format!("{unseen}, and {reason}")),
                _ => note = Some(unseen.into()),
            }
        }
    }
    listed.truncate(MAX_CANDIDATES);
    Finding { cause, candidates: listed, note }
}

fn describe(alignment: &Alignment, symptoms: &Symptoms, ranked: &Ranked) -> Cause {
    let change = &alignment.edits.changes.all[ranked.change];
    let step = ranked.step.and_then(|(side, step)| match side {
        Side::Buggy => Some(step),
        Side::Fixed => Some(alignment.anchor(side, step)?.1),
    });
    let is_here = |step: StepId| {
        alignment.facts(Side::Buggy, step).edits.contains(&ranked.change)
            && change.kind != ChangeKind::Constant
    };
    let differences = &symptoms.differences;
    let step_of =
        |nodes: &[NodeId; 2]| alignment.runs[Side::Buggy].flow().node(nodes[Side::Buggy]).step;
    let has_value = |nodes: &&[NodeId; 2]| {
        alignment.runs[Side::Buggy].flow().node(nodes[Side::Buggy]).role != Role::Branch
    };
    let own = differences.iter().find(|it| is_here(step_of(it)));
    let mut later = differences.iter().filter(|it| step.is_none_or(|step| step_of(it) >= step));
    let first = own.or(later.clone().next());
    // A branch says little, so the first value that it changed follows it.
    let value = first
        .filter(|it| !has_value(it))
        .and_then(|first| later.find(|it| *it > first && has_value(it)));
    let effects = first
        .into_iter()
        .chain(value)
        .map(|nodes| effect(alignment, *nodes, is_here(step_of(nodes))));
    let effects = effects.collect::<Vec<_>>().join(", and then ");
    let message = if effects.is_empty() {
        change.summary.clone()
    } else {
        format!("{}: {effects}", change.summary)
    };
    let (mut place, mut fixed) = (change.place.clone(), change.fixed.clone());
    // Only the run knows the number of an anonymous class.
    let ran_in = ranked.step.map(|(side, step)| alignment.runs[side].class_of(step));
    let is_inner =
        |class: &&str| class.strip_prefix(&place.class).is_some_and(|it| it.starts_with('$'));
    if let Some(class) = ran_in.filter(is_inner).filter(|_| change.kind != ChangeKind::Constant) {
        std::iter::once(&mut place).chain(&mut fixed).for_each(|it| it.class = class.into());
    }
    Cause {
        place,
        message,
        fixed,
        confirmed: false,
        changes: Vec::new(),
        commit: None,
        change: Some(ranked.change),
        step,
    }
}

/// With no source to compare, the best answer is where the runs first differ.
fn without_sources(alignment: &Alignment, symptoms: &Symptoms) -> Option<Cause> {
    let nodes = *symptoms.differences.first()?;
    let steps = Side::BOTH.map(|side| alignment.step_of(SidedNode { side, node: nodes[side] }));
    let lacks_source =
        Side::BOTH.iter().any(|&side| alignment.runs[side].file_of(steps[side]).is_none());
    let [place, fixed] = Side::BOTH.map(|side| alignment.runs[side].place_of(steps[side]));
    let is_one_tree = alignment.runs[0].sources.tree().is_same(alignment.runs[1].sources.tree());
    (lacks_source || is_one_tree).then(|| Cause {
        place,
        message: effect(alignment, nodes, true),
        fixed: Some(fixed).filter(|_| !is_one_tree),
        confirmed: false,
        changes: Vec::new(),
        commit: None,
        change: None,
        step: Some(steps[Side::Buggy]),
    })
}

fn effect(alignment: &Alignment, nodes: [NodeId; 2], is_here: bool) -> String {
    let buggy = alignment.runs[Side::Buggy];
    let node = buggy.flow().node(nodes[Side::Buggy]);
    let [own, fixed] = Side::BOTH.map(|side| {
        let run = alignment.runs[side];
        abbreviate(&run.flow().node(nodes[side]).value.show(&run.trace.symbols).unwrap_or_default())
    });
    let class = buggy.class_of(node.step).rsplit('.').next().unwrap_or_default();
    let at = if is_here {
        "here".into()
    } else {
        format!("at {class}:{}", buggy.trace.site_of(node.step).line)
    };
    match node.role {
        Role::Branch => format!("the branch {at} goes another way than in the fixed run"),
        Role::Stored(name) => {
            format!("{} is {own} {at}, but {fixed} in the fixed run", &buggy.trace.symbols[name])
        }
        Role::Returned => format!(
            "{} returns {own} {at}, but {fixed} in the fixed run",
            buggy.method_of(node.step)
        ),
        _ => format!("{own} is stored {at}, but {fixed} in the fixed run"),
    }
}
