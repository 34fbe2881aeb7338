//! Finds the sets of changes whose undoing makes a test pass, and chooses the cause among them.
//!
//! The first set to pass need not be the cause. Half a rename undone makes a door refuse everyone,
//! and undoing a new call only hides the helper that broke.

use anyhow::{Result, bail, ensure};

use super::good::TodaysTest;
use super::search::{Attempt, DeltaSearch};
use super::trials::Trials;
use super::{Setback, chance};
use crate::diagnose::changes::{ChangeId, ChangeSet};
use crate::diagnose::compare::{Mend, Nearness};

/// The search stops at this many sets that pass.
const MAX_MENDS: usize = 4;
/// How many changes are tried one by one, where no search leads to a proof.
const MAX_SINGLES: usize = 12;

pub struct Finder<'t, 'a> {
    trials: &'t mut Trials<'a>,
    /// The changes that can be undone, likeliest first.
    order: Vec<ChangeId>,
    /// None is a part of another.
    pub found: Vec<Mend>,
}

impl<'t, 'a> Finder<'t, 'a> {
    pub fn new(trials: &'t mut Trials<'a>, mut order: Vec<ChangeId>) -> Self {
        let test = trials.test;
        order.retain(|&id| trials.bench.can_undo(test, &test.changes().all[id]));
        Self { trials, order, found: Vec::new() }
    }

    /// `hint` mended another test. Both verdicts must come at least `least_repeats` more times.
    pub fn prove(&mut self, hint: Option<&ChangeSet>, least_repeats: usize) -> Result<Mend> {
        let test = self.trials.test;
        let likeliest = self.order.iter().take(1).copied().collect();
        let controlled = self.trials.begin(&likeliest)?;
        if test.contrast.has_good_run() {
            if !self.rivals(&likeliest).is_empty() {
                // It will most likely pass, and then its recording is needed.
                self.trials.nearness(&likeliest)?;
            }
            self.search(hint)?;
            self.look_past()?;
        }
        if !self.found.iter().any(|it| self.is_proof(it)) {
            self.try_singles()?;
        }
        let mend = self.choose()?;

        let repeats = chance::repeats(test, test.contrast.lead_of(&mend)).max(least_repeats);
        let files = test.control_of(&mend.undone).files;
        if repeats == 0 && !files.keys().all(|it| controlled.files.contains_key(it)) {
            self.trials.control(&mend.undone)?;
        }
        for _ in 0..repeats {
            self.trials.breach = None;
            if !matches!(self.trials.attempt_anew(&mend.undone, &[])?, Attempt::Passes) {
                bail!(self.trials.breach.take().map_or(Setback::Flaky, Setback::Stopped));
            }
            if let Err(error) = self.trials.control(&mend.undone) {
                let passes = matches!(error.downcast_ref(), Some(Setback::PassesUnchanged));
                return Err(if passes { Setback::Flaky.into() } else { error });
            }
        }
        Ok(mend)
    }

    /// With everything undone the test is the good one, so this must find a set.
    fn search(&mut self, hint: Option<&ChangeSet>) -> Result<()> {
        let hint = hint.filter(|set| set.iter().all(|id| self.order.contains(id)));
        let order = self.order.clone();
        let has_run_all = self.within(&order, |search| search.run(hint))?;
        if self.found.is_empty() {
            if let Some(act) = self.trials.breach.take() {
                bail!(Setback::Stopped(act));
            }
            ensure!(
                has_run_all || order.is_empty(),
                "the changes cannot be undone so that the project compiles"
            );
            bail!(Setback::FailsUndone);
        }
        Ok(())
    }

    /// Looks for further sets among the other changes that the failure depends on.
    fn look_past(&mut self) -> Result<()> {
        while self.found.len() < MAX_MENDS {
            let taken: ChangeSet = self.found.iter().flat_map(Mend::needed).collect();
            let (mut rivals, count) = (self.rivals(&taken), self.found.len());
            if rivals.is_empty() {
                break;
            }
            let latest = self.trials.nearness(&self.found[count - 1].undone)?.unwrap_or_default();
            if latest.strays {
                let rest: Vec<_> =
                    self.order.iter().copied().filter(|it| !taken.contains(it)).collect();
                self.within(&rest, |search| search.run(None))?;
            } else {
                let contrast = &self.trials.test.contrast;
                // Two edits of one method can each undo the other's effect, as a bound and a comparison do.
                let changes = self.trials.test.changes();
                let is_beside =
                    |id| taken.iter().any(|&it| changes.member_of(it) == changes.member_of(id));
                rivals.retain(|&it| {
                    contrast.starts_a_difference(it)
                        || latest.skipped.contains(&it)
                        || is_beside(it)
                });
                self.within(&rivals, |search| search.run_from(rivals.iter().copied().collect()))?;
            }
            if self.found.len() == count {
                break;
            }
        }
        Ok(())
    }

