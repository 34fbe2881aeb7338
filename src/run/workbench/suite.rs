//! Keeps all of a project compiled while its files change, and runs any of its tests on that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::inputs::{self, FileHashes, differences};
use super::{Outcomes, Runner, Snapshot, Workbench, doubt};
use crate::base::progress::{Cancelled, Progress};
use crate::lang::java::CompileErrors;
use crate::run::build::{Breadth, BuildModel, TestJob, output};
use crate::run::recorder::{Options, Outcome};
use crate::sources::project::{TestTarget, is_java};

/// The snapshots of the whole build are kept as if for this folder of tests.
const WHOLE: &str = "*";
/// javac is slow until it has compiled a few files.
const WARM_UPS: usize = 4;

pub struct SuiteRunner {
    pub runner: Runner,
    /// Whether the user has named the tests. Then they run even if the build's `test` leaves them out.
    is_named: bool,
    /// The latest one that compiled.
    snapshot: Option<Snapshot>,
    /// The files of the tests that the build has been asked about.
    offered: BTreeSet<PathBuf>,
    warm_ups: usize,
}

impl SuiteRunner {
    pub fn new(bench: &Arc<Workbench>, is_named: bool) -> Result<Self> {
        let runner = bench.runner(&bench.root)?;
        let snapshot = bench.snapshot(Path::new(WHOLE)).filter(|_| !runner.is_loose());
        let known = snapshot.iter().flat_map(|it| it.inputs.keys());
        let offered = known.map(|it| bench.root.join(it)).collect();
        Ok(Self { runner, is_named, snapshot, offered, warm_ups: 0 })
    }

    /// The files on which the build may depend, as they are now.
    pub fn inputs(&self) -> FileHashes {
        let root = &self.runner.root;
        let unknown = BuildModel { root: root.clone(), ..BuildModel::default() };
        inputs::scan(root, self.snapshot.as_ref().map_or(&unknown, |it| &it.model))
    }

    /// Whether a test belongs to this project's build, and not to a sample that lies in its folder.
    pub fn is_own(&self, target: &TestTarget) -> Result<bool> {
        Ok(self.runner.is_loose() || self.runner.build_of(target)?.root == self.runner.root)
    }

    /// Whether a test is to run, by what the build has said of its class.
    pub fn includes(&self, target: &TestTarget) -> bool {
        let Some(model) = self.snapshot.as_ref().map(|it| &it.model) else { return false };
        let module = model.module_of(&target.file).map(|it| &it.folder);
        let mut own = model.executions.iter().filter(|it| Some(&it.module) == module);
        self.is_named || self.runner.is_loose() || own.any(|it| it.has_class(&target.runner))
    }

    /// Brings the classes up to date with `inputs`. `products` are the files that tests write.
    pub fn compile(
        &mut self,
        targets: &[TestTarget],
        (inputs, products): (&FileHashes, &BTreeSet<PathBuf>),
        progress: &dyn Progress,
    ) -> Result<&Snapshot> {
        let runner = &self.runner;
        runner.refresh();
        if let Some(classpath) = runner.bench.options.classpath_in(&runner.root) {
            let project = runner.loose_project(Some(&classpath), &targets[0].file)?;
            return Ok(self.snapshot.insert(runner.compile_loose(project, targets, progress)?));
        }
        let followed = self.snapshot.as_ref().map(|base| {
            let new = targets.iter().find(|it| !self.offered.contains(&it.file));
            ensure!(new.is_none(), "it has not seen {}", new.map_or("", |it| &it.runner));
            let mut edited = differences(&base.inputs, inputs);
            edited.retain(|it| !products.contains(it) || is_java(it) || base.is_resource(it));
            runner.edited(base, &edited, progress)
        });
        // The build may make a source anew, of which javac has only the old version.
        let has_made_sources =
            self.snapshot.iter().flat_map(|it| it.outputs.keys()).any(|it| is_java(it));
        let snapshot = match followed {
            Some(Ok(snapshot)) => snapshot,
            Some(Err(error)) if error.is::<Cancelled>() => return Err(error),
            Some(Err(error)) if error.is::<CompileErrors>() && !has_made_sources => {
                return Err(error);
            }
            refusal => self.build(targets, refusal.and_then(Result::err), progress)?,
        };
        for tests in BTreeSet::from_iter(targets.iter().map(|it| self.runner.folder_of(it))) {
            self.runner.bench.keep(&tests, &snapshot, false);
            self.runner.current.borrow_mut().insert(tests, snapshot.clone());
        }
        Ok(self.snapshot.insert(snapshot))
    }

