//! Orders the changes by what the two runs say about each.

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::differences::{Lead, Symptoms, walk};
use super::{Alignment, Likeness, Side, SidedNode};
use crate::diagnose::changes::{Change, ChangeId, ChangeKind};
use crate::traces::trace::{Access, Role, StepId, Value};

/// Why a change may be the cause, the strongest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Its line was given what its partner was given, and made something else.
    Differs,
    /// Only one run has its line, which made a new value or jumped.
    Novel,
    /// The output depends on its line, whose values cannot be compared.
    Unclear,
    /// It lies right after the branch where the runs part.
    Adjacent,
    /// It only passed on a difference: in what it read, or in whether it ran.
    Infected,
    /// It declares a method in which the runs differ, or a name on the line where they first do.
    Declared,
    /// It is in a resource that the run names.
    Named,
    /// Its line ran in one run only, but no dependence on it was seen.
    Lone,
    /// It is in the declaration of something that the run used, which libraries may read.
    Used,
    Ran,
    /// It is in a resource or a build file.
    Outside,
    /// It is in a method that ran, or is named like one.
    Nearby,
    /// It is in a class that was loaded.
    Loaded,
    Unseen,
}

#[derive(Clone, Copy)]
pub struct Ranked {
    pub change: ChangeId,
    pub evidence: Evidence,
    /// The step at which that showed.
    pub step: Option<(Side, StepId)>,
}

/// How many new helpers may lie between an edited line and its effect.
const MAX_CLIMB: usize = 50;

struct Ranker<'a> {
    alignment: &'a Alignment<'a>,
    /// With the order in which each was found, which breaks ties.
    best: IndexVec<ChangeId, Option<(Ranked, usize)>>,
    found: usize,
}

/// All changes, likeliest first.
pub fn rank(alignment: &Alignment, symptoms: &Symptoms) -> Vec<Ranked> {
    let changes = &alignment.edits.changes;
    let mut ranker = Ranker { alignment, best: index_vec![None; changes.all.len()], found: 0 };
    if let Some(nodes) = symptoms.differences.first() {
        let points = Side::BOTH.map(|side| SidedNode { side, node: nodes[side] });
        ranker.follow(&points);
        ranker.note_declarations(alignment.step_of(points[0]));
    }
    // Where the first walk met every change, a second has little to add.
    if ranker.best.iter().any(Option::is_none) {
        ranker.follow(&symptoms.roots);
    }
    ranker.note_what_ran();
    ranker.note_what_was_used();
    let mut all: Vec<_> = ranker.best.into_iter().flatten().collect();
    all.sort_by_key(|(it, order)| (it.evidence, *order));
    all.into_iter().map(|(ranked, _)| ranked).collect()
}

