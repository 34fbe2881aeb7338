//! The two ways to get tests into a JVM: through the build, or by our own launcher.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::inputs::hash_each;
use super::launcher::Launch;
use super::loose::LooseProject;
use super::outcomes::{Batch, drain};
use super::{Outcomes, Runner, Snapshot};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::run::build::{Build, BuildModel, Reach, TestExecution, TestJob, output};
use crate::run::recorder::{Interest, Jvm, JvmOrigin, Options, RunResult, Session};
use crate::run::{Jdk, jars};
use crate::sources::project::{BuildTool, Encodings, TestTarget, all_files};

/// All that a run by our launcher needs.
#[derive(Clone)]
pub struct Setup {
    pub jvm: Jvm,
    pub execution: TestExecution,
    origin: JvmOrigin,
    /// Jars that hold project code, beside those that a build has made.
    own_jars: Vec<PathBuf>,
}

impl Setup {
    /// On the classes that the user has compiled.
    pub fn given(project: &LooseProject, runner: &Runner) -> Self {
        let (jvm, origin) = (project.jvm(), runner.origin(&project.model(), None));
        Self { jvm, execution: TestExecution::default(), origin, own_jars: project.own_jars() }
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
            let launch = Launch::of_first(pending, setup, progress)?;
            let session = Session::open(&agent, self.scratch.path(), options, false)?;
            let mut command = launch.command(setup, &agent, &session.jvm_options, progress)?;
            announce("Running", &launch.targets, None, options, progress);
            let (targets, project_jars) = (&launch.targets, &setup.own_jars);
            let interest =
                Interest { root: &self.root, stage: &stage, targets, project_jars, options };
            let result = session.run(&mut command, &interest, progress)?;
            Ok(Batch { targets: launch.targets, result, origin: setup.origin.clone() })
        })
    }

    /// `reason` says why our launcher would not do.
    pub(super) fn through_builds(
        &self,
        mut targets: Vec<TestTarget>,
        reason: Option<&str>,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Outcomes> {
        let mut outcomes = Outcomes::default();
        while let Some(first) = targets.first() {
            let build = self.build_of(first)?;
            let is_its = |it: &mut TestTarget| self.build_of(it).is_ok_and(|it| it == build);
            let mut own: Vec<_> = targets.extract_if(.., is_its).collect();
            let mut step = Some((Reach::Usual, false));
            while let Some((reach, is_in_process)) = step {
                let (mut model, mut has_failed) = (BuildModel::default(), false);
                let mut found = drain(own, options, |pending| {
                    let targets = std::mem::take(pending);
                    announce("Building and running", &targets, reason, options, progress);
                    let job = TestJob {
                        targets: &targets,
                        jvm_options: &[],
                        scratch: self.scratch.path(),
                        reach,
                        is_in_process,
                    };
                    let result;
                    (result, model) = self.through_build(&build, job, options, progress)?;
                    has_failed = output::has_failed(&result.output);
                    Ok(Batch { targets, result, origin: self.origin(&model, None) })
                })?;
                own = found.missed.iter().map(|(target, _)| target.clone()).collect();
                step = wider(&build, &model, &own, (reach, is_in_process)).filter(|_| !has_failed);
                found.missed.retain(|_| step.is_none());
                outcomes.extend(found);
            }
        }
        Ok(outcomes)
    }

    /// Keeps what today's build says of itself.
    fn through_build(
        &self,
        build: &Build,
        job: TestJob,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<(RunResult, BuildModel)> {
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
        if self.is_today() && !jvms.is_empty() {
            let encodings = Encodings::new(self.origin(&model, None).encoding);
            match Snapshot::of_build(model.clone(), jvms, &before, &encodings) {
                Ok(snapshot) => {
                    for tests in BTreeSet::from_iter(targets.iter().map(|it| self.folder_of(it))) {
                        self.bench.keep(&tests, &snapshot, true);
                        self.current.borrow_mut().insert(tests, snapshot.clone());
                    }
                }
                Err(error) => tracing::debug!("no snapshot of the build: {error:#}"),
            }
        }
        Ok((result, model))
    }

    fn build_of(&self, target: &TestTarget) -> Result<Build> {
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

/// Where else a build may have the tests that it has not run, and whether Maven runs them itself.
fn wider(
    build: &Build,
    model: &BuildModel,
    unrun: &[TestTarget],
    (reach, is_in_process): (Reach, bool),
) -> Option<(Reach, bool)> {
    let has_failsafe =
        |it: &TestTarget| model.module_of(&it.file).is_some_and(|it| it.has_failsafe);
    let is_left_out =
        |target: &TestTarget| !model.executions.iter().any(|it| it.has_class(&target.runner));
    if unrun.is_empty() || model.modules.is_empty() {
        None
    } else if !is_in_process && model.executions.iter().any(|it| it.is_in_process) {
        Some((reach, true))
    } else if reach == Reach::Usual && unrun.iter().any(has_failsafe) {
        Some((Reach::Integration, is_in_process))
    } else if reach != Reach::Anyway
        && (build.tool == BuildTool::Gradle || unrun.iter().any(is_left_out))
    {
        Some((Reach::Anyway, is_in_process))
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
