//! What the two traces say about each change, for those who prove a cause and those who tell it.

use oxc_index::IndexVec;

use super::differences::{self, Symptoms};
use super::ranking::{self, Evidence, Ranked};
use super::{Alignment, Mend, Proof, Side};
use crate::diagnose::changes::{ChangeId, ChangeKind, Changes};
use crate::traces::trace::{NodeId, Run, StepId, Verdict};

/// The changes in order of suspicion, by the traces alone.
pub struct Suspicion {
    pub(super) symptoms: Symptoms,
    pub(super) ranking: Vec<Ranked>,
    /// The place of each change in the ranking.
    ranks: IndexVec<ChangeId, usize>,
    /// The step at which today's run made its output.
    output: Option<StepId>,
    /// Set if the two verdicts leave nothing for trials to show.
    pub foregone: Option<Proof>,
}

#[derive(Clone, Copy)]
pub struct Contrast<'a> {
    pub alignment: &'a Alignment<'a>,
    pub suspicion: &'a Suspicion,
}

impl Suspicion {
    /// `output` is the step at which today's run made its output, and that output's nodes in each run.
    pub fn rank(alignment: &Alignment, output: Option<(StepId, &[Vec<NodeId>; 2])>) -> Self {
        let symptoms = output
            .map(|(step, nodes)| differences::symptoms(alignment, step, nodes))
            .unwrap_or_default();
        let foregone = match alignment.runs.map(|run| &run.trace.verdict) {
            [Verdict::Failed(_) | Verdict::CutShort(_), Verdict::Failed(_)] => {
                Some(Proof::Refuted("the test fails in the good version too".into()))
            }
            [_, Verdict::Skipped(_)] => {
                Some(Proof::Refuted("the good version skips the test".into()))
            }
            [today, _] if today.is_bad() => None,
            _ => Some(Proof::Untried),
        };
        let ranking = ranking::rank(alignment, &symptoms);
        let mut ranks = oxc_index::index_vec![0; ranking.len()];
        for (rank, ranked) in ranking.iter().enumerate() {
            ranks[ranked.change] = rank;
        }
        Self { symptoms, ranking, ranks, output: output.map(|it| it.0), foregone }
    }
}

impl<'a> Contrast<'a> {
    pub fn runs(&self) -> [&'a Run; 2] {
        self.alignment.runs
    }

    pub fn changes(&self) -> &'a Changes {
        &self.alignment.edits.changes
    }

    pub fn has_good_run(&self) -> bool {
        self.alignment.has_good_run()
    }

    /// All changes, likeliest first.
    pub fn order(&self) -> Vec<ChangeId> {
        self.suspicion.ranking.iter().map(|it| it.change).collect()
    }

    pub(super) fn ranked(&self, id: ChangeId) -> &'a Ranked {
        &self.suspicion.ranking[self.suspicion.ranks[id]]
    }

    /// Whether a difference that leads to the output may have begun on its line.
    pub fn starts_a_difference(&self, id: ChangeId) -> bool {
        self.ranked(id).evidence <= Evidence::Adjacent
    }

    /// Whether such a difference has at least passed through its line.
    pub fn is_seen_at_work(&self, id: ChangeId) -> bool {
        self.ranked(id).evidence <= Evidence::Infected
    }

    /// Whether the traces alone would make it a candidate.
    pub fn is_likely(&self, id: ChangeId) -> bool {
        self.ranked(id).evidence <= Evidence::Lone
    }

    /// Whether the test has come anywhere near it.
    pub fn may_matter(&self, id: ChangeId) -> bool {
        self.ranked(id).evidence <= Evidence::Nearby
    }

    /// Whether it gives a test method that led to the output a new statement, or a new row.
    pub fn adds_a_check(&self, id: ChangeId) -> bool {
        let (changes, run) = (self.changes(), self.runs()[Side::Buggy]);
        let change = &changes.all[id];
        let is_in_member = |step: StepId| {
            let file = run.file_of(step).and_then(|it| changes.file_at(Side::Buggy, it.path()));
            file == Some(change.files[Side::Buggy])
                && change.member[Side::Buggy]
                    .is_some_and(|it| it.contains(run.trace.site_of(step).line))
        };
        changes.is_in_tests(id)
            && (change.lines[Side::Fixed].is_empty() || change.kind == ChangeKind::Header)
            && self.suspicion.output.is_some_and(|it| run.stack(it).any(is_in_member))
    }

    /// The changes of a set, the one at which the runs part first. Last come those that only go along.
    pub(super) fn in_order(&self, mend: &Mend) -> Vec<ChangeId> {
        let mut ids = Vec::from_iter(mend.undone.iter().copied());
        ids.sort_by_key(|&id| {
            let change = &self.changes().all[id];
            let only_declares = (change.is_whole()
                || matches!(
                    change.kind,
                    ChangeKind::Header | ChangeKind::Renamed | ChangeKind::Cosmetic
                ))
                && !self.is_seen_at_work(id);
            let is_in_tests = self.changes().is_in_tests(id);
            (mend.along.contains(&id), is_in_tests, only_declares, self.suspicion.ranks[id])
        });
        ids
    }

    /// The set must not be empty.
    pub fn lead_of(&self, mend: &Mend) -> ChangeId {
        self.in_order(mend)[0]
    }
}
