//! Runs tests in as few JVMs as it can, through their build or on a class path.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::jvm::Jvm;
use super::launcher::Framework;
use super::outcome::{EndedJvm, Outcome, has_build_failed, never_ran};
use super::session::{Interest, RunResult, Session};
use super::{ClassOwner, Options};
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::base::setting::Setting;
use crate::lang::jvm::ClassPath;
use crate::run::build::maven_extension::{EXTENSION, MAVEN_API};
use crate::run::build::{Build, Compiler, PREVIEW, Reach, TestJob};
use crate::run::jars;
use crate::run::{Jdk, temporary_folder};
use crate::sources::project::{BuildTool, TestTarget, shared_depth};

pub struct Runner {
    pub root: PathBuf,
    pub options: Options,
    /// Set where no build tool takes part.
    pub jvm: Option<Jvm>,
    jdk: Jdk,
    project_jars: Vec<PathBuf>,
    scratch: TempDir,
}

/// The outcomes of the tests that ran, and why each of the others did not.
#[derive(Default)]
pub struct Outcomes {
    pub ran: Vec<Outcome>,
    pub missed: Vec<(TestTarget, anyhow::Error)>,
}

impl Runner {
    /// Compiles the project if no build tool will. `root` is canonical.
    pub fn prepare(
        root: &Path,
        targets: &[TestTarget],
        options: &Options,
        owner: ClassOwner,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (jdk, scratch) = (Jdk::find()?, temporary_folder()?);
        let mut runner = Self {
            root: root.into(),
            options: options.clone(),
            jvm: None,
            jdk,
            project_jars: Vec::new(),
            scratch,
        };
        if let Some(classpath) = options.classpath_in(root) {
            runner.compile(&classpath, targets, owner, progress)?;
        }
        Ok(runner)
    }

    /// For classes that are compiled already.
    pub fn on(root: &Path, jvm: Jvm, options: Options) -> Result<Self> {
        let (jdk, scratch) = (jvm.jdk.clone(), temporary_folder()?);
        Ok(Self {
            root: root.into(),
            options,
            jvm: Some(jvm),
            jdk,
            project_jars: Vec::new(),
            scratch,
        })
    }