    /// Has the build start the JVMs of its tests, in which all tests are then dropped.
    fn build(
        &mut self,
        targets: &[TestTarget],
        refusal: Option<anyhow::Error>,
        progress: &dyn Progress,
    ) -> Result<Snapshot> {
        let reason = refusal.map(|it| format!(", as {}", doubt::reason_of(&it)));
        progress.stage(&format!("Building{}", reason.unwrap_or_default()), None);
        let (runner, bench) = (&self.runner, &self.runner.bench);
        let options = Options { is_dry: true, trace: false, ..bench.options.clone() };
        let run = |is_in_process| {
            let (scratch, breadth) = (runner.scratch.path(), Breadth::Whole);
            let job = TestJob { targets, jvm_options: &[], scratch, breadth, is_in_process };
            runner.through_build(&runner.build_of(&targets[0])?, job, &options, progress)
        };
        let mut built = run(false)?;
        if built.model.executions.iter().any(|it| it.is_in_process) {
            built = run(true)?;
        }
        if output::has_failed(&built.result.output) {
            return Err(output::failure("the build failed", &built.result.output, &runner.root));
        }
        let snapshot = match built.snapshot {
            Some(snapshot) => snapshot,
            None => runner
                .snapshot_of(built.model, Vec::new(), &FileHashes::new())
                .context("the build does not say what it has made")?,
        };
        bench.keep(Path::new(WHOLE), &snapshot, true);
        self.offered.extend(targets.iter().map(|it| it.file.clone()));
        Ok(snapshot)
    }

    /// Only the tests for which our launcher is in doubt go through the build.
    pub fn run(
        &self,
        targets: &[TestTarget],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Outcomes> {
        let runner = &self.runner;
        let Some(snapshot) = self.snapshot.as_ref().filter(|it| !it.is_loose) else {
            return runner.run_once(targets, options, progress);
        };
        let (mut by_jvm, mut left) = (BTreeMap::<usize, Vec<TestTarget>>::new(), Vec::new());
        for target in targets {
            match doubt::jvm_for(snapshot, &target.file, &target.runner) {
                Ok(jvm) => by_jvm.entry(jvm).or_default().push(target.clone()),
                Err(error) => left.push((target.clone(), error.to_string())),
            }
        }
        let mut outcomes = Outcomes::default();
        for (jvm, targets) in by_jvm {
            let setup = runner.setup(snapshot, &snapshot.jvms[jvm])?;
            let Outcomes { ran, missed } = match runner.launch(&setup, &targets, options, progress)
            {
                Ok(outcomes) => outcomes,
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) => {
                    left.extend(targets.into_iter().map(|it| (it, error.to_string())));
                    continue;
                }
            };
            for (target, _) in missed {
                let reason = format!("{} did not run without it", target.name);
                left.push((target, reason));
            }
            for together in ran.chunk_by(Outcome::shares_jvm_with) {
                let shared =
                    doubt::check_jvm(runner, snapshot, &together[0]).map_err(|it| it.to_string());
                for outcome in together {
                    let own = || doubt::check_verdict(runner, outcome).map_err(|it| it.to_string());
                    match shared.clone().and_then(|()| own()) {
                        Ok(()) => outcomes.ran.push(outcome.clone()),
                        Err(reason) => left.push((
                            TestTarget { with_class: false, ..outcome.target.clone() },
                            reason,
                        )),
                    }
                }
            }
        }
        if let Some((_, reason)) = left.first() {
            progress.stage(&format!("Running tests through the build, as {reason}"), None);
            let widest = if self.is_named { Breadth::Anyway } else { Breadth::Usual };
            let left = left.into_iter().map(|(target, _)| target).collect();
            outcomes.extend(runner.through_builds(left, (None, widest), options, progress)?);
        }
        Ok(outcomes)
    }

    /// Gets javac and some JVMs ready for tests such as this one.
    pub fn stand_by(
        &mut self,
        target: &TestTarget,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (runner, Some(snapshot)) = (&self.runner, &self.snapshot) else { return Ok(()) };
        let jvm = match snapshot.is_loose {
            true => 0,
            false => doubt::jvm_for(snapshot, &target.file, &target.runner)?,
        };
        runner.start_spares(
            &runner.setup(snapshot, &snapshot.jvms[jvm])?,
            target,
            options,
            progress,
        )?;
        let own = BTreeSet::from([snapshot.relative(&target.file).to_owned()]);
        while self.warm_ups < WARM_UPS {
            self.warm_ups += 1;
            runner.update(Some(snapshot), progress, |it| it.apply(snapshot, &own))?;
        }
        Ok(())
    }
}
