//! What a build says about itself while it runs. `Model.java` and `model.gradle` write it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::text::Encoding;
use crate::run::resolved;

/// All its paths are absolute, and lie below `root` if they are the project's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildModel {
    pub root: PathBuf,
    pub modules: Vec<Module>,
    /// In the order in which they ran.
    pub compilations: Vec<Compilation>,
    pub executions: Vec<TestExecution>,
    pub rewriters: Vec<ClassRewriter>,
    /// The folders of the modules that were not needed.
    pub idle_modules: Vec<PathBuf>,
    pub build_files: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Module {
    pub folder: PathBuf,
    pub resources: Vec<PathBuf>,
    pub test_sources: Option<PathBuf>,
    /// Its classes and the dependencies of its tests, without the tests themselves.
    pub classpath: Vec<PathBuf>,
    pub has_failsafe: bool,
}

/// One run of javac.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Compilation {
    pub module: PathBuf,
    pub sources: Vec<PathBuf>,
    pub output: PathBuf,
    /// Where annotation processors put their sources.
    pub generated: Option<PathBuf>,
    pub classpath: Vec<PathBuf>,
    pub processor_path: Vec<PathBuf>,
    pub options: Vec<String>,
    /// Only if the build names one.
    pub encoding: Option<String>,
    pub java_home: PathBuf,
    /// Whether it takes only some of the files in its folders.
    pub is_filtered: bool,
}

/// An execution of Surefire or Failsafe, or a test task of Gradle.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TestExecution {
    /// Its JVMs have this as the property `jglean.execution`.
    pub id: String,
    pub module: PathBuf,
    /// All that it would run.
    pub classes: Vec<String>,
    /// For a JVM, to do what the build tool does from within.
    pub options: Vec<String>,
    /// Each is a list with commas.
    pub tags: String,
    pub excluded_tags: String,
    pub is_in_process: bool,
    /// Why only the build can run its tests.
    pub obstacle: Option<String>,
}

/// A plug-in that may change a module's classes after javac.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassRewriter {
    pub module: PathBuf,
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum BuildFact {
    Module(Module),
    Compilation(Compilation),
    Execution(TestExecution),
    Rewriter(ClassRewriter),
    IdleModule(PathBuf),
    BuildFile(PathBuf),
}

impl BuildModel {
    /// The model is empty if the build has written nothing.
    pub(super) fn read(file: &Path, root: &Path) -> Result<Self> {
        let mut model = Self { root: root.into(), ..Self::default() };
        let facts = fs::read(file).unwrap_or_default();
        let resolve = |path: &mut PathBuf| *path = resolved(path);
        for fact in serde_json::Deserializer::from_slice(&facts).into_iter() {
            match fact.context("cannot read what the build says of itself")? {
                BuildFact::Module(mut it) => {
                    let paths = it.resources.iter_mut().chain(&mut it.classpath);
                    paths.chain(&mut it.test_sources).chain([&mut it.folder]).for_each(resolve);
                    model.modules.push(it);
                }
                BuildFact::Compilation(mut it) => {
                    let paths = it.sources.iter_mut().chain(&mut it.generated);
                    let paths = paths.chain(&mut it.classpath).chain(&mut it.processor_path);
                    paths.chain([&mut it.module, &mut it.output]).for_each(resolve);
                    model.compilations.push(it);
                }
                BuildFact::Execution(it) => {
                    model.executions.push(TestExecution { module: resolved(&it.module), ..it });
                }
                BuildFact::Rewriter(it) => {
                    model.rewriters.push(ClassRewriter { module: resolved(&it.module), ..it });
                }
                BuildFact::IdleModule(it) => model.idle_modules.push(resolved(&it)),
                BuildFact::BuildFile(it) => model.build_files.push(resolved(&it)),
            }
        }
        Ok(model)
    }

    /// The module that compiles a file, else the nearest one around it.
    pub fn module_of(&self, file: &Path) -> Option<&Module> {
        let compiled = self.compilations.iter().find(|it| it.has_source(file));
        let file = compiled.map_or(file, |it| &it.module);
        let around = self.modules.iter().filter(|it| file.starts_with(&it.folder));
        around.max_by_key(|it| it.folder.as_os_str().len())
    }

    /// The one in which all sources are compiled, if the build names it.
    pub fn encoding(&self) -> Option<Encoding> {
        let first = self.compilations.first()?.encoding.as_ref()?;
        let is_shared = self.compilations.iter().all(|it| it.encoding.as_ref() == Some(first));
        first.parse().ok().filter(|_| is_shared)
    }
}

impl Compilation {
    pub fn has_source(&self, file: &Path) -> bool {
        self.sources.iter().any(|folder| file.starts_with(folder))
    }
}

impl TestExecution {
    /// Build tools leave nested classes to the class around them.
    pub fn has_class(&self, class: &str) -> bool {
        self.classes.iter().any(|it| Some(it.as_str()) == class.split('$').next())
    }
}
