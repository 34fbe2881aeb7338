//! The two ways to get tests into a JVM: through the build, or by our own launcher.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::inputs::{FileHashes, hash_each};
use super::launcher::Launch;
use super::loose::LooseProject;
use super::outcomes::{Batch, drain};
use super::{Outcomes, Runner, Snapshot};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::run::build::{Breadth, Build, BuildModel, TestExecution, TestJob, output};
use crate::run::recorder::{Interest, Jvm, JvmOrigin, Options, RunResult, Session};
use crate::run::{Jdk, jars};
use crate::sources::project::{BuildTool, Encodings, TestTarget, all_files};

/// All that a run by our launcher needs.
#[derive(Clone)]
pub struct Setup {
    pub jvm: Jvm,
    pub execution: TestExecution,
    pub(super) origin: JvmOrigin,
    /// Jars that hold project code, beside those that a build has made.
    pub(super) own_jars: Vec<PathBuf>,
    /// Changes with the files that a JVM reads as it starts.
    start_stamp: u64,
}

/// What has come of one run of a build.
pub struct Built {
    pub result: RunResult,
    pub model: BuildModel,
    /// Set for today's files, if a JVM has said how it was started.
    pub snapshot: Option<Snapshot>,
}

impl Setup {
    /// On the classes that the user has compiled.
    pub fn given(project: &LooseProject, runner: &Runner) -> Self {
        let (jvm, origin) = (project.jvm(), runner.origin(&project.model(), None));
        Self {
            jvm,
            execution: TestExecution::default(),
            origin,
            own_jars: project.own_jars(),
            start_stamp: 0,
        }
    }
}

impl Runner {
    fn origin(&self, model: &BuildModel, jvm: Option<&Jvm>) -> JvmOrigin {
        let folders =
            model.compilations.iter().flat_map(|it| it.sources.iter().chain(&it.generated));
        let moved =
            folders.filter_map(|it| Some(self.root.join(it.strip_prefix(&model.root).ok()?)));
        JvmOrigin {
            root: self.root.clone(),
            source_folders: moved.collect(),
            encoding: self.bench.options.build.encoding.or(model.encoding()),
            jvm: jvm.cloned(),
        }
    }

    /// Lays a snapshot out, for one of its JVMs.
    pub(super) fn setup(&self, snapshot: &Snapshot, jvm: &Jvm) -> Result<Setup> {
        let mut stage = self.stage.borrow_mut();
        stage.lay(snapshot)?;
        let is_its = |it: &&TestExecution| {
            jvm.execution.as_ref().map_or(it.is_in_process, |id| *id == it.id)
        };
        let mut execution =
            snapshot.model.executions.iter().find(is_its).cloned().unwrap_or_default();
        execution.options.iter_mut().for_each(|it| *it = stage.translate(snapshot, it));
        Ok(Setup {
            jvm: stage.jvm(snapshot, jvm)?,
            execution,
            origin: self.origin(&snapshot.model, Some(jvm)),
            own_jars: Vec::new(),
            start_stamp: snapshot.start_stamp(),
        })
    }