    /// For a test that needs some of the changes, so that undoing more of them does not help.
    fn try_singles(&mut self) -> Result<()> {
        let test = self.trials.test;
        let is_worth_it = |&&id: &&ChangeId| {
            let change = &test.changes().all[id];
            !test.changes().is_in_tests(id) && !change.is_whole() && test.contrast.may_matter(id)
        };
        let singles: Vec<_> = self.order.iter().filter(is_worth_it).copied().collect();
        for &id in singles.iter().take(MAX_SINGLES) {
            let set = ChangeSet::from([id]);
            if matches!(self.trials.attempt(&set, &[])?, Attempt::Passes) {
                // With no good run to hold it against, a pass that gets round new code shows nothing.
                let nearness = self.trials.nearness(&set)?;
                if nearness.is_some_and(|it| !it.strays && it.skipped.is_empty()) {
                    self.add(Mend { undone: set, ..Mend::default() });
                }
            }
        }
        Ok(())
    }

    /// Keeps what a search among some changes finds, also if it is cut short. Returns whether it ran them all.
    fn within(
        &mut self,
        order: &[ChangeId],
        run: impl FnOnce(&mut DeltaSearch) -> Result<()>,
    ) -> Result<bool> {
        let changes = self.trials.test.changes();
        let mut attempt = |set: &ChangeSet, pool: &[ChangeId]| self.trials.attempt(set, pool);
        let mut search = DeltaSearch::new(changes, order, &mut attempt);
        let (outcome, has_run_all) = (run(&mut search), search.has_run_all());
        if let Some(undone) = search.best {
            let along = &search.along & &undone;
            self.add(Mend { undone, along, alternatives: Vec::new() });
        }
        outcome.map(|()| has_run_all)
    }

    fn add(&mut self, mend: Mend) {
        self.found.retain(|it| !it.undone.is_superset(&mend.undone));
        self.found.push(mend);
    }

    /// The other changes that can be undone by themselves, and that the failure depends on.
    fn rivals(&self, taken: &ChangeSet) -> Vec<ChangeId> {
        let test = self.trials.test;
        let is_rival = |&id: &ChangeId| {
            !taken.contains(&id)
                && !test.changes().all[id].is_whole()
                && test.contrast.is_likely(id)
        };
        self.order.iter().copied().filter(is_rival).collect()
    }

    /// Taking away what a test newly asks of new code makes it pass, wherever the fault is.
    fn is_proof(&self, mend: &Mend) -> bool {
        let test = self.trials.test;
        let is_in_tests = |&id: &ChangeId| test.changes().is_in_tests(id);
        let meets_new_code =
            self.order.iter().any(|id| !is_in_tests(id) && test.contrast.is_likely(*id));
        if !mend.undone.iter().any(is_in_tests) || !meets_new_code {
            return true;
        }
        if mend.undone.iter().any(|&id| test.contrast.adds_a_check(id)) {
            return false;
        }
        match test.todays_test {
            TodaysTest::Untried | TodaysTest::PassedInPlace => true,
            TodaysTest::FailsAlike => mend.undone.iter().all(is_in_tests),
            TodaysTest::Passes => !mend.undone.iter().all(is_in_tests),
            TodaysTest::NeedsChanges => false,
        }
    }

    /// The set that brings the run nearest to the good one, with the others as its alternatives.
    fn choose(&mut self) -> Result<Mend> {
        let test = self.trials.test;
        let mut proofs: Vec<Mend> =
            self.found.iter().filter(|it| self.is_proof(it)).cloned().collect();
        ensure!(!proofs.is_empty(), Setback::NeedsChanges);
        let leads: Vec<ChangeId> = proofs.iter().map(|it| test.contrast.lead_of(it)).collect();
        let mut scores = Vec::new();
        for (mend, &lead) in proofs.iter().zip(&leads) {
            let nearness = if leads.len() > 1 { self.trials.nearness(&mend.undone)? } else { None };
            let Nearness { strays, other_ways, skipped } = nearness.unwrap_or_default();
            let hides_another = leads.iter().any(|it| *it != lead && skipped.contains(it));
            let rank = self.order.iter().position(|&it| it == lead);
            let is_in_tests = test.changes().is_in_tests(lead);
            scores.push((
                strays,
                is_in_tests,
                other_ways,
                hides_another,
                mend.needed().count(),
                mend.undone.len(),
                rank,
            ));
        }
        let best = (0..proofs.len()).min_by_key(|&it| scores[it]).unwrap_or_default();
        let alternatives = leads.iter().copied().filter(|&it| it != leads[best]).collect();
        Ok(Mend { alternatives, ..proofs.swap_remove(best) })
    }
}
