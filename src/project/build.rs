//! Finds the Maven or Gradle build that a file belongs to.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::turn::BuildTurn;
use super::{TestJob, gradle, maven, maven_extension, report_guard};
use crate::base::progress::Progress;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum BuildTool {
    Maven,
    Gradle,
}

/// How the user builds.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// Decides in a folder that has both kinds of build.
    pub tool: Option<BuildTool>,
    /// For Maven or Gradle, such as profiles and properties.
    pub build_args: Vec<String>,
    /// For javac, where jglean compiles by itself.
    pub javac_args: Vec<String>,
}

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

impl BuildTool {
    pub fn of(folder: &Path) -> Option<Self> {
        [Self::Maven, Self::Gradle].into_iter().find(|tool| tool.builds(folder))
    }

    pub fn build_files(self) -> &'static [&'static str] {
        match self {
            Self::Maven => &["pom.xml"],
            Self::Gradle => {
                &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"]
            }
        }
    }

    pub fn builds(self, folder: &Path) -> bool {
        self.build_files().iter().any(|file| folder.join(file).is_file())
    }
}

impl BuildOptions {
    /// Takes from `other` what is not set here.
    pub fn or(self, other: &Self) -> Self {
        let list =
            |own: Vec<String>, other: &[String]| if own.is_empty() { other.to_vec() } else { own };
        Self {
            tool: self.tool.or(other.tool),
            build_args: list(self.build_args, &other.build_args),
            javac_args: list(self.javac_args, &other.javac_args),
        }
    }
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
            format!("neither {name}w nor {name} was found; install {name}, or pass --classpath")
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
