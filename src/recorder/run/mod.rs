//! Runs one test under the agent.

mod build_tool;
mod checkout;
mod classpath;
mod compile;
mod jdk;
mod launcher;
mod outcome;
mod process;
mod session;
mod sources;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use build_tool::project_root;
pub use checkout::Checkout;

use self::build_tool::BuildTool;
use self::jdk::Jdk;
use self::session::Session;
use super::Recording;
use crate::progress::Progress;
use crate::trace::TestName;

#[derive(Clone, Debug)]
pub struct Options {
    /// Run on this class path, not through the project's build tool.
    pub classpath: Option<OsString>,
    /// Counted from when the test's class loads, so that building takes none of it.
    pub timeout: Duration,
    pub max_steps: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { classpath: None, timeout: Duration::from_secs(60), max_steps: 5_000_000 }
    }
}

/// Whose classes a class path may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Those of the root being recorded.
    ThisRoot,
    /// Those of another version of it, which must not run.
    OtherVersion,
}

#[derive(Debug, thiserror::Error)]
#[error("the project does not compile:\n{0}")]
pub struct CompileError(String);

/// What each way of running a test is given.
struct Job<'a> {
    root: &'a Path,
    test: &'a TestName,
    jdk: &'a Jdk,
    /// The JVM option that loads the agent.
    agent: String,
    /// Deleted afterwards.
    scratch: &'a Path,
    progress: &'a dyn Progress,
}

/// A command that runs the test.
struct Launch {
    command: Command,
    /// Jars that hold project code. Folders of classes always count as that.
    project_jars: Vec<PathBuf>,
}

pub fn record(
    root: &Path,
    test: &TestName,
    options: &Options,
    origin: Origin,
    progress: &dyn Progress,
) -> Result<Recording> {
    let root = &dunce::canonicalize(root)
        .with_context(|| format!("cannot open the project {}", root.display()))?;
    let test = &sources::qualified(root, test);
    let jdk = &Jdk::find()?;
    let scratch = temporary_folder()?;
    let session = Session::listen()?;
    let agent = format!(
        "-javaagent:{}={},{}",
        jdk.agent(progress)?.display(),
        session.address(),
        options.max_steps
    );
    let job = Job { root, test, jdk, agent, scratch: scratch.path(), progress };
    let launch = match (&options.classpath, BuildTool::of(root), env::var_os("CLASSPATH")) {
        (None, Some(tool), _) => tool.launch(&job)?,
        (Some(classpath), ..) => launcher::launch(&job, classpath, origin)?,
        (None, None, Some(classpath)) => launcher::launch(&job, &classpath, origin)?,
        (None, None, None) => bail!(
            "{} has no pom.xml or Gradle build; name the project with --root, or pass \
             --classpath with the test framework's jars",
            root.display()
        ),
    };
    progress.stage(&format!("Running {test}"), None);
    outcome::judge(&job, options, session.run(&job, launch, options.timeout)?)
}

fn temporary_folder() -> Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("jglean-").tempdir();
    folder.with_context(|| format!("cannot make a folder in {}", env::temp_dir().display()))
}
