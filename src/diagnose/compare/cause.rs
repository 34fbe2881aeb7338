//! The cause: which change is to blame, how sure that is, and what it did.

use serde::Serialize;

use super::differences::Symptoms;
use super::ranking::Ranked;
use super::{Alignment, Contrast, Flakiness, RunCount, Side, SidedNode};
use crate::base::display::abbreviate_both;
use crate::base::place::Place;
use crate::diagnose::changes::{ChangeId, ChangeKind, ChangeSet};
use crate::traces::trace::{NodeId, Role, StepId};

/// A set of this many changes is taken for a rewrite.
pub const REWRITE: usize = 16;
const MAX_CANDIDATES: usize = 10;
const REWRITTEN: &str = "the code was rewritten, and only undoing most of that mends the test. The fault may be anywhere in the new code";
const UNSEEN: &str = "there is no cause: the traces show no change that the output depends on";
/// How many of the differences after a cause are kept for its story.
const MAX_EFFECTS: usize = 100;

/// What running the test again has shown.
#[derive(Clone, Default)]
pub enum Proof {
    /// Nobody asked.
    #[default]
    Untried,
    Confirmed(Mend),
    /// The trials gave no answer, for this reason. It passes with the mend, if there is one.
    Incomplete(String, Option<Mend>),
    /// No change can be blamed, for this reason.
    Refuted(String),
    /// It has both failed and passed, with no change at all.
    Flaky(Flakiness),
}

/// The test passes with these changes undone and, unless they are a rewrite, with no fewer of them.
#[derive(Clone, Default)]
pub struct Mend {
    pub undone: ChangeSet,
    /// Those of them without which the others would not compile.
    pub along: ChangeSet,
    /// The leading changes of other sets that make it pass.
    pub alternatives: Vec<ChangeId>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    pub kind: CauseKind,
    #[serde(flatten)]
    pub place: Place,
    /// One line for people: the `edit`, and then the `effect`.
    pub message: String,
    /// What stands there in the good version.
    pub fixed: Option<Place>,
    pub confirmed: bool,
    /// The changes whose undoing made the test pass, this one first.
    pub changes: Vec<ChangedPlace>,
    pub alternatives: Vec<ChangedPlace>,
    pub commit: Option<String>,
    /// The first line of that commit's message.
    pub subject: Option<String>,
    /// The earlier tests after which it fails.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub polluters: Vec<String>,
    /// The earlier tests without which it fails.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub leans_on: Vec<String>,
    /// How often it failed by chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<RunCount>,
    /// Such as ``"`a * b` was `a + b`"``. Either of the two may be empty.
    #[serde(skip)]
    pub edit: String,
    /// Such as `half is 28 here, but 11 in the good run`.
    #[serde(skip)]
    pub effect: String,
    #[serde(skip)]
    pub change: Option<ChangeId>,
    /// The step of today's run that is nearest to it.
    #[serde(skip)]
    pub step: Option<StepId>,
    /// Today's nodes that differ from the good run's, from that step on.
    #[serde(skip)]
    pub differences: Vec<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CauseKind {
    Change,
    Order,
    Chance,
}

#[derive(Clone, Serialize)]
pub struct ChangedPlace {
    #[serde(flatten)]
    pub place: Place,
    /// Such as ``"`*` was `+`"``.
    pub message: String,
    /// Whether it was undone only so that another would compile.
    #[serde(skip)]
    pub goes_along: bool,
}

#[derive(Default)]
pub struct Finding {
    pub cause: Option<Cause>,
    /// Unless the cause is confirmed, the other changes, likeliest first.
    pub candidates: Vec<ChangedPlace>,
    pub note: Option<String>,
}

impl Mend {
    pub fn needed(&self) -> impl Iterator<Item = ChangeId> {
        self.undone.difference(&self.along).copied()
    }
}

impl Cause {
    pub fn is_rewrite(&self) -> bool {
        self.changes.len() >= REWRITE
    }