    pub(super) fn launch(
        &self,
        setup: &Setup,
        targets: &[TestTarget],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Outcomes> {
        let agent = jars::agent(&setup.jvm.jdk, progress)?;
        let stage = self.stage.borrow().folder.clone();
        drain(targets.into(), options, |pending| {
            let launch = Launch::of_first(pending, setup, options.in_order, progress)?;
            let key = spare_key(&launch.command(setup, &agent, &[], progress)?, setup, options);
            announce("Running", &launch.targets, None, options, progress);
            let (targets, project_jars) = (&launch.targets, &setup.own_jars);
            let interest =
                Interest { root: &self.root, stage: &stage, targets, project_jars, options };
            let result = match self.spares.borrow_mut().take(key, progress)? {
                Some(spare) => spare.resume(&interest, progress)?,
                None => {
                    let session = Session::open(&agent, self.scratch.path(), options, false)?;
                    let mut command =
                        launch.command(setup, &agent, &session.jvm_options, progress)?;
                    session.run(&mut command, &interest, progress)?
                }
            };
            Ok(Batch { targets: launch.targets, result, origin: setup.origin.clone() })
        })
    }

    /// Starts JVMs that `launch` will use for tests like this one.
    pub(super) fn start_spares(
        &self,
        setup: &Setup,
        target: &TestTarget,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<()> {
        let agent = jars::agent(&setup.jvm.jdk, progress)?;
        let launch = Launch::of_first(&mut vec![target.clone()], setup, false, progress)?;
        let key = spare_key(&launch.command(setup, &agent, &[], progress)?, setup, options);
        let folders = [&self.root, &self.stage.borrow().folder];
        self.spares.borrow_mut().fill(key, (folders, options), || {
            let session = Session::open(&agent, self.scratch.path(), options, false)?;
            let mut command = launch.command(setup, &agent, &session.jvm_options, progress)?;
            command.args(launch.warm_up().map(|it| it.replace('/', ".")));
            Ok((session, command))
        })
    }

    /// `reason` says why our launcher would not do. The build looks no further than `widest`.
    pub(super) fn through_builds(
        &self,
        mut targets: Vec<TestTarget>,
        (reason, widest): (Option<&str>, Breadth),
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Outcomes> {
        let mut outcomes = Outcomes::default();
        while let Some(first) = targets.first() {
            let build = self.build_of(first)?;
            let is_its = |it: &mut TestTarget| self.build_of(it).is_ok_and(|it| it == build);
            let mut own: Vec<_> = targets.extract_if(.., is_its).collect();
            let mut step = Some((Breadth::Usual, false));
            while let Some((breadth, is_in_process)) = step {
                let (mut model, mut has_failed) = (BuildModel::default(), false);
                let mut found = drain(own, options, |pending| {
                    let targets = std::mem::take(pending);
                    announce("Building and running", &targets, reason, options, progress);
                    let job = TestJob {
                        targets: &targets,
                        jvm_options: &[],
                        scratch: self.scratch.path(),
                        breadth,
                        is_in_process,
                    };
                    let built = self.through_build(&build, job, options, progress)?;
                    let folders = BTreeSet::from_iter(targets.iter().map(|it| self.folder_of(it)));
                    for (tests, snapshot) in folders.into_iter().zip(built.snapshot.iter().cycle())
                    {
                        self.bench.keep(&tests, snapshot, true);
                        self.current.borrow_mut().insert(tests, snapshot.clone());
                    }
                    let result = built.result;
                    model = built.model;
                    has_failed = output::has_failed(&result.output);
                    Ok(Batch { targets, result, origin: self.origin(&model, None) })
                })?;
                own = found.missed.iter().map(|(target, _)| target.clone()).collect();
                step = wider(&build, &model, &own, (breadth, is_in_process))
                    .filter(|it| !has_failed && it.0 <= widest);
                found.missed.retain(|_| step.is_none());
                outcomes.extend(found);
            }
        }
        Ok(outcomes)
    }

    pub(super) fn through_build(
        &self,
        build: &Build,
        job: TestJob,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Built> {
        // Windows cannot replace the jars that a waiting JVM has open.
        self.spares.borrow_mut().end();
        self.stage.borrow_mut().clear();
        self.is_built.set(true);
        let before = hash_each(
            &self.root,
            all_files(&self.root).into_iter().filter(|_| self.is_today()).collect(),
        );
        let session = Session::open(
            &jars::agent(&Jdk::find()?, progress)?,
            self.scratch.path(),
            options,
            true,
        )?;
        let (root, targets) = (&*self.root, job.targets);
        let job = TestJob { jvm_options: &session.jvm_options.clone(), ..job };
        let interest = Interest { root, stage: root, targets, project_jars: &[], options };
        let (result, mut model) =
            build.run_tests(&job, progress, |it| session.run(it, &interest, progress))?;
        model.root = root.into();

        let jvms: Vec<_> = result.captures.iter().filter_map(|it| it.jvm.clone()).collect();
        let is_wanted = self.is_today() && !jvms.is_empty();
        let snapshot = is_wanted.then(|| self.snapshot_of(model.clone(), jvms, &before)).flatten();
        Ok(Built { result, model, snapshot })
    }

    pub(super) fn snapshot_of(
        &self,
        model: BuildModel,
        jvms: Vec<Jvm>,
        before: &FileHashes,
    ) -> Option<Snapshot> {
        let encodings = Encodings::new(self.origin(&model, None).encoding);
        let snapshot = Snapshot::of_build(model, jvms, before, &encodings);
        snapshot.inspect_err(|error| tracing::debug!("no snapshot of the build: {error:#}")).ok()
    }

    pub(super) fn build_of(&self, target: &TestTarget) -> Result<Build> {
        let options = &self.bench.options.build;
        Build::around(&target.file, options).with_context(|| {
            let kind = match options.tool {
                None => "pom.xml or Gradle build",
                Some(BuildTool::Maven) => "pom.xml",
                Some(BuildTool::Gradle) => "Gradle build",
            };
            format!(
                "{} has no {kind}; name the project with {}, or {} with the test framework's jars",
                self.root.display(),
                Setting::Root,
                Setting::Classpath.advice()
            )
        })
    }
}

/// Equal for two runs that one waiting JVM could serve. Only the agent's own options count.
fn spare_key(command: &Command, setup: &Setup, options: &Options) -> u64 {
    let Options { max_steps, abridged, has_large_stack, reach, skipped_hashes, .. } = options;
    let all =
        (command, setup.start_stamp, max_steps, abridged, has_large_stack, reach, skipped_hashes);
    xxh3_64(format!("{all:?}").as_bytes())
}

/// Where else a build may have the tests that it has not run, and whether Maven runs them itself.
fn wider(
    build: &Build,
    model: &BuildModel,
    unrun: &[TestTarget],
    (breadth, is_in_process): (Breadth, bool),
) -> Option<(Breadth, bool)> {
    let has_failsafe =
        |it: &TestTarget| model.module_of(&it.file).is_some_and(|it| it.has_failsafe);
    let is_left_out =
        |target: &TestTarget| !model.executions.iter().any(|it| it.has_class(&target.runner));
    if unrun.is_empty() || model.modules.is_empty() {
        None
    } else if !is_in_process && model.executions.iter().any(|it| it.is_in_process) {
        Some((breadth, true))
    } else if breadth == Breadth::Usual && unrun.iter().any(has_failsafe) {
        Some((Breadth::Integration, is_in_process))
    } else if breadth != Breadth::Anyway
        && (build.tool == BuildTool::Gradle || unrun.iter().any(is_left_out))
    {
        Some((Breadth::Anyway, is_in_process))
    } else {
        None
    }
}

/// Runs without probes are trials, which their caller announces.
fn announce(
    verb: &str,
    targets: &[TestTarget],
    reason: Option<&str>,
    options: &Options,
    progress: &dyn Progress,
) {
    let reason = reason.map(|it| format!(" (through the build, as {it})")).unwrap_or_default();
    match targets {
        _ if !options.trace || options.abridged.is_some() => {}
        [only] => progress.stage(&format!("{verb} {}{reason}", only.name), None),
        _ => progress.stage(&format!("{verb} {} tests{reason}", targets.len()), None),
    }
}
