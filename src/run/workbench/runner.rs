//! Runs tests on one version of a project: chooses the way, and brings the classes up to date.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::inputs::{self, differences};
use super::loose::LooseProject;
use super::spare::Spares;
use super::stage::ClassStage;
use super::update::Update;
use super::ways::Setup;
use super::{Outcomes, Snapshot, Workbench, doubt, retry};
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::lang::java::CompileErrors;
use crate::run::build::Breadth;
use crate::run::recorder::Options;
use crate::run::temporary_folder;
use crate::sources::project::{Encodings, TestTarget, is_java};

pub struct Runner {
    pub bench: Arc<Workbench>,
    /// Canonical.
    pub root: PathBuf,
    pub(super) stage: RefCell<ClassStage>,
    /// For each folder of tests, the snapshot of this version's files.
    pub(super) current: RefCell<BTreeMap<PathBuf, Snapshot>>,
    /// Set once it is known that the classes on the given class path will do.
    given: RefCell<Option<Setup>>,
    /// Whether a build has run in this version. Then today's classes are of no use to another one.
    pub(super) is_built: Cell<bool>,
    /// Whether errors in the tests are returned as they are, without asking the build if it agrees.
    pub trusts_javac: bool,
    pub(super) spares: RefCell<Spares>,
    pub(super) scratch: TempDir,
}

impl Workbench {
    /// For the user's own files, today's or those of another folder.
    pub fn runner(self: &Arc<Self>, root: &Path) -> Result<Runner> {
        let scratch = temporary_folder()?;
        let folder = scratch.path().join(root.file_name().unwrap_or("project".as_ref()));
        std::fs::create_dir(&folder)?;
        Ok(Runner {
            bench: self.clone(),
            root: root.into(),
            stage: ClassStage::new(root, &folder).into(),
            current: RefCell::default(),
            given: RefCell::default(),
            is_built: false.into(),
            trusts_javac: false,
            spares: RefCell::default(),
            scratch,
        })
    }

    /// For a copy of ours, in which classes can lie where a build would put them.
    pub fn runner_in_copy(self: &Arc<Self>, root: &Path) -> Result<Runner> {
        let runner = self.runner(root)?;
        if self.options.classpath_in(&self.root).is_none() {
            runner.stage.replace(ClassStage::new(root, root));
        }
        Ok(runner)
    }

    /// For a copy in which nothing that today's build or compiler has made is to be used.
    pub fn runner_from_nothing(self: &Arc<Self>, root: &Path) -> Result<Runner> {
        let runner = self.runner(root)?;
        runner.is_built.set(true);
        Ok(runner)
    }
}