    pub(super) fn new(place: Place, fixed: Option<Place>, edit: String, effect: String) -> Self {
        let separator = if edit.is_empty() || effect.is_empty() { "" } else { ": " };
        let (changes, alternatives, commit, subject, change, step, differences) =
            Default::default();
        Self {
            kind: CauseKind::Change,
            place,
            message: format!("{edit}{separator}{effect}"),
            fixed,
            confirmed: false,
            changes,
            alternatives,
            commit,
            subject,
            polluters: Vec::new(),
            leans_on: Vec::new(),
            runs: None,
            edit,
            effect,
            change,
            step,
            differences,
        }
    }
}

impl Contrast<'_> {
    pub fn conclude(&self, proof: &Proof) -> Finding {
        let (alignment, symptoms) = (self.alignment, &self.suspicion.symptoms);
        let (changes, proof) = (self.changes(), self.suspicion.foregone.as_ref().unwrap_or(proof));
        let (mend, mut note) = match proof {
            Proof::Flaky(flakiness) => {
                let cause = flakiness.cause(alignment, symptoms);
                let note = cause.is_none().then(|| flakiness.to_string());
                return Finding { cause, candidates: Vec::new(), note };
            }
            Proof::Untried => (None, None),
            Proof::Confirmed(mend) => (Some(mend), None),
            Proof::Incomplete(reason, mend) => {
                (mend.as_ref(), Some(format!("the cause is not confirmed: {reason}")))
            }
            Proof::Refuted(reason) => (None, Some(format!("there is no cause: {reason}"))),
        };
        let mut order = mend.map_or_else(|| self.order(), |it| self.in_order(it));
        order.retain(|&id| mend.is_some() || changes.all[id].kind != ChangeKind::Cosmetic);
        let list = |ids: &[ChangeId]| {
            let listed = ids.iter().map(|id| ChangedPlace {
                place: changes.all[*id].place.clone(),
                message: changes.all[*id].summary.clone(),
                goes_along: mend.is_some_and(|it| it.along.contains(id)),
            });
            listed.collect::<Vec<_>>()
        };
        let mut listed = list(&order);
        let is_likely = |&&id: &&ChangeId| {
            mend.is_some() || self.has_good_run() && (order.len() == 1 || self.is_likely(id))
        };
        let mut cause = match order.first().filter(is_likely) {
            _ if matches!(proof, Proof::Refuted(_)) => None,
            Some(&first) => Some(describe(alignment, symptoms, self.ranked(first))),
            None => without_sources(alignment, symptoms),
        };
        match (&mut cause, proof) {
            (Some(cause), Proof::Confirmed(mend)) => {
                (cause.confirmed, cause.changes) = (true, std::mem::take(&mut listed));
                cause.alternatives = list(&mend.alternatives);
                note = cause.is_rewrite().then(|| REWRITTEN.into());
            }
            (Some(cause), _) => drop(listed.drain(..cause.change.iter().len())),
            (None, Proof::Refuted(_)) => {}
            (None, _) if listed.is_empty() => {
                note = note.or(Some("there is no cause: the two versions do not differ".into()))
            }
            (None, _) if !self.has_good_run() => {}
            (None, Proof::Incomplete(reason, _)) => note = Some(format!("{UNSEEN}, and {reason}")),
            (None, _) => note = Some(UNSEEN.into()),
        }
        listed.truncate(MAX_CANDIDATES);
        Finding { cause, candidates: listed, note }
    }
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
    let after = first.into_iter().chain(later.clone()).take(MAX_EFFECTS);
    let differences = after.map(|it| it[Side::Buggy]).collect();
    // A branch says little, so the first value that it changed follows it.
    let value = first
        .filter(|it| !has_value(it))
        .and_then(|first| later.find(|it| *it > first && has_value(it)));
    let effects = first
        .into_iter()
        .chain(value)
        .map(|nodes| effect(alignment, *nodes, is_here(step_of(nodes))));
    let effects = effects.collect::<Vec<_>>().join(", and then ");
    let (mut place, mut fixed) = (change.place.clone(), change.fixed.clone());
    // Only the run knows the number of an anonymous class.
    let ran_in = ranked.step.map(|(side, step)| alignment.runs[side].class_of(step));
    let is_inner =
        |class: &&str| class.strip_prefix(&place.class).is_some_and(|it| it.starts_with('$'));
    if let Some(class) = ran_in.filter(is_inner).filter(|_| change.kind != ChangeKind::Constant) {
        std::iter::once(&mut place).chain(&mut fixed).for_each(|it| it.class = class.into());
    }
    let cause = match crash_in_new_code(alignment, ranked.change) {
        Some(crash) => {
            let today = alignment.runs[Side::Buggy];
            let class = place.class.rsplit('.').next().unwrap_or_default();
            let effect = format!(
                "it throws here, called from {class}:{}, where {}",
                place.line, change.summary
            );
            let edit = format!("`{}()` is new", today.method_of(crash));
            Cause { step: Some(crash), ..Cause::new(today.place_of(crash), None, edit, effect) }
        }
        None => Cause { step, ..Cause::new(place, fixed, change.summary.clone(), effects) },
    };
    Cause { change: Some(ranked.change), differences, ..cause }
}

