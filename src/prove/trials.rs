//! The runs of one test on one bench, with some changes undone or with none.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use rustc_hash::FxHashMap;

use super::bench::{Bench, Trial, TrialResult};
use super::control::{fails_at_the_same_place, says_the_same};
use super::search::Attempt;
use super::{FailingTest, Quiet, Setback};
use crate::base::progress::Progress;
use crate::diagnose::changes::{ChangeId, ChangeSet, Side, Undone};
use crate::diagnose::compare::Nearness;
use crate::lang::frameworks::limits::is_about_resources;
use crate::lang::java::CompileError;
use crate::run::load;
use crate::run::recorder::confinement::Act;
use crate::sources::project::TestTarget;
use crate::traces::trace::Verdict;

/// A trial that takes this long, and five times as long as the failing test, is taken to hang.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Trials<'a> {
    pub test: &'a FailingTest<'a>,
    pub bench: &'a mut dyn Bench,
    progress: &'a dyn Progress,
    deadline: Instant,
    timeout: Duration,
    /// What the last trial that was stopped had tried.
    pub breach: Option<Act>,
    /// The sets that were recorded. `None` for one that did not pass so.
    recorded: FxHashMap<ChangeSet, Option<Nearness>>,
    /// Whether each set that has run has passed.
    known: FxHashMap<ChangeSet, bool>,
    /// The errors of each set that did not compile. A search comes back to many of them.
    broken: FxHashMap<ChangeSet, Vec<CompileError>>,
}

impl<'a> Trials<'a> {
    pub fn new(
        test: &'a FailingTest<'a>,
        bench: &'a mut dyn Bench,
        (deadline, timeout): (Instant, Duration),
        progress: &'a dyn Progress,
    ) -> Self {
        let (breach, recorded, known, broken) = Default::default();
        Self { test, bench, progress, deadline, timeout, breach, recorded, known, broken }
    }

    /// The first control, which also shows how long a trial may take.
    pub fn begin(&mut self, set: &ChangeSet) -> Result<Undone> {
        let (limit, start) = (self.timeout, Instant::now());
        if matches!(self.test.verdict(), Verdict::CutShort(_)) {
            self.timeout = limit.min(PATIENCE);
        }
        let controlled = self.control(set)?;
        if self.timeout == limit {
            self.timeout = limit.min(PATIENCE.max(5 * start.elapsed()));
        }
        Ok(controlled)
    }

    /// Checks that the test fails as it did if the files of a set are compiled as they are.
    pub fn control(&mut self, set: &ChangeSet) -> Result<Undone> {
        let (control, run) = (self.test.control_of(set), self.test.contrast.runs()[Side::Buggy]);
        let verdict = self.verdict(&control, false)?;
        ensure!(verdict != Verdict::Passed, Setback::PassesUnchanged);
        let mut is_alike = fails_at_the_same_place(run, &verdict);
        if is_alike && !says_the_same(self.test.verdict(), &verdict) {
            // Probes can change a message, and so can the time of day. A recorded run tells both.
            let again = self.verdict(&control, self.can_record())?;
            is_alike = fails_at_the_same_place(run, &again)
                && (says_the_same(self.test.verdict(), &again) || !says_the_same(&verdict, &again));
        }
        let message = verdict.message().unwrap_or_default();
        ensure!(
            is_alike,
            Setback::FailsOtherwise(message.lines().next().unwrap_or_default().into())
        );
        Ok(control)
    }

    fn verdict(&mut self, undone: &Undone, is_recorded: bool) -> Result<Verdict> {
        match self.run(undone, &[], is_recorded)? {
            TrialResult::Ran(mut outcomes, _) => Ok(outcomes.swap_remove(0).verdict),
            TrialResult::Stopped(act) => bail!(Setback::Stopped(act)),
            TrialResult::Broken(_, message) => {
                Err(anyhow!("the test does not run in a copy of the project: {message}"))
            }
        }
    }

