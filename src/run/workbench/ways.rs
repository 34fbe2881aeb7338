//! The two ways to get tests into a JVM: through the build, or by our own launcher.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};

use super::inputs::hash_each;
use super::launcher::Launch;
use super::loose::LooseProject;
use super::{Outcomes, Runner, Snapshot};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::run::build::{Build, BuildModel, Reach, TestExecution, TestJob, output};
use crate::run::recorder::{ClassOrigin, EndedJvm, Interest, Jvm, Options, RunResult, Session};
use crate::run::{Jdk, jars};
use crate::sources::project::{BuildTool, TestTarget, all_files, shared_depth};

/// All that a run by our launcher needs.
#[derive(Clone)]
pub struct Setup {
    pub jvm: Jvm,
    pub execution: TestExecution,
    origin: ClassOrigin,
    /// Jars that hold project code, beside those that a build has made.
    own_jars: Vec<PathBuf>,
}

/// Some tests, and what came of the command that was to run them.
struct Batch {
    targets: Vec<TestTarget>,
    result: RunResult,
    origin: ClassOrigin,
}

impl Setup {
    /// On the classes that the user has compiled.
    pub fn given(project: &LooseProject, runner: &Runner) -> Self {
        let (jvm, origin) = (project.jvm(), runner.origin(&project.model(), None));
        Self { jvm, execution: TestExecution::default(), origin, own_jars: project.own_jars() }
    }
}

impl Runner {
    fn origin(&self, model: &BuildModel, jvm: Option<&Jvm>) -> ClassOrigin {
        let folders =
            model.compilations.iter().flat_map(|it| it.sources.iter().chain(&it.generated));
        let moved =
            folders.filter_map(|it| Some(self.root.join(it.strip_prefix(&model.root).ok()?)));
        ClassOrigin {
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
        self.drain(targets.into(), options, |pending| {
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
                let mut found = self.drain(own, options, |pending| {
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
            let encodings =
                crate::sources::project::Encodings::new(self.origin(&model, None).encoding);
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

    /// `start` takes some of the pending tests, and runs them. A test that has to be stopped takes
    /// its JVM with it, and then the tests after it get another.
    fn drain(
        &self,
        mut pending: Vec<TestTarget>,
        options: &Options,
        mut start: impl FnMut(&mut Vec<TestTarget>) -> Result<Batch>,
    ) -> Result<Outcomes> {
        let mut outcomes = Outcomes::default();
        while !pending.is_empty() {
            let Batch { mut targets, result, origin } = start(&mut pending)?;
            let ended = |capture| EndedJvm::new(capture, origin.clone(), result.ending, options);
            let jvms: Vec<_> = result.captures.into_iter().map(ended).collect();
            for jvm in &jvms {
                targets.extend(jvm.unforeseen(&targets));
            }
            // A target without a method only stood for the tests that its source does not show.
            let named: BTreeSet<_> = targets
                .iter()
                .filter(|it| !it.name.method.is_empty())
                .map(|it| it.runner.clone())
                .collect();
            targets.retain(|it| !it.name.method.is_empty() || !named.contains(&it.runner));
            let (asked, mut unrun) = (targets.len(), Vec::new());
            for target in targets {
                match judge(&jvms, &target) {
                    Some(Ok(outcome)) => outcomes.ran.push(outcome),
                    Some(Err(error)) => outcomes.missed.push((target, error)),
                    None => unrun.push(target),
                }
            }
            if unrun.len() < asked && jvms.iter().any(|jvm| jvm.was_interrupted()) {
                pending.splice(
                    ..0,
                    unrun.into_iter().map(|it| TestTarget { with_class: false, ..it }),
                );
                continue;
            }
            for target in unrun {
                let error = self.never_ran(&target, &jvms, &result.output);
                // Its class ran, so its tag or the like keeps it from being one of the class's tests.
                let is_left_out = target.with_class
                    && outcomes.ran.iter().any(|it| it.target.runner == target.runner);
                outcomes.missed.extend((!is_left_out).then_some((target, error)));
            }
        }
        Ok(outcomes)
    }

    /// Goes by what the framework found, and by what the build or the JVM printed.
    fn never_ran(
        &self,
        target: &TestTarget,
        jvms: &[Rc<EndedJvm>],
        printed: &str,
    ) -> anyhow::Error {
        let (name, quoted) = (&target.name, output::quote(printed));
        let found = BTreeSet::from_iter(jvms.iter().flat_map(|it| it.tests_beside(target)));
        if output::has_failed(printed)
            && found.is_empty()
            && !printed.contains("UnsupportedClassVersionError")
        {
            output::failure(&format!("the build failed before {name} ran"), printed, &self.root)
        } else if printed.contains("UnsupportedClassVersionError") {
            let java = Jdk::find().map(|it| it.java).unwrap_or_default();
            anyhow!(
                "a class is too new for {}; set JAVA_HOME to a later JDK:\n{quoted}",
                java.display()
            )
        } else if target.declared.is_none() && !found.is_empty() {
            anyhow!("no such test {name}; the class has: {}", Vec::from_iter(found).join(", "))
        } else {
            let message = format!(
                "{name} did not run: its framework or the build does not take it for a test, or \
                 leaves it out. Name a profile or a property with {}\n{quoted}",
                Setting::BuildArgs
            );
            anyhow!("{}", message.trim_end())
        }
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

/// Two modules can have a test of one name, and then the JVM that loaded it from nearby counts.
/// Of two Gradle tasks that ran it, the one where it failed does.
fn judge(
    jvms: &[Rc<EndedJvm>],
    target: &TestTarget,
) -> Option<Result<crate::run::recorder::Outcome>> {
    let nearness = |jvm: &EndedJvm| {
        let locations = jvm.capture.runners.iter().filter(|(name, _)| *name == target.runner);
        locations.map(|(_, location)| shared_depth(location, &target.file)).max()
    };
    let nearest = jvms.iter().map(|jvm| nearness(jvm)).max()?;
    let judged =
        jvms.iter().filter(|jvm| nearness(jvm) == nearest).filter_map(|jvm| jvm.judge(target));
    judged.min_by_key(|outcome| !outcome.as_ref().is_ok_and(|it| it.verdict.is_bad()))
}
