//! Runs tests under our Java agent, whose sources are in `jvm-side`.
//!
//! The agent sends each project class to `session`, which has `rewriter` put probes into it. The
//! probes write events, and `hooks` make the test framework say where each test begins and how it
//! ends. From those, `outcome` makes one verdict and one recording for each test.

mod capture;
pub mod confinement;
mod cut;
mod episodes;
mod gate;
mod hooks;
mod jvm;
pub mod mutants;
mod outcome;
mod reach;
mod server;
mod session;
mod sightings;
mod trace_probes;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::run::build::Build;
use crate::sources::project::{BuildOptions, BuildTool};
use confinement::Confinement;

pub use jvm::Jvm;
pub use outcome::{EndedJvm, JvmOrigin, Outcome};
pub use reach::TestReach;
pub use server::{Ending, Interest};
pub use session::{ParkedJvm, RunResult, Session};

#[derive(Clone, Debug)]
pub struct Options {
    /// Run on this class path, not through the project's build tool.
    pub classpath: Option<OsString>,
    pub build: BuildOptions,
    /// For each test, and for the set-up before it. Building takes none of it.
    pub timeout: Duration,
    pub max_steps: u64,
    /// Without probes, a run gives only verdicts.
    pub trace: bool,
    /// Set to have the JVM say what each test reaches, unless it is traced.
    pub reach: bool,
    /// Set to run the tests in one JVM and in the order given. A recording then holds those before it.
    pub in_order: bool,
    /// How many identity hashes the JVM uses up as it starts. It gives the same ones in every run.
    pub skipped_hashes: usize,
    /// Set to drop every test, so that a build only compiles and says what it does.
    pub is_dry: bool,
    /// Set to leave out the bulk of long loops and recursions, but for the last turns of one.
    pub abridged: Option<Option<LastTurns>>,
    /// Probes make frames larger, which can overflow the usual stack.
    pub has_large_stack: bool,
    /// Set for a program that nobody wrote.
    pub confinement: Option<Arc<Confinement>>,
}

/// The turn at which a gap is to end.
#[derive(Clone, Copy, Debug)]
pub struct LastTurns {
    pub gap: usize,
    pub turn: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            classpath: None,
            build: BuildOptions::default(),
            timeout: Duration::from_secs(60),
            max_steps: 5_000_000,
            trace: true,
            reach: false,
            in_order: false,
            skipped_hashes: 0,
            is_dry: false,
            abridged: None,
            has_large_stack: false,
            confinement: None,
        }
    }
}

impl Options {
    /// The top folder of the build around a path. `None` where no build tool takes part.
    pub fn build_root(&self, near: &Path) -> Option<PathBuf> {
        Build::around(near, &self.build).filter(|_| self.classpath.is_none()).map(|it| it.root)
    }

    /// The class path to run on. `CLASSPATH` serves a folder that has no build.
    pub fn classpath_in(&self, root: &Path) -> Option<OsString> {
        // The modules of a flat reactor lie side by side, in a folder without a build file.
        let folders = std::fs::read_dir(root).into_iter().flatten().flatten().map(|it| it.path());
        let is_its_build =
            |folder: PathBuf| Build::around(&folder, &self.build).is_some_and(|it| it.root == root);
        let has_build = || {
            BuildTool::of(root).is_some()
                || folders.filter(|it| BuildTool::of(it).is_some()).any(is_its_build)
        };
        self.classpath.clone().or(env::var_os("CLASSPATH").filter(|_| !has_build()))
    }
}