    /// Runs a set, unless it has run. If it does not compile, some of the `pool` may be why.
    pub fn attempt(&mut self, set: &ChangeSet, pool: &[ChangeId]) -> Result<Attempt> {
        if let Some(errors) = self.broken.get(set) {
            let undone = self.test.changes().undo(set, self.test.tree());
            return Ok(self.involved(errors, &undone, pool));
        }
        match self.known.get(set) {
            Some(true) => Ok(Attempt::Passes),
            Some(false) => Ok(Attempt::Fails),
            None => self.attempt_anew(set, pool),
        }
    }

    pub fn attempt_anew(&mut self, set: &ChangeSet, pool: &[ChangeId]) -> Result<Attempt> {
        let undone = self.test.changes().undo(set, self.test.tree());
        Ok(match self.run(&undone, &[], false)? {
            TrialResult::Ran(outcomes, _) => {
                self.log(outcomes[0].verdict.name(), set, "");
                let passes = outcomes[0].verdict == Verdict::Passed;
                self.known.insert(set.clone(), passes);
                if passes { Attempt::Passes } else { Attempt::Fails }
            }
            TrialResult::Stopped(act) => {
                self.log("stopped", set, &format!("\nit tried to {act}"));
                self.breach = Some(act);
                Attempt::Fails
            }
            TrialResult::Broken(errors, message) => {
                self.log("broken", set, &format!("\n{message}"));
                let attempt = self.involved(&errors, &undone, pool);
                self.broken.insert(set.clone(), errors);
                attempt
            }
        })
    }

    fn involved(&self, errors: &[CompileError], undone: &Undone, pool: &[ChangeId]) -> Attempt {
        let changes = self.test.changes();
        Attempt::Involves(
            errors.iter().flat_map(|it| changes.involved_in(it, undone, pool)).collect(),
        )
    }

    /// Records the test with a set undone, and holds that against the good run.
    /// `None` if it does not pass, or is too long to compare.
    pub fn nearness(&mut self, set: &ChangeSet) -> Result<Option<Nearness>> {
        if let Some(known) = self.recorded.get(set) {
            return Ok(known.clone());
        }
        let mut nearness = None;
        if self.can_record()
            && let TrialResult::Ran(outcomes, copy) =
                self.run(&self.test.changes().undo(set, self.test.tree()), &[], true)?
        {
            let outcome = &outcomes[0];
            if outcome.verdict == Verdict::Passed {
                let run =
                    load(&outcome.recording()?, &copy, outcome.encoding(), &Quiet(self.progress))?;
                nearness = Some(self.test.contrast.nearness(&run, &Quiet(self.progress))?);
            }
            self.log(outcome.verdict.name(), set, &format!("recorded: {nearness:?}"));
            // Recording costs time, stack and memory, so running out of those shows nothing.
            let has_failed = matches!(&outcome.verdict, Verdict::Failed(it) if !is_about_resources(&it.exception, &it.message));
            if nearness.is_some() || has_failed {
                self.known.insert(set.clone(), nearness.is_some());
            }
        }
        self.recorded.insert(set.clone(), nearness.clone());
        Ok(nearness)
    }

    fn can_record(&self) -> bool {
        let runs = self.test.contrast.runs();
        runs.iter()
            .all(|it| it.trace.gaps.is_empty() && !matches!(it.trace.verdict, Verdict::CutShort(_)))
    }

    pub fn run(
        &mut self,
        undone: &Undone,
        others: &[TestTarget],
        is_recorded: bool,
    ) -> Result<TrialResult> {
        ensure!(Instant::now() < self.deadline, Setback::OutOfTime);
        self.progress.advance(1);
        let trial = Trial { test: self.test, others, undone, timeout: self.timeout, is_recorded };
        self.bench.run(&trial, &Quiet(self.progress))
    }

    fn log(&self, ending: &str, set: &ChangeSet, detail: &str) {
        let places = set.iter().take(5).map(|&id| &self.test.changes().all[id].place);
        let places: String = places.map(|it| format!("{}:{} ", it.class, it.line)).collect();
        tracing::debug!("{ending} with {} undone: {places}{detail}", set.len());
    }
}
