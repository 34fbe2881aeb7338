//! Finds the Maven or Gradle build that a file belongs to.

mod compile;
mod dependencies;
mod gradle;
mod maven;
pub mod maven_extension;
mod report_guard;
pub mod reports;
mod turn;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::sources::project::{BuildOptions, BuildTool, TestTarget};
pub use compile::{CompileError, Compiler, JavaFile, PREVIEW, argument_line, javac_flags};
use turn::BuildTurn;

#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub tool: BuildTool,
    /// The folder of the top `pom.xml`, or of `settings.gradle`.
    pub root: PathBuf,
    pub(super) args: Vec<String>,
}

/// How to reach the JVM of a test.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Maven's forked JVMs, or the Gradle task that is named after the test's source set.
    Usual,
    /// Maven's own JVM too, or every Gradle task that has the test.
    Wide,
}

/// Tests for a build tool to run.
pub struct TestJob<'a> {
    pub targets: &'a [TestTarget],
    /// For the JVMs in which they run.
    pub jvm_option: &'a str,
    /// A folder that is deleted afterwards.
    pub scratch: &'a Path,
    /// Gives the jar of [`maven_extension::EXTENSION`].
    pub maven_extension: &'a dyn Fn() -> Result<PathBuf>,
}

/// Whether a jar lies where a build puts its own. Its modules see each other through those.
pub fn is_module_jar(jar: &Path) -> bool {
    jar.parent().is_some_and(|it| it.ends_with("target") || it.ends_with("build/libs"))
}

impl Build {
    /// The build of the nearest module at or above an absolute path, within its Git repository.
    pub fn around(path: &Path, options: &BuildOptions) -> Option<Self> {
        let repository = path.ancestors().find(|folder| folder.join(".git").exists());
        let mut folders =
            path.ancestors().take_while(|it| repository.is_none_or(|top| it.starts_with(top)));
        let (tool, module) = folders.find_map(|folder| {
            let tool =
                options.tool.map_or(BuildTool::of(folder), |it| it.builds(folder).then_some(it));
            Some((tool?, folder))
        })?;
        let root = match tool {
            BuildTool::Maven => maven::reactor_root(module),
            BuildTool::Gradle => gradle::settings_root(module),
        };
        Some(Self { tool, root: root.into(), args: options.build_args.clone() })
    }

    /// The nearest folder above a file that has a build file.
    pub fn module_of<'a>(&'a self, file: &'a Path) -> &'a Path {
        let mut inside = file.ancestors().take_while(|folder| folder.starts_with(&self.root));
        inside.find(|folder| self.tool.builds(folder)).unwrap_or(&self.root)
    }

    /// The project's wrapper script, else the installed tool, in the root with the user's arguments.
    pub(super) fn command(&self) -> Result<Command> {
        let (name, flags): (_, &[&str]) = match self.tool {
            BuildTool::Maven => ("mvn", &["--batch-mode"]),
            BuildTool::Gradle => ("gradle", gradle::FLAGS),
        };
        let mut enclosing = self.root.ancestors().take_while(|folder| self.tool.builds(folder));
        let wrapper = enclosing.find_map(|it| which::which(it.join(format!("{name}w"))).ok());
        let program = wrapper.or_else(|| which::which(name).ok()).with_context(|| {
            let otherwise = Setting::Classpath.advice();
            format!("neither {name}w nor {name} was found; install {name}, or {otherwise}")
        })?;
        let mut command = Command::new(program);
        command.current_dir(&self.root).args(flags).args(&self.args);
        if self.tool == BuildTool::Maven {
            // After the user's arguments, so that these win.
            command.args(maven::NO_CACHES);
        }
        Ok(command)
    }

    /// Waits until no other jglean runs this build, and cleans up after one that was killed.
    pub(super) fn take_turn(&self, progress: &dyn Progress) -> Result<BuildTurn> {
        let turn = BuildTurn::wait(&self.root, progress)?;
        report_guard::repair(&self.root, &turn);
        Ok(turn)
    }

    /// Gives `run` the command that runs the job's tests in JVMs that have its option.
    pub fn run_tests<T>(
        &self,
        job: &TestJob<'_>,
        reach: Reach,
        progress: &dyn Progress,
        run: impl FnOnce(&mut Command) -> Result<T>,
    ) -> Result<T> {
        let mut command = self.command()?;
        let _turn = self.take_turn(progress)?;
        match self.tool {
            BuildTool::Maven => {
                maven::select(&mut command, self, job, reach)?;
                let jar = (job.maven_extension)()?;
                let reports = maven_extension::add(&mut command, self, &jar, job.scratch)?;
                report_guard::guarded(self, job.targets, &reports, || run(&mut command))
            }
            BuildTool::Gradle => {
                gradle::select(&mut command, job, reach)?;
                run(&mut command)
            }
        }
    }
}
