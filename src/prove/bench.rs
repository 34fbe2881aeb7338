//! The two ways to run a trial: on the workbench, or by a whole build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::FailingTest;
use crate::base::progress::Progress;
use crate::diagnose::changes::{Change, ChangeKind, Side, Undone, UndoneFile};
use crate::lang::java::{CompileError, CompileErrors};
use crate::run::Checkout;
use crate::run::recorder::confinement::{Act, Confinement};
use crate::run::recorder::{Options, Outcome};
use crate::run::workbench::{Outcomes, Runner, TrialRunner, Workbench};
use crate::sources::project::TestTarget;

/// A way to run tests on altered sources.
pub trait Bench {
    fn can_undo(&self, test: &FailingTest, change: &Change) -> bool;

    fn run(&mut self, trial: &Trial, progress: &dyn Progress) -> Result<TrialResult>;
}

pub struct Trial<'a> {
    pub test: &'a FailingTest<'a>,
    /// Further tests, to run after that one.
    pub others: &'a [TestTarget],
    pub undone: &'a Undone,
    pub timeout: Duration,
    pub is_recorded: bool,
}

pub enum TrialResult {
    /// The outcomes, that of the trial's own test first, and the copy in which they ran.
    /// The copy keeps its files until the next trial.
    Ran(Vec<Outcome>, PathBuf),
    /// The errors of the compiler, if it was that, and the whole message.
    Broken(Vec<CompileError>, String),
    /// It was about to do this, so it proves nothing.
    Stopped(Act),
}

/// Compiles only what a trial changes, in one copy of the project.
pub struct QuickBench {
    pub runner: TrialRunner,
    options: Options,
    checkout: Checkout,
    /// What the last trial replaced. `None` for a file that it made.
    replaced: BTreeMap<PathBuf, Option<Vec<u8>>>,
}

impl QuickBench {
    pub fn new(today: &Runner, test: &FailingTest, progress: &dyn Progress) -> Result<Self> {
        let checkout = Checkout::of_today(&today.root, progress)?;
        let quiet = super::Quiet(progress);
        let runner = TrialRunner::new(today, test.target, test.jvm, checkout.root(), &quiet)?;
        let options = today.bench.options.clone();
        Ok(Self { runner, options, checkout, replaced: BTreeMap::new() })
    }
}

impl Bench for QuickBench {
    fn can_undo(&self, test: &FailingTest, change: &Change) -> bool {
        match change.kind {
            ChangeKind::Build => false,
            ChangeKind::Resource => {
                self.runner.follows(&test.changes().files[change.files[Side::Buggy]].relative)
            }
            _ => true,
        }
    }

    fn run(&mut self, trial: &Trial, progress: &dyn Progress) -> Result<TrialResult> {
        for (path, contents) in std::mem::take(&mut self.replaced) {
            self.checkout.write(&path, contents.as_deref())?;
        }
        let (root, edited) =
            (self.checkout.root(), BTreeSet::from_iter(trial.undone.files.keys().cloned()));
        self.replaced = edited.iter().map(|it| (it.clone(), self.checkout.read(it))).collect();
        write_all(trial.undone, &self.checkout)?;
        confined(trial, root, &self.options, &self.runner.folders(), |targets, options| {
            self.runner.run(targets, [&edited, &trial.test.loaded_files()], options, progress)
        })
    }
}

/// Builds each trial from nothing, as today's run was first built. Slow, but it leaves nothing out.
pub struct WholeBuild<'a> {
    bench: &'a Arc<Workbench>,
    latest: Option<Checkout>,
}

impl<'a> WholeBuild<'a> {
    pub fn new(bench: &'a Arc<Workbench>) -> Self {
        Self { bench, latest: None }
    }
}

impl Bench for WholeBuild<'_> {
    fn can_undo(&self, _: &FailingTest, change: &Change) -> bool {
        change.kind != ChangeKind::Build
            || self.bench.options.classpath_in(&self.bench.root).is_none()
    }

    fn run(&mut self, trial: &Trial, progress: &dyn Progress) -> Result<TrialResult> {
        let checkout = self.latest.insert(Checkout::of_today(&self.bench.root, progress)?);
        write_all(trial.undone, checkout)?;
        let runner = self.bench.runner_from_nothing(checkout.root())?;
        confined(
            trial,
            checkout.root(),
            &self.bench.options,
            &runner.folders(),
            |targets, options| runner.run(targets, options, progress),
        )
    }
}

/// Has `run` run a trial in the copy at `root`. Outside its `folders` it may do only what its test is allowed.
fn confined(
    trial: &Trial,
    root: &Path,
    options: &Options,
    folders: &[&Path],
    run: impl FnOnce(&[TestTarget], &Options) -> Result<Outcomes>,
) -> Result<TrialResult> {
    let confinement = Arc::new(Confinement::new(&trial.test.allowance, folders));
    let options = Options {
        trace: trial.is_recorded,
        timeout: trial.timeout,
        confinement: Some(confinement.clone()),
        ..options.clone()
    };
    let in_copy = |it: &TestTarget| TestTarget {
        with_class: false,
        ..it.moved(trial.test.tree().root(), root)
    };
    let targets: Vec<_> =
        [trial.test.target].into_iter().chain(trial.others).map(in_copy).collect();
    let outcomes = run(&targets, &options);
    if let Some(act) = confinement.breach() {
        return Ok(TrialResult::Stopped(act.clone()));
    }
    let error = match outcomes {
        Ok(Outcomes { mut ran, missed }) => {
            if let Some(own) = ran.iter().position(|it| it.target.is_same(&targets[0])) {
                ran.swap(0, own);
                return Ok(TrialResult::Ran(ran, root.into()));
            }
            missed.into_iter().next().context("the test did not run")?.1
        }
        Err(error) if error.is::<CompileErrors>() => error,
        Err(error) => return Err(error),
    };
    let errors = error.downcast_ref::<CompileErrors>().map(|it| it.all.clone());
    Ok(TrialResult::Broken(errors.unwrap_or_default(), format!("{error:#}")))
}

fn write_all(undone: &Undone, checkout: &Checkout) -> Result<()> {
    for (relative, file) in &undone.files {
        checkout.write(relative, file.as_ref().map(UndoneFile::to_bytes).as_deref())?;
    }
    Ok(())
}
