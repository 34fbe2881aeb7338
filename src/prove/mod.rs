//! Proves a cause by running the test again with changes undone, in a copy of the project.

mod bench;
mod bisect;
pub mod blame;
mod chance;
pub mod good;
pub mod history;
mod search;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use crate::base::progress::{Cancelled, Progress};
use crate::base::setting::Setting;
use crate::diagnose::changes::{ChangeId, ChangeSet, Changes, Side, Undone};
use crate::diagnose::compare::Proof;
use crate::run::recorder::Jvm;
use crate::run::recorder::confinement::{Act, Allowance, Footprint};
use crate::run::workbench::Runner;
use crate::sources::project::{SourceTree, TestTarget};
use crate::traces::trace::{Run, Verdict};
use bench::{Bench, Limits, QuickBench, TrialResult, WholeBuild};
use search::{Attempt, DeltaSearch};

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(180);
/// How often both verdicts must come again if chance may have a part in them.
const REPEATS: usize = 4;
/// A trial that takes this long, and five times as long as the failing test, is taken to hang.
const PATIENCE: Duration = Duration::from_secs(10);
const FLAKY: &str = "the test is flaky: the same code both passed and failed";

/// A test that fails today and passes in the fixed version.
pub struct FailingTest<'a> {
    pub target: &'a TestTarget,
    pub runs: [&'a Run; 2],
    pub changes: &'a Changes,
    /// How today's run was started, if that is known.
    pub jvm: Option<&'a Jvm>,
    /// What the two runs did outside their JVMs.
    pub footprints: [Footprint; 2],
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
    confirmation: Confirmation,
    quick: Option<QuickBench>,
    /// What mended the last test, with the fingerprint of the changes that it is a part of.
    last_found: Option<(u128, ChangeSet)>,
}

/// The trials of one test on one bench.
struct Trials<'a> {
    test: &'a FailingTest<'a>,
    bench: &'a mut dyn Bench,
    progress: &'a dyn Progress,
    deadline: Instant,
    timeout: Duration,
    allowance: &'a Allowance,
    repeats: usize,
    /// What the last trial that was stopped had tried.
    breach: Option<Act>,
    /// The smallest set that has passed so far.
    best: Option<ChangeSet>,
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
        "the test still fails with every change undone. It may be flaky, or depend on something outside the project"
    )]
    FailsUndone,
    #[error("{FLAKY}")]
    Flaky,
    #[error("a trial was stopped, as it tried to {0}, which the two real runs did not both do")]
    Stopped(Act),
}

impl FailingTest<'_> {
    fn tree(&self) -> &SourceTree {
        self.runs[Side::Buggy].sources.tree()
    }

    /// The relative paths of the sources whose classes either run loaded.
    fn loaded_files(&self) -> BTreeSet<PathBuf> {
        self.runs
            .iter()
            .flat_map(|run| &run.trace.stamps)
            .map(|it| PathBuf::from(&it.path))
            .collect()
    }
}

impl<'a> Laboratory<'a> {
    /// `today` recorded the tests.
    pub fn new(today: &'a Runner, confirmation: Confirmation) -> Self {
        Self { today, confirmation, quick: None, last_found: None }
    }

