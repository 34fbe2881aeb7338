//! Runs a test under our Java agent, whose sources are in `java/`.
//!
//! The agent sends each project class to `session`, which has `rewriter` put probes into it. The
//! probes write events, and those make the recording.

mod jars;
mod launcher;
mod outcome;
mod rewriter;
mod session;
mod trace_probes;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::base::progress::Progress;
use crate::project::{BuildTool, Jdk, TestJob, TestName, sources, temporary_folder};
use crate::recording::Recording;
use session::Session;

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
pub enum ClassOwner {
    /// Those of the root being recorded.
    ThisRoot,
    /// Those of another version of it, which must not run.
    OtherVersion,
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
    origin: ClassOwner,
    progress: &dyn Progress,
) -> Result<Recording> {
    let root = &dunce::canonicalize(root)
        .with_context(|| format!("cannot open the project {}", root.display()))?;
    let test = &sources::qualified(root, test);
    let jdk = &Jdk::find()?;
    let scratch = temporary_folder()?;
    let session = Session::listen()?;
    let jvm_option = format!(
        "-javaagent:{}={},{}",
        jars::agent(jdk, progress)?.display(),
        session.address(),
        options.max_steps
    );
    let job = TestJob { root, test, jdk, jvm_option, scratch: scratch.path(), progress };
    let launch = match (&options.classpath, BuildTool::of(root), env::var_os("CLASSPATH")) {
        (None, Some(tool), _) => {
            Launch { command: tool.test_command(&job)?, project_jars: Vec::new() }
        }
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
