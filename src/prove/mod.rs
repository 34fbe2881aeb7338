//! Proves a cause by running the test again with changes undone, in a copy of the project.

mod bench;
mod bisect;
pub mod blame;
mod chance;
mod control;
pub mod flaky;
pub mod good;
mod graft;
pub mod history;
mod mends;
pub mod mutants;
mod remembered;
mod search;
mod sharing;
mod trials;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::progress::{Cancelled, Progress};
use crate::base::setting::Setting;
use crate::diagnose::changes::{ChangeSet, Changes, Side, Undone};
use crate::diagnose::compare::{Contrast, Mend, Proof};
use crate::run::recorder::Jvm;
use crate::run::recorder::confinement::{Act, Allowance};
use crate::run::workbench::Runner;
use crate::sources::project::{SourceTree, TestTarget};
use crate::traces::trace::Verdict;
use bench::{Bench, QuickBench, WholeBuild};
use good::TodaysTest;
use mends::Finder;
use sharing::ProvenCause;
use trials::Trials;

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(180);

/// A test that fails today, and what a good version says about it.
pub struct FailingTest<'a> {
    pub target: &'a TestTarget,
    pub contrast: Contrast<'a>,
    pub todays_test: TodaysTest,
    /// How today's run was started, if that is known.
    pub jvm: Option<&'a Jvm>,
    pub allowance: Allowance,
    /// The failures that come after it, and can run in one JVM with it.
    pub later: Vec<TestTarget>,
}

/// How far to go to confirm the cause of one test.
#[derive(Clone, Copy)]
pub struct Confirmation {
    pub budget: Duration,
    /// Whether to run trials though the test reaches outside its JVM and its folders.
    pub reaches_outside: bool,
}

/// What the trials of several tests share.
pub struct Laboratory<'a> {
    today: &'a Runner,
    pub confirmation: Confirmation,
    quick: Option<QuickBench>,
    proven: Vec<ProvenCause>,
}

/// Why a bench found no cause.
#[derive(Debug, thiserror::Error)]
enum Setback {
    #[error("the trials used up their time; raise {}", Setting::Budget)]
    OutOfTime,
    #[error(
        "the test failed when it was recorded, but passes in a copy of the project. It may be flaky"
    )]
    PassesUnchanged,
    #[error(
        "in a copy of the project the test fails in another way ({0}). It may depend on a file that Git ignores"
    )]
    FailsOtherwise(String),
    #[error(
        "the test still fails with every change undone. It may be flaky, or depend on something outside the project"
    )]
    FailsUndone,
    #[error(
        "the test asks for something that the good version does not do, and undoing no one change of the program mends it. The fault may be in the new code, or in the test"
    )]
    NeedsChanges,
    #[error("the test is flaky: the same code both passed and failed")]
    Flaky,
    #[error("a trial was stopped, as it tried to {0}, which the two real runs did not both do")]
    Stopped(Act),
}

impl<'a> FailingTest<'a> {
    pub fn changes(&self) -> &'a Changes {
        self.contrast.changes()
    }

    pub fn verdict(&self) -> &'a Verdict {
        &self.contrast.runs()[Side::Buggy].trace.verdict
    }

    fn tree(&self) -> &'a SourceTree {
        self.contrast.runs()[Side::Buggy].sources.tree()
    }

    /// With one change since the test passed in today's folder, that pass was the trial.
    fn only_change(&self) -> Option<Mend> {
        let [only] = self.contrast.order()[..] else { return None };
        let is_proven = self.todays_test == TodaysTest::PassedInPlace
            && self.changes().all.len() == 1
            && chance::repeats(self, only) == 0;
        is_proven.then(|| Mend { undone: [only].into(), ..Mend::default() })
    }

    /// The files of a set, as they are today.
    fn control_of(&self, set: &ChangeSet) -> Undone {
        self.changes().undo(set, self.tree()).control(self.tree())
    }

    /// The relative paths of the sources whose classes either run loaded.
    fn loaded_files(&self) -> BTreeSet<PathBuf> {
        let stamps = self.contrast.runs().into_iter().flat_map(|run| &run.trace.stamps);
        stamps.map(|it| PathBuf::from(&it.path)).collect()
    }
}

impl<'a> Laboratory<'a> {
    /// `today` recorded the tests.
    pub fn new(today: &'a Runner, confirmation: Confirmation) -> Self {
        Self { today, confirmation, quick: None, proven: Vec::new() }
    }