    /// `order` has all changes, likeliest first. The only error is a cancellation.
    pub fn prove(
        &mut self,
        test: &FailingTest,
        order: &[ChangeId],
        progress: &dyn Progress,
    ) -> Result<Proof> {
        if order.is_empty() {
            return Ok(Proof::Untried);
        }
        let Confirmation { budget, reaches_outside } = self.confirmation;
        let allowance = Allowance { real: test.footprints.clone(), is_wide: reaches_outside };
        if let Some(act) = allowance.obstacle() {
            let reason = format!(
                "the test would {act}, and a trial is a program that nobody wrote; \
                 {} to run trials all the same",
                Setting::ConfirmOutside.advice()
            );
            return Ok(Proof::Incomplete(reason, None));
        }
        progress.stage("Confirming the cause", None);
        let (today, deadline, fingerprint) =
            (self.today, Instant::now() + budget, test.changes.fingerprint());
        let hint = self.last_found.clone().filter(|it| it.0 == fingerprint).map(|it| it.1);
        let on = |bench: &mut dyn Bench, order: &[ChangeId], may_vary: bool| {
            let repeats = if may_vary || test.runs.iter().any(|run| chance::may_vary(run)) {
                REPEATS
            } else {
                0
            };
            let mut trials = Trials {
                test,
                bench,
                progress,
                deadline,
                timeout: today.bench.options.timeout,
                allowance: &allowance,
                repeats,
                breach: None,
                best: None,
            };
            (trials.find(order, hint.as_ref()), trials.best)
        };
        let (mut outcome, mut best) = match self.quick_bench(test, progress) {
            Ok(bench) => on(bench, order, false),
            Err(error) => (Err(error), None),
        };
        if let Err(error) = &outcome
            && !error.is::<Cancelled>()
            && !matches!(
                error.downcast_ref(),
                Some(Setback::OutOfTime | Setback::Flaky | Setback::Stopped(_))
            )
        {
            tracing::debug!("no quick trials: {error:#}");
            progress.stage("Confirming the cause through the build", None);
            let mut order = order.to_vec();
            if let (Some(Setback::FailsUndone), Some(quick)) = (error.downcast_ref(), &self.quick) {
                order.sort_by_key(|&id| quick.can_undo(test, &test.changes.all[id]));
            }
            let may_vary = matches!(error.downcast_ref(), Some(Setback::PassesUnchanged));
            (outcome, best) = on(&mut WholeBuild(&today.bench), &order, may_vary);
        }
        Ok(match outcome {
            Ok(set) => {
                self.last_found = Some((fingerprint, set.clone()));
                Proof::Confirmed(set)
            }
            Err(error) if error.is::<Cancelled>() => return Err(error),
            Err(error) => match error.downcast_ref() {
                None | Some(Setback::OutOfTime | Setback::Stopped(_)) => {
                    Proof::Incomplete(format!("{error:#}"), best)
                }
                Some(setback) => Proof::Refuted(setback.to_string()),
            },
        })
    }

    fn quick_bench(
        &mut self,
        test: &FailingTest,
        progress: &dyn Progress,
    ) -> Result<&mut QuickBench> {
        let bench = match self
            .quick
            .take()
            .filter(|it| it.runner.serves(self.today, test.target, test.jvm))
        {
            Some(bench) => bench,
            None => QuickBench::new(self.today, test, progress)?,
        };
        Ok(self.quick.insert(bench))
    }
}