impl Runner {
    /// A test that is too long to record whole, or that recording may have failed, runs again.
    pub fn run(
        &self,
        targets: &[TestTarget],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Outcomes> {
        let mut outcomes = self.run_once(targets, options, progress)?;
        for outcome in outcomes.ran.iter_mut().filter(|_| options.trace) {
            match contained(|| retry::checked_again(self, outcome.clone(), options, progress)) {
                Ok(settled) => *outcome = settled,
                Err(error) if error.is::<Cancelled>() => return Err(error),
                // The first run still stands, and so do those of the other tests.
                Err(error) => outcome.notes.push(format!(
                    "the test could not be run again to check this recording: {error:#}"
                )),
            }
        }
        for outcome in outcomes.ran.iter().filter(|_| self.is_today()) {
            self.bench.verdicts.insert(outcome.target.name.to_string(), outcome.verdict.clone());
        }
        Ok(outcomes)
    }

    pub fn run_once(
        &self,
        targets: &[TestTarget],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Outcomes> {
        if targets.is_empty() {
            return Ok(Outcomes::default());
        }
        if let Some(classpath) = self.bench.options.classpath_in(&self.bench.root) {
            let setup = self.loose_setup(&classpath, targets, progress)?;
            return self.launch(&setup, targets, options, progress);
        }
        let mut groups = BTreeMap::<PathBuf, Vec<TestTarget>>::new();
        for target in targets {
            groups
                .entry(self.folder_of(leader(target, targets, options)))
                .or_default()
                .push(target.clone());
        }
        let (mut outcomes, mut left, mut reason) = (Outcomes::default(), Vec::new(), None);
        for (tests, targets) in groups {
            match self.quickly(&tests, &targets, options, progress) {
                Ok(Some(own)) => outcomes.extend(own),
                Ok(None) => left.extend(targets),
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) => {
                    tracing::debug!("no quick run: {error:#}");
                    let are_in_tests = |errors: &CompileErrors| {
                        errors.all.iter().all(|it| it.path.starts_with(self.root.join(&tests)))
                    };
                    if self.trusts_javac && error.downcast_ref().is_some_and(are_in_tests) {
                        return Err(error);
                    }
                    reason = Some(doubt::reason_of(&error));
                    left.extend(targets);
                }
            }
        }
        outcomes.extend(self.through_builds(
            left,
            (reason.as_deref(), Breadth::Anyway),
            options,
            progress,
        )?);
        Ok(outcomes)
    }

    /// Call this after its files have been edited.
    pub fn refresh(&self) {
        self.current.borrow_mut().clear();
    }

    /// Those that it runs tests in.
    pub fn folders(&self) -> [&Path; 2] {
        [&self.root, self.scratch.path()]
    }

    /// Whether no build tool takes part.
    pub(super) fn is_loose(&self) -> bool {
        self.bench.options.classpath_in(&self.bench.root).is_some()
    }

    pub(super) fn is_today(&self) -> bool {
        self.root == self.bench.root
    }

    /// The folder in which the package of a test starts, from the root.
    pub(super) fn folder_of(&self, target: &TestTarget) -> PathBuf {
        target.source_root().strip_prefix(&self.root).unwrap_or(Path::new("")).into()
    }

    pub(super) fn encodings(&self, snapshot: Option<&Snapshot>) -> Encodings {
        Encodings::new(self.bench.options.build.encoding.or_else(|| snapshot?.model.encoding()))
    }

    pub(super) fn update<T>(
        &self,
        base: Option<&Snapshot>,
        progress: &dyn Progress,
        work: impl FnOnce(&mut Update) -> Result<T>,
    ) -> Result<T> {
        let (stage, encodings) = (&mut *self.stage.borrow_mut(), &self.encodings(base));
        work(&mut Update {
            compilers: &self.bench.compilers,
            stage,
            encodings,
            loaded: None,
            progress,
        })
    }

    /// `None` if no build has been seen yet. An error says why only the build will do.
    fn quickly(
        &self,
        tests: &Path,
        targets: &[TestTarget],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Option<Outcomes>> {
        let current = self.current.borrow().get(tests).cloned();
        let is_possible = self.is_today() || !self.is_built.get();
        let Some(base) =
            current.clone().or_else(|| self.bench.snapshot(tests)).filter(|_| is_possible)
        else {
            return Ok(None);
        };
        let mut by_jvm = BTreeMap::<usize, Vec<TestTarget>>::new();
        for target in targets {
            let TestTarget { file, runner, .. } = leader(target, targets, options);
            let module = base.model.root.join(file.strip_prefix(&self.root)?);
            by_jvm.entry(doubt::jvm_for(&base, &module, runner)?).or_default().push(target.clone());
        }
        let snapshot = current.map_or_else(|| self.follow(tests, &base, progress), Ok)?;
        let mut outcomes = Outcomes::default();
        for (jvm, targets) in by_jvm {
            let setup = self.setup(&snapshot, &snapshot.jvms[jvm])?;
            outcomes.extend(self.launch(&setup, &targets, options, progress)?);
        }
        // Runs in a given order are only held against each other, and the build cannot give them.
        if !options.in_order {
            doubt::check(self, &snapshot, &outcomes)?;
        }
        Ok(Some(outcomes))
    }

    /// Brings a snapshot of a build to this version's files.
    fn follow(&self, tests: &Path, base: &Snapshot, progress: &dyn Progress) -> Result<Snapshot> {
        let edited = differences(&base.inputs, &inputs::scan(&self.root, &base.model));
        let snapshot = self.edited(base, &edited, progress)?;
        if self.is_today() {
            self.bench.keep(tests, &snapshot, !edited.is_empty());
        }
        self.current.borrow_mut().insert(tests.into(), snapshot.clone());
        Ok(snapshot)
    }

    /// An error says why only the build will do.
    pub(super) fn edited(
        &self,
        base: &Snapshot,
        edited: &BTreeSet<PathBuf>,
        progress: &dyn Progress,
    ) -> Result<Snapshot> {
        ensure!(base.outside == base.stamp_outside(), "a library or the JDK has changed");
        let is_cleaned = base.model.modules.iter().any(|it| !it.folder.exists())
            || self.is_today()
                && base.jvms.iter().flat_map(|it| &it.classpath).any(|it| !it.exists());
        ensure!(!is_cleaned, "its output has been deleted");
        if !edited.is_empty() {
            progress.stage("Compiling", None);
        }
        self.update(Some(base), progress, |it| it.apply(base, edited))
    }

    pub(super) fn loose_setup(
        &self,
        classpath: &OsStr,
        targets: &[TestTarget],
        progress: &dyn Progress,
    ) -> Result<Setup> {
        if let Some(setup) = self.given.borrow().clone() {
            return Ok(setup);
        }
        let known = self.current.borrow().get(Path::new("")).cloned();
        let snapshot = match known {
            Some(snapshot) => snapshot,
            None => {
                let project = self.loose_project(Some(classpath), &targets[0].file)?;
                let has_all = targets.iter().all(|it| project.lists(&it.runner));
                if self.is_today() && has_all && !project.has_stale_classes() {
                    return Ok(self
                        .given
                        .borrow_mut()
                        .insert(Setup::given(&project, self))
                        .clone());
                }
                self.compile_loose(project, targets, progress)?
            }
        };
        self.setup(&snapshot, &snapshot.jvms[0])
    }

    pub(super) fn loose_project(
        &self,
        classpath: Option<&OsStr>,
        near: &Path,
    ) -> Result<LooseProject> {
        let arguments = &self.bench.options.build.javac_args;
        LooseProject::open(&self.root, near, classpath, arguments, &self.encodings(None))
    }

    /// Starts from today's classes where it can.
    pub(super) fn compile_loose(
        &self,
        mut project: LooseProject,
        targets: &[TestTarget],
        progress: &dyn Progress,
    ) -> Result<Snapshot> {
        progress.stage("Compiling", None);
        let files = targets
            .iter()
            .filter(|it| is_java(&it.file))
            .map(|it| it.file.strip_prefix(&self.root));
        let needed = files.map(|it| it.map(Path::to_owned)).collect::<Result<BTreeSet<_>, _>>();
        let needed = needed.context("the test lies outside the project")?;
        let today = self.bench.snapshots.get(Path::new("")).map(|it| it.clone());
        let today = today.filter(|_| !self.is_built.get());
        let snapshot = self.update(None, progress, |update| {
            match today.map(|it| project.compile_from(&it, &needed, update)) {
                Some(Ok(snapshot)) => Ok(snapshot),
                _ => project.compile(&needed, update),
            }
        })?;
        if self.is_today() {
            self.bench.keep(Path::new(""), &snapshot, false);
        }
        self.current.borrow_mut().insert(PathBuf::new(), snapshot.clone());
        Ok(snapshot)
    }
}

/// The test that decides in which JVM another runs. Tests that run in order all follow the last.
fn leader<'t>(target: &'t TestTarget, all: &'t [TestTarget], options: &Options) -> &'t TestTarget {
    all.last().filter(|_| options.in_order).unwrap_or(target)
}