    /// The only error is a cancellation.
    pub fn prove(&mut self, test: &FailingTest, progress: &dyn Progress) -> Result<Proof> {
        if test.changes().all.is_empty() {
            return Ok(Proof::Untried);
        }
        if let Some(mend) = test.only_change() {
            return Ok(Proof::Confirmed(mend));
        }
        if let Some(act) = test.allowance.obstacle() {
            let reason = format!(
                "the test would {act}, and a trial is a program that nobody wrote; \
                 {} to run trials all the same",
                Setting::ConfirmOutside.advice()
            );
            return Ok(Proof::Incomplete(reason, None));
        }
        progress.stage("Confirming the cause", None);
        let mut best = None;
        let error = match self.find(test, &mut best, progress) {
            Ok(mend) => return Ok(Proof::Confirmed(mend)),
            Err(error) if error.is::<Cancelled>() => return Err(error),
            Err(error) => error,
        };
        Ok(match error.downcast_ref() {
            None | Some(Setback::OutOfTime | Setback::Stopped(_)) => {
                Proof::Incomplete(format!("{error:#}"), best)
            }
            Some(setback) => Proof::Refuted(setback.to_string()),
        })
    }

    /// Leaves in `best` the first set that has passed.
    fn find(
        &mut self,
        test: &FailingTest,
        best: &mut Option<Mend>,
        progress: &dyn Progress,
    ) -> Result<Mend> {
        let bench = &self.today.bench;
        let limits = (Instant::now() + self.confirmation.budget, bench.options.timeout);
        let (prepared, mut whole) =
            (self.prepare_quick_bench(test, progress), WholeBuild::new(bench));
        let mut hint = None;
        for cause in &mut self.proven {
            let Some(mend) = cause.mend_for(test) else { continue };
            let bench: &mut dyn Bench = match &mut self.quick {
                Some(quick) if !cause.needed_the_build => quick,
                _ => &mut whole,
            };
            // Of two faults that one test needed undone, another test may meet only one.
            let is_one_fault = mend.needed().count() <= 1;
            if is_one_fault
                && test.contrast.may_matter(test.contrast.lead_of(&mend))
                && cause.holds_for(&mut Trials::new(test, bench, limits, progress), &mend)?
            {
                return Ok(mend);
            }
            hint = Some(mend.undone).filter(|_| !is_one_fault).or(hint);
        }

        let mut search = |bench: &mut dyn Bench, order, least_repeats| {
            let mut trials = Trials::new(test, bench, limits, progress);
            let mut finder = Finder::new(&mut trials, order);
            let outcome = finder.prove(hint.as_ref(), least_repeats);
            *best = finder.found.into_iter().next();
            outcome
        };
        let mut order = test.contrast.order();
        let mut outcome = match &mut self.quick {
            Some(quick) => search(quick, order.clone(), 0),
            None => prepared.map(|()| Mend::default()),
        };
        let needs_the_build = outcome.as_ref().is_err_and(may_be_the_quick_bench);
        if let (Err(error), true) = (&outcome, needs_the_build) {
            tracing::debug!("no quick trials: {error:#}");
            progress.stage("Confirming the cause through the build", None);
            if let (Some(Setback::FailsUndone), Some(quick)) = (error.downcast_ref(), &self.quick) {
                order.sort_by_key(|&id| quick.can_undo(test, &test.changes().all[id]));
            }
            let has_varied = matches!(error.downcast_ref(), Some(Setback::PassesUnchanged));
            outcome = search(&mut whole, order, if has_varied { chance::REPEATS } else { 0 });
        }
        let mend = outcome?;
        self.proven.push(ProvenCause::new(test.changes(), &mend, needs_the_build));
        Ok(mend)
    }

    /// After an error there is none.
    fn prepare_quick_bench(&mut self, test: &FailingTest, progress: &dyn Progress) -> Result<()> {
        self.quick.take_if(|it| !it.runner.serves(self.today, test.target, test.jvm));
        if self.quick.is_none() {
            self.quick = Some(QuickBench::new(self.today, test, progress)?);
        }
        Ok(())
    }
}

/// Whether the whole build might get further.
fn may_be_the_quick_bench(error: &anyhow::Error) -> bool {
    let is_final = matches!(
        error.downcast_ref(),
        Some(Setback::OutOfTime | Setback::NeedsChanges | Setback::Flaky | Setback::Stopped(_))
    );
    !is_final && !error.is::<Cancelled>()
}

/// Passes on a cancellation, but not the stages of each build.
pub struct Quiet<'a>(pub &'a dyn Progress);

impl Progress for Quiet<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
