//! Tries a cause that was proven for one test on all later failures at once.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::bench::TrialResult;
use super::control::{fails_at_the_same_place, says_the_same};
use super::trials::Trials;
use super::{FailingTest, chance};
use crate::diagnose::changes::{Change, ChangeSet, Changes, Side};
use crate::diagnose::compare::Mend;
use crate::sources::project::TestTarget;
use crate::traces::trace::Verdict;

pub struct ProvenCause {
    /// Each with whether it only goes along. Two tests may number the changes differently.
    changes: Vec<(Change, bool)>,
    pub needed_the_build: bool,
    /// For each test, its verdicts with nothing undone and with the changes undone.
    verdicts: FxHashMap<String, [Vec<Verdict>; 2]>,
}

impl ProvenCause {
    pub fn new(changes: &Changes, mend: &Mend, needed_the_build: bool) -> Self {
        let changes =
            mend.undone.iter().map(|id| (changes.all[*id].clone(), mend.along.contains(id)));
        Self { changes: changes.collect(), needed_the_build, verdicts: FxHashMap::default() }
    }

    /// `None` if the test's good version does not differ from today's in these changes.
    pub fn mend_for(&self, test: &FailingTest) -> Option<Mend> {
        let mut mend = Mend::default();
        for (change, goes_along) in &self.changes {
            let id = test.changes().all.position(|it| it.is_same_as(change))?;
            mend.undone.insert(id);
            mend.along.extend(goes_along.then_some(id));
        }
        Some(mend)
    }

    /// Whether the test fails as it did with nothing undone, and passes with the `mend`.
    pub fn holds_for(&mut self, trials: &mut Trials, mend: &Mend) -> Result<bool> {
        let test = trials.test;
        let rounds = 1 + chance::repeats(test, test.contrast.lead_of(mend));
        let run = test.contrast.runs()[Side::Buggy];
        let fails_alike =
            |it: &Verdict| fails_at_the_same_place(run, it) && says_the_same(test.verdict(), it);
        loop {
            let [controls, mended] = &*self.verdicts.entry(key_of(test.target)).or_default();
            if !controls.iter().all(fails_alike) || mended.iter().any(|it| *it != Verdict::Passed) {
                return Ok(false);
            }
            if controls.len().min(mended.len()) >= rounds {
                return Ok(true);
            }
            let is_mended = mended.len() <= controls.len();
            if !self.run_all(trials, &mend.undone, is_mended)? {
                return Ok(false);
            }
        }
    }

    /// Returns whether they ran.
    fn run_all(&mut self, trials: &mut Trials, set: &ChangeSet, is_mended: bool) -> Result<bool> {
        let test = trials.test;
        let undone =
            if is_mended { test.changes().undo(set, test.tree()) } else { test.control_of(set) };
        let TrialResult::Ran(outcomes, _) = trials.run(&undone, &test.later, false)? else {
            return Ok(false);
        };
        tracing::debug!(
            "ran {} tests with {} undone",
            outcomes.len(),
            usize::from(is_mended) * set.len()
        );
        for outcome in outcomes {
            let verdicts = self.verdicts.entry(key_of(&outcome.target)).or_default();
            verdicts[usize::from(is_mended)].push(outcome.verdict);
        }
        Ok(true)
    }
}

/// The same in each copy of the project.
fn key_of(target: &TestTarget) -> String {
    format!("{} {}", target.runner, target.name)
}