    /// Holds the classes that it has compiled.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn is_project_jar(&self, jar: &Path) -> bool {
        super::session::is_built_jar(jar, &self.root)
            || self.project_jars.iter().any(|it| it == jar)
    }

    fn compile(
        &mut self,
        classpath: &OsStr,
        targets: &[TestTarget],
        owner: ClassOwner,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut classpath = ClassPath::open(classpath)?;
        let needed: Vec<&Path> = targets.iter().map(|target| &*target.file).collect();
        let near = needed.first().copied().unwrap_or(&self.root);
        let mut compiler = Compiler::new(
            &self.jdk,
            &self.root,
            near,
            &self.options.build.javac_args,
            self.scratch.path(),
        );
        compiler.follow_preview(&classpath);
        let lacks_a_test = targets.iter().any(|target| !classpath.lists(&target.runner));
        if owner == ClassOwner::OtherVersion || lacks_a_test || compiler.finds_stale(&classpath) {
            compiler.compile(&needed, &mut classpath, progress)?;
        }
        let providers = compiler.files.iter().filter_map(|file| classpath.provider(&file.class));
        let providers = std::collections::BTreeSet::from_iter(providers);
        self.project_jars =
            providers.iter().filter_map(|it| dunce::canonicalize(it).ok()).collect();
        // Assertions are on, as under Maven and Gradle.
        let options = ["-ea"]
            .into_iter()
            .chain(compiler.uses_preview().then_some(PREVIEW))
            .map(String::from)
            .collect();
        let classpath = classpath.paths().filter_map(|it| dunce::canonicalize(it).ok()).collect();
        self.jvm =
            Some(Jvm { jdk: self.jdk.clone(), folder: self.root.clone(), classpath, options });
        self.options.build.javac_args = compiler.arguments;
        Ok(())
    }

    /// The same classes, run in another way.
    pub(super) fn variant(&self, jvm: Option<Jvm>, options: Options) -> Result<Self> {
        let (root, jdk, project_jars) =
            (self.root.clone(), self.jdk.clone(), self.project_jars.clone());
        Ok(Self { root, options, jvm, jdk, project_jars, scratch: temporary_folder()? })
    }

    /// A test that is too long to record whole, or that recording may have failed, runs again.
    pub fn run(&self, targets: &[TestTarget], progress: &dyn Progress) -> Result<Outcomes> {
        let mut outcomes = self.run_once(targets, progress)?;
        if self.options.trace {
            for outcome in &mut outcomes.ran {
                match contained(|| super::retry::settle(self, outcome.clone(), progress)) {
                    Ok(settled) => *outcome = settled,
                    Err(error) if error.is::<Cancelled>() => return Err(error),
                    // The first run still stands, and so do those of the other tests.
                    Err(error) => outcome.notes.push(format!(
                        "the test could not be run again to check this recording: {error:#}"
                    )),
                }
            }
        }
        Ok(outcomes)
    }

    /// A test that has to be stopped takes its JVM with it, and the tests after it get another.
    pub fn run_once(&self, targets: &[TestTarget], progress: &dyn Progress) -> Result<Outcomes> {
        let (mut outcomes, mut pending, mut reach) =
            (Outcomes::default(), targets.to_vec(), Reach::Usual);
        while let Some(first) = pending.first() {
            let build = self.jvm.is_none().then(|| self.build_of(first)).transpose()?;
            let (mut batch, RunResult { ending, output, captures }) = match (&build, &self.jvm) {
                (Some(build), _) => self.through_build(build, &mut pending, reach, progress)?,
                (None, jvm) => self.on_class_path(
                    jvm.as_ref().context("there is no JVM")?,
                    &mut pending,
                    progress,
                )?,
            };
            let jvms: Vec<_> = captures
                .into_iter()
                .map(|it| EndedJvm::new(it, &self.root, ending, &self.options))
                .collect();
            batch.extend(jvms.iter().flat_map(|jvm| jvm.unforeseen(&batch)).collect::<Vec<_>>());
            let (asked, mut unrun) = (batch.len(), Vec::new());
            for target in batch {
                match judge(&jvms, &target) {
                    Some(Ok(outcome)) => outcomes.ran.push(outcome),
                    Some(Err(error)) => outcomes.missed.push((target, error)),
                    None => unrun.push(target),
                }
            }
            let can_widen = reach == Reach::Usual
                && unrun.len() == asked
                && !has_build_failed(&output)
                && build.is_some_and(|it| {
                    it.tool == BuildTool::Gradle || jvms.is_empty() && output.contains("Tests run:")
                });
            if can_widen {
                reach = Reach::Wide;
                pending.splice(..0, unrun);
            } else if unrun.len() < asked && jvms.iter().any(|jvm| jvm.was_interrupted()) {
                pending.splice(
                    ..0,
                    unrun.into_iter().map(|it| TestTarget { with_class: false, ..it }),
                );
            } else {
                let why = |target: TestTarget| {
                    (target.clone(), never_ran(&target.name, &self.jdk, &output))
                };
                outcomes.missed.extend(unrun.into_iter().map(why));
            }
        }
        Ok(outcomes)
    }

    fn build_of(&self, target: &TestTarget) -> Result<Build> {
        Build::around(&target.file, &self.options.build).with_context(|| {
            let kind = match self.options.build.tool {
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

    /// Runs those of the pending tests that belong to this build.
    fn through_build(
        &self,
        build: &Build,
        pending: &mut Vec<TestTarget>,
        reach: Reach,
        progress: &dyn Progress,
    ) -> Result<(Vec<TestTarget>, RunResult)> {
        let targets: Vec<_> =
            pending.extract_if(.., |it| self.build_of(it).is_ok_and(|it| it == *build)).collect();
        let scratch = self.scratch.path();
        let session =
            Session::open(&jars::agent(&self.jdk, progress)?, scratch, &self.options, true)?;
        let maven_extension = || {
            let api = jars::cached_jar(&self.jdk, MAVEN_API, OsStr::new(""), "", progress)?;
            jars::cached_jar(&self.jdk, EXTENSION, api.as_os_str(), "", progress)
        };
        let job = TestJob {
            targets: &targets,
            jvm_option: &session.jvm_option.clone(),
            scratch,
            maven_extension: &maven_extension,
        };
        let result = build.run_tests(&job, reach, progress, |command| {
            self.announce("Building and running", &targets, progress);
            session.run(command, &self.interest(&targets), progress)
        })?;
        Ok((targets, result))
    }

    /// Runs those of the pending tests that have the framework of the first.
    fn on_class_path(
        &self,
        jvm: &Jvm,
        pending: &mut Vec<TestTarget>,
        progress: &dyn Progress,
    ) -> Result<(Vec<TestTarget>, RunResult)> {
        let mut classpath = ClassPath::open(&env::join_paths(&jvm.classpath)?)?;
        let framework = Framework::of(&pending[0], &mut classpath)?;
        let mut shared = rustc_hash::FxHashMap::default();
        let shares_it = |it: &mut TestTarget| {
            *shared.entry(it.runner.clone()).or_insert_with(|| {
                Framework::of(it, &mut classpath).is_ok_and(|it| std::ptr::eq(it, framework))
            })
        };
        let targets: Vec<_> = pending.extract_if(.., shares_it).collect();
        let agent = jars::agent(&jvm.jdk, progress)?;
        let session = Session::open(&agent, self.scratch.path(), &self.options, false)?;
        let mut command = framework.command(
            jvm,
            &classpath,
            &targets,
            (&agent, &session.jvm_option),
            progress,
        )?;
        self.announce("Running", &targets, progress);
        let result = session.run(&mut command, &self.interest(&targets), progress)?;
        Ok((targets, result))
    }

    fn interest<'a>(&'a self, targets: &'a [TestTarget]) -> Interest<'a> {
        Interest {
            root: &self.root,
            targets,
            project_jars: &self.project_jars,
            options: &self.options,
        }
    }

    /// Runs without probes are trials, which their caller announces.
    fn announce(&self, verb: &str, targets: &[TestTarget], progress: &dyn Progress) {
        match targets {
            _ if !self.options.trace || self.options.abridged.is_some() => {}
            [only] => progress.stage(&format!("{verb} {}", only.name), None),
            _ => progress.stage(&format!("{verb} {} tests", targets.len()), None),
        }
    }
}

/// Two modules can have a test of one name, and then the JVM that loaded it from nearby counts.
/// Of two Gradle tasks that ran it, the one where it failed does.
fn judge(jvms: &[Rc<EndedJvm>], target: &TestTarget) -> Option<Result<Outcome>> {
    let nearness = |jvm: &EndedJvm| {
        let locations = jvm.capture.runners.iter().filter(|(name, _)| *name == target.runner);
        locations.map(|(_, location)| shared_depth(location, &target.file)).max()
    };
    let nearest = jvms.iter().map(|jvm| nearness(jvm)).max()?;
    let judged =
        jvms.iter().filter(|jvm| nearness(jvm) == nearest).filter_map(|jvm| jvm.judge(target));
    judged.min_by_key(|outcome| !outcome.as_ref().is_ok_and(|it| it.verdict.is_bad()))
}
