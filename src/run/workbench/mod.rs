//! Runs a project's tests as its build would, and without the build where that can be trusted.
//!
//! The first run of a test goes through the build, which says what it did. That becomes a
//! [`Snapshot`]. Later runs bring the snapshot up to date with `update`, lay it out on a `stage`,
//! and start the JVM that the build started. `docs/architecture.md` has a tour.

mod dependents;
mod doubt;
mod inputs;
mod javac;
mod launcher;
mod loose;
mod mutants;
mod outcomes;
mod program;
mod retry;
mod runner;
mod snapshot;
mod spare;
mod stage;
mod suite;
mod trial;
mod update;
mod ways;

use std::collections::BTreeMap;
use std::env;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use dashmap::DashMap;
use xxhash_rust::xxh3::Xxh3;

use super::recorder::Options;
use super::{Cache, Jdk};
use crate::traces::trace::Verdict;
pub use inputs::{FileHashes, differences, hash_each, hash_of, stamp_of};
use javac::Compilers;
pub use mutants::StartingJvm;
pub use outcomes::{LeftOut, Outcomes};
pub use program::CompiledModule;
pub use runner::Runner;
pub use snapshot::Snapshot;
pub use suite::SuiteRunner;
pub use trial::TrialRunner;

/// Shells, terminals and editors change these between two commands. Each is the start of a name.
const VOLATILE_VARIABLES: [&str; 16] = [
    // cmd.exe keeps its folders and the last exit status under such names.
    "=",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "COLUMNS",
    "LINES",
    "TERM",
    "ITERM",
    "KITTY_",
    "WT_",
    "WINDOWID",
    "TMUX",
    "SSH_",
    "XDG_SESSION",
    "VSCODE_",
    "NVIM",
];
const SNAPSHOT: &str = "snapshot";

/// One for each project. What it learns outlives it, in the cache.
pub struct Workbench {
    /// The top of the build, canonical.
    pub root: PathBuf,
    pub options: Options,
    compilers: Compilers,
    /// Of today's files, for each folder of tests. Its key starts at the root.
    snapshots: DashMap<PathBuf, Snapshot>,
    /// Today's, by the names of the tests.
    verdicts: DashMap<String, Verdict>,
}

impl Workbench {
    pub fn new(root: &Path, options: Options) -> Arc<Self> {
        let (compilers, snapshots, verdicts) = Default::default();
        Arc::new(Self { root: root.into(), options, compilers, snapshots, verdicts })
    }

    /// The latest one, which may be of files that have changed since.
    fn snapshot(&self, tests: &Path) -> Option<Snapshot> {
        if let Some(known) = self.snapshots.get(tests) {
            return Some(known.clone());
        }
        Snapshot::parse(&Cache::open().get(self.cache_key(tests).ok()?, SNAPSHOT)?)
    }

    /// `is_new` if the cache does not have it.
    fn keep(&self, tests: &Path, snapshot: &Snapshot, is_new: bool) {
        if is_new && let (Ok(key), Ok(bytes)) = (self.cache_key(tests), snapshot.to_bytes()) {
            Cache::open().put(key, SNAPSHOT, &bytes);
        }
        self.snapshots.insert(tests.into(), snapshot.clone());
    }

    fn cache_key(&self, tests: &Path) -> Result<u128> {
        let (mut hash, build) = (Xxh3::new(), &self.options.build);
        let tool =
            super::build::Build::around(&self.root.join(tests), build).map(|it| it.tool as u8);
        (&self.root, tests, tool, &build.build_args, surroundings()?).hash(&mut hash);
        Ok(hash.digest128())
    }
}

/// Changes with all that may steer any build on this machine, and with jglean itself.
pub fn surroundings() -> Result<impl Hash> {
    let mut files = vec![env::current_exe()?, dunce::canonicalize(Jdk::find()?.java)?];
    files.extend(["mvn", "gradle"].into_iter().flat_map(which::which));
    let settings = [
        ".mavenrc",
        ".m2/settings.xml",
        ".m2/toolchains.xml",
        ".gradle/gradle.properties",
        ".gradle/init.gradle",
        ".gradle/init.d",
    ];
    files.extend(dirs::home_dir().iter().flat_map(|home| settings.map(|it| home.join(it))));
    let mut variables: BTreeMap<_, _> = env::vars_os().collect();
    variables.retain(|name, _| {
        name != "_" && !VOLATILE_VARIABLES.iter().any(|it| name.to_string_lossy().starts_with(it))
    });
    Ok((stamp_of(&files), variables))
}
