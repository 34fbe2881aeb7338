//! Runs one test again and again in a copy of today's project, with some of its files edited.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::javac::QUICK_START;
use super::{Outcomes, Runner, Snapshot};
use crate::base::progress::Progress;
use crate::run::recorder::{Jvm, Options};
use crate::sources::project::TestTarget;

/// It never asks the build, so its caller must check that the unedited test ends as it did today.
pub struct TrialRunner {
    runner: Runner,
    base: Snapshot,
    jvm: Jvm,
    /// The folder of the test that it was made for, and that test's JVM.
    made_for: (PathBuf, Option<String>),
}

impl TrialRunner {
    /// `today` has run `target` in `jvm`, and `copy` has the same files.
    pub fn new(
        today: &Runner,
        target: &TestTarget,
        jvm: Option<&Jvm>,
        copy: &Path,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (bench, made_for) = (&today.bench, purpose(today, target, jvm));
        let runner = bench.runner_in_copy(copy)?;
        let base = match bench.options.classpath_in(&bench.root) {
            Some(classpath) => {
                let moved = target.moved(&bench.root, copy);
                runner.compile_loose(
                    runner.loose_project(Some(&classpath), &moved.file)?,
                    &[moved],
                    progress,
                )?
            }
            None => today
                .current
                .borrow()
                .get(&made_for.0)
                .context("the build gave no snapshot")?
                .clone(),
        };
        let jvm = base.jvms.iter().find(|it| it.execution == made_for.1);
        let mut jvm = jvm.context("the build's JVM has no javac")?.clone();
        let temporary = runner.scratch.path().join(".tmp");
        fs::create_dir(&temporary)?;
        // These come first, so that what the build has chosen wins.
        let own = QUICK_START.map(String::from).into_iter();
        jvm.options.splice(..0, own.chain([format!("-Djava.io.tmpdir={}", temporary.display())]));
        Ok(Self { runner, base, jvm, made_for })
    }

    pub fn serves(&self, today: &Runner, target: &TestTarget, jvm: Option<&Jvm>) -> bool {
        self.made_for == purpose(today, target, jvm)
    }

    /// Whether an edit of this file, which is no source, reaches the test as it would in a build.
    pub fn follows(&self, resource: &Path) -> bool {
        let file = self.base.model.root.join(resource);
        let is_copied = self.base.outputs.values().any(|it| it.source.as_ref() == Some(&file));
        is_copied || !self.base.is_resource(resource)
    }

    /// Where a trial may do anything.
    pub fn folders(&self) -> [&Path; 2] {
        self.runner.folders()
    }

    /// The paths start at the root. Of the files that rely on an edited one, only the `loaded` count.
    pub fn run(
        &self,
        targets: &[TestTarget],
        [edited, loaded]: [&BTreeSet<PathBuf>; 2],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Outcomes> {
        let snapshot = self.runner.update(Some(&self.base), progress, |update| {
            super::update::Update { loaded: Some(loaded), stage: update.stage, ..*update }
                .apply(&self.base, edited)
        })?;
        let setup = self.runner.setup(&snapshot, &self.jvm)?;
        self.runner.launch(&setup, targets, options, progress)
    }
}

fn purpose(today: &Runner, target: &TestTarget, jvm: Option<&Jvm>) -> (PathBuf, Option<String>) {
    (today.folder_of(target), jvm.and_then(|it| it.execution.clone()))
}
