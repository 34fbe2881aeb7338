//! Starts the JVM in which the mutants of one test run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};

use super::Runner;
use super::javac::QUICK_START;
use super::launcher::Launch;
use super::ways::Setup;
use crate::base::progress::Progress;
use crate::run::jars;
use crate::run::recorder::confinement::{Allowance, Confinement};
use crate::run::recorder::mutants::{JVM_OPTIONS, MutantJvm};
use crate::run::recorder::{Interest, Options, Outcome, ParkedJvm, Session};
use crate::run::temporary_folder;
use crate::sources::project::TestTarget;

/// A JVM that starts in the background. It runs nothing of the project until it is taken.
pub struct StartingJvm {
    parked: Option<JoinHandle<Result<ParkedJvm>>>,
    setup: Setup,
    folders: [std::path::PathBuf; 2],
    targets: [TestTarget; 1],
    options: Options,
    _temporary: tempfile::TempDir,
}

impl Runner {
    /// For a test that it has just run. The JVM may change no file but its own temporary ones.
    pub fn start_for_mutants(
        &self,
        outcome: &Outcome,
        progress: &dyn Progress,
    ) -> Result<StartingJvm> {
        let target = TestTarget { with_class: false, ..outcome.target.clone() };
        let mut setup = self.setup_of(outcome, progress)?;
        let temporary = temporary_folder()?;
        let own_files = temporary.path().join("tmp");
        fs::create_dir(&own_files)?;
        let own = QUICK_START.iter().chain(&JVM_OPTIONS).map(|it| it.to_string());
        setup.jvm.options.splice(..0, own);
        setup.jvm.options.push(format!("-Djava.io.tmpdir={}", own_files.display()));
        let nothing = Allowance { real: Default::default(), is_wide: false };
        let options = Options {
            trace: false,
            confinement: Some(Arc::new(Confinement::new(&nothing, &[&own_files]))),
            ..self.bench.options.clone()
        };
        let agent = jars::agent(&setup.jvm.jdk, progress)?;
        let launch = Launch::of_first(&mut vec![target.clone()], &setup, false, progress)?;
        let session = Session::open(&agent, temporary.path(), &options, false)?;
        let command = launch.command(&setup, &agent, &session.jvm_options, progress)?;
        let folders = [self.root.clone(), self.stage.borrow().folder.clone()];
        let parked = session.park(command, folders.clone(), options.clone());
        let (parked, targets) = (Some(parked), [target]);
        Ok(StartingJvm { parked, setup, folders, targets, options, _temporary: temporary })
    }

    fn setup_of(&self, outcome: &Outcome, progress: &dyn Progress) -> Result<Setup> {
        if let Some(classpath) = self.bench.options.classpath_in(&self.bench.root) {
            return self.loose_setup(&classpath, std::slice::from_ref(&outcome.target), progress);
        }
        let snapshot = self.current.borrow().get(&self.folder_of(&outcome.target)).cloned();
        let snapshot = snapshot.context("the build gave no snapshot")?;
        let execution = outcome.jvm().and_then(|it| it.execution.clone());
        let jvm = snapshot.jvms.iter().find(|it| it.execution == execution);
        self.setup(&snapshot, jvm.context("the build's JVM has no javac")?)
    }
}

impl StartingJvm {
    /// Waits until it is ready. The `lines` get sites.
    pub fn take(&mut self, lines: BTreeMap<String, BTreeSet<u32>>) -> Result<MutantJvm<'_>> {
        let starter = self.parked.take().context("the JVM has been used")?;
        let parked = starter.join().map_err(|_| anyhow!("the JVM did not start"))??;
        let ([root, stage], targets, options) = (&self.folders, &self.targets, &self.options);
        let interest =
            Interest { root, stage, targets, project_jars: &self.setup.own_jars, options };
        Ok(MutantJvm::new(parked, interest, self.setup.origin.clone(), lines))
    }
}

/// A JVM that was not taken must be gone before its folder is.
impl Drop for StartingJvm {
    fn drop(&mut self) {
        drop(self.parked.take().map(JoinHandle::join));
    }
}