impl Trials<'_> {
    fn find(&mut self, order: &[ChangeId], hint: Option<&ChangeSet>) -> Result<ChangeSet> {
        let FailingTest { changes, runs, .. } = self.test;
        let order: Vec<_> = order
            .iter()
            .copied()
            .filter(|&id| self.bench.can_undo(self.test, &changes.all[id]))
            .collect();
        let hint = hint.filter(|set| set.iter().all(|id| order.contains(id)));
        let likeliest = order.iter().take(1).copied().collect();
        let (limit, start) = (self.timeout, Instant::now());
        if matches!(runs[Side::Buggy].trace.verdict, Verdict::CutShort(_)) {
            self.timeout = limit.min(PATIENCE);
        }
        let controlled = self.control(&likeliest)?;
        if self.timeout == limit {
            self.timeout = limit.min(PATIENCE.max(5 * start.elapsed()));
        }

        let mut attempt = |set: &ChangeSet, pool: &[ChangeId]| self.attempt(set, pool);
        let mut search = DeltaSearch::new(changes, &order, &mut attempt);
        let (outcome, has_run_all) = (search.run(hint), search.has_run_all());
        self.best = search.best;
        outcome?;
        let Some(set) = self.best.clone() else {
            if let Some(act) = self.breach.take() {
                return Err(Setback::Stopped(act).into());
            }
            ensure!(
                has_run_all || order.is_empty(),
                "the changes cannot be undone so that the project compiles"
            );
            return Err(Setback::FailsUndone.into());
        };
        for _ in 0..self.repeats {
            self.breach = None;
            if !matches!(self.attempt(&set, &[])?, Attempt::Passes) {
                return Err(self.breach.take().map_or(Setback::Flaky, Setback::Stopped).into());
            }
        }
        let is_controlled = changes
            .undo(&set, self.test.tree())
            .control(self.test.tree())
            .files
            .keys()
            .all(|it| controlled.files.contains_key(it));
        for _ in 0..self.repeats.max(usize::from(!is_controlled)) {
            let is_passing = |error: &anyhow::Error| {
                matches!(error.downcast_ref(), Some(Setback::PassesUnchanged))
            };
            self.control(&set).map_err(|it| {
                if is_passing(&it) && is_controlled { Setback::Flaky.into() } else { it }
            })?;
        }
        Ok(set)
    }

    /// Checks that the test fails as it did if the files of a set are compiled as they are.
    fn control(&mut self, set: &ChangeSet) -> Result<Undone> {
        let control = self.test.changes.undo(set, self.test.tree()).control(self.test.tree());
        let recorded = &self.test.runs[Side::Buggy].trace.verdict;
        match (self.run(&control)?, recorded) {
            (TrialResult::Ran(Verdict::Passed), _) => Err(Setback::PassesUnchanged.into()),
            (TrialResult::Ran(Verdict::Failed(now)), Verdict::Failed(then))
                if now.exception == then.exception =>
            {
                Ok(control)
            }
            (TrialResult::Ran(now), Verdict::CutShort(_)) if now.is_bad() => Ok(control),
            (TrialResult::Ran(now), _) => Err(anyhow!(
                "in a copy of the project the test ends otherwise: {}",
                now.message().unwrap_or_default()
            )),
            (TrialResult::Stopped(act), _) => Err(Setback::Stopped(act).into()),
            (TrialResult::Broken(_, message), _) => {
                Err(anyhow!("the test does not run in a copy of the project: {message}"))
            }
        }
    }

    fn attempt(&mut self, set: &ChangeSet, pool: &[ChangeId]) -> Result<Attempt> {
        let changes = self.test.changes;
        let undone = changes.undo(set, self.test.tree());
        let result = self.run(&undone)?;
        let shown = set
            .iter()
            .take(5)
            .map(|&id| format!("{}:{} ", changes.all[id].place.class, changes.all[id].place.line));
        let (count, shown) = (set.len(), shown.collect::<String>());
        Ok(match result {
            TrialResult::Ran(verdict) => {
                tracing::debug!("{} with {count} undone: {shown}", verdict.name());
                if verdict == Verdict::Passed { Attempt::Passes } else { Attempt::Fails }
            }
            TrialResult::Stopped(act) => {
                tracing::debug!("stopped with {count} undone: {shown}\nit tried to {act}");
                self.breach = Some(act);
                Attempt::Fails
            }
            TrialResult::Broken(errors, message) => {
                tracing::debug!("broken with {count} undone: {shown}\n{message}");
                Attempt::Involves(
                    errors.iter().flat_map(|it| changes.involved_in(it, &undone, pool)).collect(),
                )
            }
        })
    }

    fn run(&mut self, undone: &Undone) -> Result<TrialResult> {
        ensure!(Instant::now() < self.deadline, Setback::OutOfTime);
        self.progress.advance(1);
        let limits = Limits { timeout: self.timeout, allowance: self.allowance };
        self.bench.run(self.test, undone, limits, &Quiet(self.progress))
    }
}

/// Passes on a cancellation, but not the stages of each build.
pub struct Quiet<'a>(pub &'a dyn Progress);

impl Progress for Quiet<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
