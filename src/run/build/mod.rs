//! Maven and Gradle: finds the build that a file belongs to, runs it, and learns what it does.

pub mod artifact;
mod formatter;
mod gradle;
mod maven;
mod maven_extension;
mod model;
pub mod output;
mod report_guard;
pub mod reports;
mod turn;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::run::{process, spellable, temporary_folder};
use crate::sources::project::{BuildOptions, BuildTool, TestTarget};
pub use model::{BuildModel, Compilation, Module, TestExecution};
use turn::BuildTurn;

#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub tool: BuildTool,
    /// The folder that holds all its modules.
    pub root: PathBuf,
    /// The folder of the top `pom.xml`, or of `settings.gradle`.
    start: PathBuf,
    args: Vec<String>,
}

/// Where a build is to look for a test. Each is tried if the one before has not found it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Breadth {
    /// As the next, but in every module that the build has.
    Whole,
    /// Maven's phase `test`, or the Gradle task that is named after the test's source set.
    Usual,
    /// Maven's phase `verify`.
    Integration,
    /// Surefire whatever its includes say, or every Gradle task that has the test.
    Anyway,
}

/// Tests for a build tool to run.
pub struct TestJob<'a> {
    pub targets: &'a [TestTarget],
    /// For the JVMs in which they run.
    pub jvm_options: &'a [String],
    /// A folder that is deleted afterwards.
    pub scratch: &'a Path,
    pub breadth: Breadth,
    /// Whether they run in Maven's own JVM.
    pub is_in_process: bool,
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
        let start = match tool {
            BuildTool::Maven => maven::reactor_of(module),
            BuildTool::Gradle => gradle::settings_root(module).into(),
        };
        let root = if tool == BuildTool::Maven { maven::root_of(&start) } else { start.clone() };
        // A module that lies outside the repository does not make all around it a part of the project.
        let is_inside = repository.is_none_or(|top| root.starts_with(top));
        let root = if is_inside { root } else { start.clone() };
        Some(Self { tool, root, start, args: options.build_args.clone() })
    }

    /// The nearest folder above a file that has a build file.
    pub fn module_of<'a>(&'a self, file: &'a Path) -> &'a Path {
        let mut inside = file.ancestors().take_while(|folder| folder.starts_with(&self.root));
        inside.find(|folder| self.tool.builds(folder)).unwrap_or(&self.start)
    }

    /// The project's wrapper script, else the installed tool, in the root with the user's arguments.
    fn command(&self) -> Result<Command> {
        let (name, flags): (_, &[&str]) = match self.tool {
            BuildTool::Maven => ("mvn", &["--batch-mode"]),
            BuildTool::Gradle => ("gradle", gradle::FLAGS),
        };
        let mut enclosing = self.start.ancestors().take_while(|folder| self.tool.builds(folder));
        let wrapper = enclosing.find_map(|it| which::which(it.join(format!("{name}w"))).ok());
        let program = wrapper.or_else(|| which::which(name).ok()).with_context(|| {
            let otherwise = Setting::Classpath.advice();
            format!("neither {name}w nor {name} was found; install {name}, or {otherwise}")
        })?;
        let mut command = Command::new(spellable(program));
        // The script tells Java of both folders.
        command.current_dir(spellable(&self.start)).args(flags).args(&self.args);
        if self.tool == BuildTool::Maven {
            // After the user's arguments, so that these win.
            command.args(maven::NO_CACHES);
        }
        Ok(command)
    }

    /// Waits until no other jglean runs this build, and cleans up after one that was killed.
    fn take_turn(&self, progress: &dyn Progress) -> Result<BuildTurn> {
        let turn = BuildTurn::wait(&self.root, progress)?;
        report_guard::repair(&self.root, &turn);
        Ok(turn)
    }

    /// Gives `run` the command that runs the job's tests. Also returns what the build said of itself.
    pub fn run_tests<T>(
        &self,
        job: &TestJob<'_>,
        progress: &dyn Progress,
        run: impl FnOnce(&mut Command) -> Result<T>,
    ) -> Result<(T, BuildModel)> {
        let (mut command, folder) = (self.command()?, tempfile::tempdir_in(job.scratch)?);
        let model = folder.path().join("model");
        let _turn = self.take_turn(progress)?;
        let result = match self.tool {
            BuildTool::Maven => {
                maven::select(&mut command, self, job, folder.path())?;
                let reports = maven_extension::add(&mut command, self, folder.path(), progress)?;
                report_guard::guarded(self, job.targets, &reports, || run(&mut command))?
            }
            BuildTool::Gradle => {
                gradle::select(&mut command, job, &model)?;
                run(&mut command)?
            }
        };
        Ok((result, BuildModel::read(&model, &self.root)?))
    }

    /// Compiles the modules of some files, but not their tests, which may be what is to be replaced.
    pub fn compile(&self, files: &[&Path], progress: &dyn Progress) -> Result<BuildModel> {
        let (mut command, folder) = (self.command()?, temporary_folder()?);
        let model = folder.path().join("model");
        let _turn = self.take_turn(progress)?;
        match self.tool {
            BuildTool::Maven => {
                command.args(["test-compile", "-Dmaven.test.skip=true"]);
                maven::name_modules(&mut command, self, files.iter().copied())?;
                maven_extension::add(&mut command, self, folder.path(), progress)?;
            }
            BuildTool::Gradle => gradle::compile(&mut command, files, &model)?,
        }
        progress.stage("Building", None);
        let finished = process::run(&mut command, progress)?;
        if !finished.succeeded {
            return Err(output::failure("the build failed", &finished.output, &self.root));
        }
        BuildModel::read(&model, &self.root)
    }
}