impl Ranker<'_> {
    fn credit(&mut self, change: ChangeId, evidence: Evidence, step: Option<(Side, StepId)>) {
        if self.best[change].is_none_or(|(known, _)| evidence < known.evidence) {
            self.best[change] = Some((Ranked { change, evidence, step }, self.found));
            self.found += 1;
        }
    }

    /// A method that only one version has does nothing until an edited line calls it.
    fn credit_step(&mut self, (side, step): (Side, StepId), evidence: Evidence) {
        let alignment = self.alignment;
        let is_whole = |id: &ChangeId| alignment.edits.changes.all[*id].is_whole();
        let (mut helpers, mut has_call) = (Vec::new(), false);
        for step in alignment.runs[side].stack(step).take(MAX_CLIMB) {
            let edits = &alignment.facts(side, step).edits;
            for &id in edits.iter().filter(|id| !is_whole(id)) {
                has_call = true;
                self.credit(id, evidence, Some((side, step)));
            }
            let Some(&whole) = edits.first().filter(|_| !has_call) else { break };
            helpers.push((whole, step));
        }
        for (depth, (whole, step)) in helpers.into_iter().rev().enumerate() {
            let is_entry = depth == 0 && !has_call;
            self.credit(
                whole,
                if is_entry { evidence } else { evidence.max(Evidence::Declared) },
                Some((side, step)),
            );
        }
    }

    fn follow(&mut self, starts: &[SidedNode]) {
        let alignment = self.alignment;
        walk(alignment, starts, |lead| {
            let (side, step) = match lead {
                Lead::Node(point, _) => (point.side, alignment.step_of(point)),
                Lead::Jump(side, step) | Lead::Arm(side, step) => (side, step),
            };
            let is_same = matches!(lead, Lead::Node(_, Likeness::Same));
            for &id in alignment.facts(side, step).nearby.iter().filter(|_| !is_same) {
                let change = &alignment.edits.changes.all[id];
                let method = alignment.runs[side].method_of(step);
                if change.kind == ChangeKind::Header && change.names.iter().any(|it| it == method) {
                    self.credit(id, Evidence::Declared, Some((side, step)));
                }
            }
            if is_same || !alignment.is_edited(side, step) {
                return;
            }
            let is_extra_visit =
                alignment.partner(side, step).is_none() && alignment.line_ran_in_both(side, step);
            let evidence = match lead {
                Lead::Jump(..) => Evidence::Novel,
                _ if is_extra_visit || alignment.read_differently(side, step) => Evidence::Infected,
                Lead::Arm(..) => Evidence::Adjacent,
                Lead::Node(_, Likeness::Differs(_)) => Evidence::Differs,
                Lead::Node(point, _) if is_novel(alignment, point) => Evidence::Novel,
                Lead::Node(..) => Evidence::Unclear,
            };
            self.credit_step((side, step), evidence);
        });
    }

    /// A line that was not edited may do something else because a name on it means something else.
    fn note_declarations(&mut self, parting: StepId) {
        let Alignment { runs, edits, .. } = self.alignment;
        let run = runs[Side::Buggy];
        let Some(file) = run.file_of(parting) else { return };
        let words: Vec<_> =
            crate::lang::java::words(file.line(run.trace.site_of(parting).line)).collect();
        let nearby = &self.alignment.facts(Side::Buggy, parting).nearby;
        let is_named = |name: &str| words.contains(&name);
        for (id, Change { kind, place, names, declares, .. }) in edits.changes.all.iter_enumerated()
        {
            let is_meant = match kind {
                ChangeKind::Header | ChangeKind::Field => {
                    place.class.rsplit(['.', '$']).next().is_some_and(is_named)
                        || place.class.starts_with(&file.key) && names.iter().any(|it| is_named(it))
                }
                _ => nearby.contains(&id) && declares.iter().any(|it| is_named(it)),
            };
            if is_meant {
                self.credit(id, Evidence::Declared, Some((Side::Buggy, parting)));
            }
        }
    }

    /// The latest first, counting from the end of each run.
    fn note_what_ran(&mut self) {
        let alignment = self.alignment;
        for side in Side::BOTH {
            let mut seen = FxHashSet::default();
            for (id, step) in alignment.runs[side].trace.steps.iter_enumerated().rev() {
                let facts = alignment.facts(side, id);
                if facts.edits.is_empty() && facts.nearby.is_empty() || !seen.insert(step.site) {
                    continue;
                }
                let is_lone = !alignment.line_ran_in_both(side, id);
                self.credit_step((side, id), if is_lone { Evidence::Lone } else { Evidence::Ran });
                for &change in facts.nearby.iter().chain(&facts.edits) {
                    let is_header = alignment.edits.changes.all[change].kind == ChangeKind::Header;
                    self.credit(
                        change,
                        if is_header { Evidence::Used } else { Evidence::Nearby },
                        None,
                    );
                }
            }
        }
    }

    fn note_what_was_used(&mut self) {
        let Alignment { runs, edits, .. } = self.alignment;
        let lines = runs.iter().flat_map(|run| {
            let sites = run.trace.sites.iter_enumerated();
            sites.filter_map(|(id, site)| Some(run.sources.of_site(id)?.line(site.line)))
        });
        let words: FxHashSet<&str> = lines.flat_map(crate::lang::java::words).collect();
        let is_known = |name: &str| {
            words.contains(name) || runs.iter().any(|run| run.trace.symbols.find(name).is_some())
        };
        let loaded: FxHashSet<String> = runs
            .iter()
            .flat_map(|run| {
                let stamped = run.trace.stamps.iter().map(|it| it.key.clone());
                stamped.chain(run.sources.all().into_iter().map(|it| it.key.clone()))
            })
            .collect();
        for (id, change) in edits.changes.all.iter_enumerated() {
            let Change { kind, names, files, .. } = change;
            let mut versions = edits.changes.files[files[Side::Buggy]].versions.iter().flatten();
            let is_named = names.iter().any(|name| !name.is_empty() && is_known(name));
            let evidence = match kind {
                ChangeKind::Cosmetic => Evidence::Unseen,
                ChangeKind::Resource if !versions.clone().any(|it| it.may_be_read()) => {
                    Evidence::Unseen
                }
                ChangeKind::Resource if is_named && !change.lines[Side::Fixed].is_empty() => {
                    Evidence::Named
                }
                ChangeKind::Resource | ChangeKind::Build => Evidence::Outside,
                // The compiler copies a constant, so its class need not load.
                _ if !versions.any(|it| loaded.contains(&it.key())) => match kind {
                    ChangeKind::Constant | ChangeKind::Header => Evidence::Loaded,
                    _ => Evidence::Unseen,
                },
                ChangeKind::Header
                | ChangeKind::Field
                | ChangeKind::Constant
                | ChangeKind::Reordered
                    if is_named =>
                {
                    Evidence::Used
                }
                ChangeKind::Field
                | ChangeKind::Constant
                | ChangeKind::Reordered
                | ChangeKind::Header
                | ChangeKind::Renamed => Evidence::Nearby,
                ChangeKind::Added | ChangeKind::Removed if is_named => Evidence::Nearby,
                _ => Evidence::Loaded,
            };
            self.credit(id, evidence, None);
        }
    }
}

/// Whether a node changed a library's object where the other run did not, or handed on a value that
/// the other run has nowhere nearby. A new local is no such value: most come from harmless edits.
fn is_novel(alignment: &Alignment, SidedNode { side, node: id }: SidedNode) -> bool {
    const NEARBY: usize = 10;
    let (run, other) = (alignment.runs[side], alignment.runs[side.other()]);
    let node = run.flow().node(id);
    let is_lone = alignment.partner(side, node.step).is_none();
    if is_lone && run.trace.library_writes.binary_search_by_key(&node.step, |it| it.0).is_ok() {
        return true;
    }
    let is_local = |write: Access| write.node == Some(id) && write.location.is_in_frame();
    let is_a_result = matches!(node.role, Role::Stored(_) | Role::StoredElement | Role::Returned);
    if !is_a_result || run.trace.writes(node.step).take(NEARBY * NEARBY).any(is_local) {
        return false;
    }
    let mut earlier = run.back_from(node.step).take(NEARBY * NEARBY);
    let Some(partner) = earlier.find_map(|step| alignment.partner(side, step)) else { return true };
    let steps = std::iter::once(&partner).chain(other.around(partner).1.iter().take(NEARBY));
    let mut values = steps
        .flat_map(|&step| other.nodes_of(step).iter().take(NEARBY * NEARBY))
        .map(|&twin| other.flow().node(twin).value);
    !matches!(node.value, Value::Unknown | Value::Object(..))
        && !values.any(|value| alignment.are_equal(side, node.value, value) == Some(true))
}
