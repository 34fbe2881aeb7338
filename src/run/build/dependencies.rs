//! Asks Maven or Gradle to compile modules, and for the class path that their tests have.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Build, gradle};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::run::process;
use crate::sources::project::BuildTool;

/// Named in full, so that a POM's own version of either plug-in does not matter.
const BUILD_CLASSPATH: &str =
    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
const EFFECTIVE_POM: &str = "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom";
const QUOTED_LINES: usize = 20;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompiledModule {
    pub folder: PathBuf,
    /// The module's classes and the dependencies of its tests, without the tests themselves.
    pub classpath: Vec<PathBuf>,
    pub test_sources: Option<PathBuf>,
}

impl Build {
    /// The module of each file, compiled. Its tests are not, as they may be what is to be replaced.
    pub fn compile_modules(
        &self,
        files: &[&Path],
        scratch: &Path,
        progress: &dyn Progress,
    ) -> Result<Vec<CompiledModule>> {
        let _turn = self.take_turn(progress)?;
        progress.stage("Building", None);
        match self.tool {
            BuildTool::Maven => {
                let folders = std::collections::BTreeSet::from_iter(
                    files.iter().map(|it| self.module_of(it)),
                );
                folders
                    .into_iter()
                    .map(|folder| self.ask_maven(folder, scratch, progress))
                    .collect()
            }
            BuildTool::Gradle => self.ask_gradle(files, scratch, progress),
        }
    }

    /// The module comes last among those that it needs, so its answers are those that stay.
    fn ask_maven(
        &self,
        folder: &Path,
        scratch: &Path,
        progress: &dyn Progress,
    ) -> Result<CompiledModule> {
        let (classpath, pom) = (scratch.join("classpath"), scratch.join("pom.xml"));
        let mut command = self.command()?;
        command.args([
            "--quiet",
            "test-compile",
            BUILD_CLASSPATH,
            EFFECTIVE_POM,
            "-Dmaven.test.skip=true",
        ]);
        command.args(["-Dmdep.regenerateFile=true", "-DoutputEncoding=UTF-8"]);
        command.arg(format!("-Dmdep.outputFile={}", classpath.display()));
        command.arg(format!("-Doutput={}", pom.display()));
        if folder != self.root {
            command
                .args(["--also-make", "--projects"])
                .arg(Path::new(".").join(folder.strip_prefix(&self.root)?));
        } else {
            command.arg("--non-recursive");
        }
        run(&mut command, progress)?;
        let read = |file| fs::read(file).map(|it| String::from_utf8_lossy(&it).into_owned());
        let (classpath, pom) = read(classpath).ok().zip(read(pom).ok()).with_context(|| {
            format!("Maven gave no class path; {}", Setting::Classpath.advice())
        })?;
        maven_module(folder, &classpath, &pom)
    }

    fn ask_gradle(
        &self,
        files: &[&Path],
        scratch: &Path,
        progress: &dyn Progress,
    ) -> Result<Vec<CompiledModule>> {
        let plan = scratch.join("dependencies.json");
        let answers = tempfile::tempdir_in(scratch)?;
        fs::write(
            &plan,
            serde_json::json!({"files": files, "answers": answers.path()}).to_string(),
        )?;
        let mut command = self.command()?;
        gradle::add_script(&mut command, include_str!("dependencies.gradle"), scratch)?;
        command.args(["--quiet", "jgleanClassPath"]);
        run(command.env("JGLEAN_DEPENDENCIES", plan), progress)?;
        let module = |file: std::io::Result<fs::DirEntry>| {
            Ok(serde_json::from_slice(&fs::read(file?.path())?)?)
        };
        fs::read_dir(&answers)?.map(module).collect()
    }
}

fn run(command: &mut Command, progress: &dyn Progress) -> Result<()> {
    let finished = process::run(command, progress)?;
    let lines: Vec<_> =
        finished.output.lines().filter(|it| !it.trim().is_empty()).take(QUOTED_LINES).collect();
    ensure!(finished.succeeded, "the build failed:\n{}", lines.join("\n"));
    Ok(())
}

/// The plug-in does not always write well-formed XML, so this looks for two tags that stand
/// together only in a project's own `build`.
fn maven_module(folder: &Path, classpath: &str, effective_pom: &str) -> Result<CompiledModule> {
    let folders = effective_pom.rsplit("<testSourceDirectory>").find_map(|rest| {
        let (tests, rest) = rest.split_once("</testSourceDirectory>")?;
        let (classes, _) = rest.trim_start().strip_prefix("<outputDirectory>")?.split_once('<')?;
        Some([tests, classes].map(|it| folder.join(&*html_escape::decode_html_entities(it))))
    });
    let [tests, classes] = folders.with_context(|| {
        format!("Maven names no output folder; {}", Setting::Classpath.advice())
    })?;
    let dependencies = env::split_paths(classpath.trim()).filter(|it| !it.as_os_str().is_empty());
    Ok(CompiledModule {
        folder: folder.into(),
        classpath: [classes].into_iter().chain(dependencies).collect(),
        test_sources: Some(tests),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_project_of_a_reactor_is_the_one_that_was_asked_for() {
        let pom = "<?xml version='1.0'?><!-- twice --><?xml version='1.0'?><projects>
            <project><build><testSourceDirectory>t</testSourceDirectory><outputDirectory>/p/core/out</outputDirectory></build></project>
            <project>
              <build><testSourceDirectory>checks</testSourceDirectory> <outputDirectory>/p/app/out</outputDirectory></build>
              <profiles><profile><testSourceDirectory>other</testSourceDirectory></profile></profiles>
            </project></projects>";
        let module = maven_module(Path::new("/p/app"), "/p/core/out\n", pom).unwrap();
        assert_eq!(module.classpath, ["/p/app/out", "/p/core/out"].map(PathBuf::from));
        assert_eq!(module.test_sources, Some("/p/app/checks".into()));
    }
}
