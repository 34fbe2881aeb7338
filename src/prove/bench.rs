//! The two ways to run a trial: on the workbench, or by a whole build.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::FailingTest;
use crate::base::progress::Progress;
use crate::diagnose::changes::{Change, ChangeKind, Side, Undone, UndoneFile};
use crate::lang::java::{CompileError, CompileErrors};
use crate::run::Checkout;
use crate::run::recorder::Options;
use crate::run::recorder::confinement::{Act, Allowance, Confinement};
use crate::run::workbench::{Outcomes, Runner, TrialRunner, Workbench};
use crate::sources::project::TestTarget;
use crate::traces::trace::Verdict;

/// A way to run a test on altered sources.
pub trait Bench {
    fn can_undo(&self, _: &FailingTest, _: &Change) -> bool {
        true
    }

    fn run(
        &mut self,
        test: &FailingTest,
        undone: &Undone,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<TrialResult>;
}

/// What one trial may take and do.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub timeout: Duration,
    pub allowance: &'a Allowance,
}

pub enum TrialResult {
    Ran(Verdict),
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
        let runner = TrialRunner::new(
            today,
            test.target,
            test.jvm,
            checkout.root(),
            &super::Quiet(progress),
        )?;
        Ok(Self {
            runner,
            options: today.bench.options.clone(),
            checkout,
            replaced: BTreeMap::new(),
        })
    }
}

impl Bench for QuickBench {
    fn can_undo(&self, test: &FailingTest, change: &Change) -> bool {
        match change.kind {
            ChangeKind::Build => false,
            ChangeKind::Resource => {
                self.runner.follows(&test.changes.files[change.files[Side::Buggy]].relative)
            }
            _ => true,
        }
    }

    fn run(
        &mut self,
        test: &FailingTest,
        undone: &Undone,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<TrialResult> {
        for (path, contents) in std::mem::take(&mut self.replaced) {
            write(&path, contents.as_deref())?;
        }
        let root = self.checkout.root();
        let files = undone.files.keys().map(|it| root.join(it));
        self.replaced = files.map(|it| (it.clone(), fs::read(it).ok())).collect();
        write_all(undone, root)?;
        let edited = BTreeSet::from_iter(undone.files.keys().cloned());
        confined(test, root, &self.options, limits, &self.runner.folders(), |target, options| {
            self.runner.run(target, [&edited, &test.loaded_files()], options, progress)
        })
    }
}

/// Builds each trial from nothing, as today's run was first built. Slow, but it leaves nothing out.
pub struct WholeBuild<'a>(pub &'a Arc<Workbench>);

impl Bench for WholeBuild<'_> {
    fn can_undo(&self, _: &FailingTest, change: &Change) -> bool {
        change.kind != ChangeKind::Build || self.0.options.classpath_in(&self.0.root).is_none()
    }

    fn run(
        &mut self,
        test: &FailingTest,
        undone: &Undone,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<TrialResult> {
        let checkout = Checkout::of_today(&self.0.root, progress)?;
        write_all(undone, checkout.root())?;
        let runner = self.0.runner_from_nothing(checkout.root())?;
        confined(
            test,
            checkout.root(),
            &self.0.options,
            limits,
            &runner.folders(),
            |target, options| runner.run(std::slice::from_ref(target), options, progress),
        )
    }
}

/// Has `run` run the test in the copy at `root`. Outside its `folders` it may do only what the limits allow.
fn confined(
    test: &FailingTest,
    root: &Path,
    options: &Options,
    limits: Limits,
    folders: &[&Path],
    run: impl FnOnce(&TestTarget, &Options) -> Result<Outcomes>,
) -> Result<TrialResult> {
    let confinement = Arc::new(Confinement::new(limits.allowance, folders));
    let options = Options {
        trace: false,
        timeout: limits.timeout,
        confinement: Some(confinement.clone()),
        ..options.clone()
    };
    let target = TestTarget { with_class: false, ..test.target.moved(test.tree().root(), root) };
    let outcomes = run(&target, &options);
    if let Some(act) = confinement.breach() {
        return Ok(TrialResult::Stopped(act.clone()));
    }
    let error = match outcomes {
        Ok(Outcomes { mut ran, mut missed }) => match ran.pop() {
            Some(outcome) => return Ok(TrialResult::Ran(outcome.verdict)),
            None => missed.pop().context("the test did not run")?.1,
        },
        Err(error) if error.is::<CompileErrors>() => error,
        Err(error) => return Err(error),
    };
    let errors = error.downcast_ref::<CompileErrors>().map(|it| it.all.clone());
    Ok(TrialResult::Broken(errors.unwrap_or_default(), format!("{error:#}")))
}

fn write_all(undone: &Undone, root: &Path) -> Result<()> {
    for (relative, file) in &undone.files {
        write(&root.join(relative), file.as_ref().map(UndoneFile::to_bytes).as_deref())?;
    }
    Ok(())
}

/// Makes a file of a copy have these contents, or be gone.
fn write(path: &Path, contents: Option<&[u8]>) -> Result<()> {
    // The copy of a read-only file is read-only too.
    if path.exists() {
        fs::remove_file(path)?;
    }
    if let (Some(contents), Some(folder)) = (contents, path.parent()) {
        fs::create_dir_all(folder)?;
        fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