/// The step in a new method at which today's run crashed, if the line of a change has called that method.
fn crash_in_new_code(alignment: &Alignment, call: ChangeId) -> Option<StepId> {
    let run = alignment.runs[Side::Buggy];
    let crash = run.flow().step_of(run.flow().crash.as_ref()?.node);
    let edits = |step| &alignment.facts(Side::Buggy, step).edits;
    let is_new = |&step: &StepId| {
        edits(step).iter().any(|&id| alignment.edits.changes.all[id].kind == ChangeKind::Added)
    };
    let inner = run.stack(crash).find(is_new)?;
    let mut callers = run.stack(inner).skip_while(is_new);
    edits(callers.next()?).contains(&call).then_some(inner)
}

/// With no source to compare, the best answer is where the runs first differ.
fn without_sources(alignment: &Alignment, symptoms: &Symptoms) -> Option<Cause> {
    let nodes = *symptoms.differences.first()?;
    let steps = Side::BOTH.map(|side| alignment.step_of(SidedNode { side, node: nodes[side] }));
    let lacks_source =
        Side::BOTH.iter().any(|&side| alignment.runs[side].file_of(steps[side]).is_none());
    let [place, fixed] = Side::BOTH.map(|side| alignment.runs[side].place_of(steps[side]));
    let is_one_tree = alignment.runs[0].sources.tree().is_same(alignment.runs[1].sources.tree());
    let (fixed, effect) = (Some(fixed).filter(|_| !is_one_tree), effect(alignment, nodes, true));
    let cause = Cause::new(place, fixed, String::new(), effect);
    (lacks_source || is_one_tree).then(|| Cause { step: Some(steps[Side::Buggy]), ..cause })
}

pub(super) fn effect(alignment: &Alignment, nodes: [NodeId; 2], is_here: bool) -> String {
    let buggy = alignment.runs[Side::Buggy];
    let node = buggy.flow().node(nodes[Side::Buggy]);
    let [own, fixed] = Side::BOTH.map(|side| {
        let run = alignment.runs[side];
        run.flow().node(nodes[side]).value.show(&run.trace.symbols).unwrap_or_default()
    });
    let [own, fixed] = abbreviate_both([&own, &fixed]);
    let class = buggy.class_of(node.step).rsplit('.').next().unwrap_or_default();
    let at = if is_here {
        "here".into()
    } else {
        format!("at {class}:{}", buggy.trace.site_of(node.step).line)
    };
    match node.role {
        Role::Branch => format!("the branch {at} goes another way than in the good run"),
        Role::Stored(name) => {
            format!("{} is {own} {at}, but {fixed} in the good run", &buggy.trace.symbols[name])
        }
        Role::Returned => format!(
            "{} returns {own} {at}, but {fixed} in the good run",
            buggy.method_of(node.step)
        ),
        _ => format!("{own} is stored {at}, but {fixed} in the good run"),
    }
}
