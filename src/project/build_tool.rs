//! Runs a test through Maven or Gradle, which know its class path, options and resources.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{TestJob, java_files, sources};

const GRADLE_INIT_SCRIPT: &str = include_str!("one_test.gradle");

#[derive(Clone, Copy, PartialEq)]
pub enum BuildTool {
    Maven,
    Gradle,
}

impl BuildTool {
    pub fn of(folder: &Path) -> Option<Self> {
        [Self::Maven, Self::Gradle].into_iter().find(|tool| tool.builds(folder))
    }

    pub fn build_files(self) -> &'static [&'static str] {
        match self {
            Self::Maven => &["pom.xml"],
            Self::Gradle => {
                &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"]
            }
        }
    }

    /// The command that runs one test in a JVM with `job.jvm_option`.
    pub fn test_command(self, job: &TestJob<'_>) -> Result<Command> {
        let files = java_files(job.root);
        let test_file = sources::test_file(&files, job.root, job.test)?;
        let module = test_file.ancestors().find(|folder| self.builds(folder)).unwrap_or(job.root);
        let mut command = Command::new(self.program(job.root)?);
        command.current_dir(job.root);
        match self {
            Self::Maven => maven(&mut command, job, module.strip_prefix(job.root)?),
            Self::Gradle => gradle(&mut command, job, module)?,
        }
        Ok(command)
    }

    fn builds(self, folder: &Path) -> bool {
        self.build_files().iter().any(|file| folder.join(file).is_file())
    }

    /// The project's wrapper script, else the installed tool.
    fn program(self, root: &Path) -> Result<PathBuf> {
        let name = if self == Self::Maven { "mvn" } else { "gradle" };
        let mut enclosing = root.ancestors().take_while(|folder| self.builds(folder));
        let wrapper = enclosing.find_map(|it| which::which(it.join(format!("{name}w"))).ok());
        wrapper.or_else(|| which::which(name).ok()).with_context(|| {
            format!("neither {name}w nor {name} was found; install {name}, or pass --classpath")
        })
    }
}

/// The outermost folder with a build between `folder` and a file in it, else `folder` itself.
pub fn project_root(folder: &Path, file: &Path) -> PathBuf {
    let inside = file.ancestors().take_while(|ancestor| ancestor.starts_with(folder));
    inside.filter(|ancestor| BuildTool::of(ancestor).is_some()).last().unwrap_or(folder).to_owned()
}

fn maven(command: &mut Command, job: &TestJob<'_>, module: &Path) {
    command.args(["--batch-mode", "test", &format!("-Dtest={}", job.test)]);
    command.args([
        "-DfailIfNoTests=false",
        "-Dsurefire.failIfNoSpecifiedTests=false",
        "-Dsurefire.rerunFailingTestsCount=0",
        "-Djacoco.skip=true",
    ]);
    if module != Path::new("") {
        command.arg("--also-make").arg("--projects").arg(module);
    }
    // A POM's own `argLine` would override ours, so the agent goes to every JVM of the build.
    let mut options = env::var_os("JAVA_TOOL_OPTIONS").unwrap_or_default();
    options.push(format!(" -XX:-UsePerfData \"{}\"", job.jvm_option));
    command.env("JAVA_TOOL_OPTIONS", options);
}

fn gradle(command: &mut Command, job: &TestJob<'_>, module: &Path) -> Result<()> {
    let script = job.scratch.join("record.gradle");
    fs::write(&script, GRADLE_INIT_SCRIPT)?;
    command.args(["--no-daemon", "--console=plain", "-Dorg.gradle.configuration-cache=false"]);
    command.arg("--init-script").arg(script).arg("--project-dir").arg(module).arg("test");
    command.env("JGLEAN_AGENT", &job.jvm_option);
    command.env("JGLEAN_TEST", format!("{}.{}", job.test.class, job.test.method));
    Ok(())
}
