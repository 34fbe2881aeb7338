//! A project's classes without its tests, for those who want to call them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::dependents::NameFinder;
use super::update::Update;
use super::{Runner, Workbench};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::lang::java::CompileErrors;
use crate::run::build::{Build, BuildModel};
use crate::run::{Jdk, resolved};

/// The classes of one module, and the dependencies of its tests.
#[derive(Clone, PartialEq)]
pub struct CompiledModule {
    pub classpath: Vec<PathBuf>,
    /// Where the build keeps the module's tests. `None` without a build.
    pub test_sources: Option<PathBuf>,
    /// The one that compiled it.
    pub jdk: Jdk,
}

impl Workbench {
    /// The module of each file, as its build compiles it.
    pub fn built_modules(
        self: &Arc<Self>,
        files: &[&Path],
        progress: &dyn Progress,
    ) -> Result<Vec<CompiledModule>> {
        let build_of = |file: &Path| Build::around(file, &self.options.build);
        let mut models: Vec<(Build, BuildModel)> = Vec::new();
        for build in files.iter().filter_map(|file| build_of(file)) {
            if models.iter().all(|(known, _)| *known != build) {
                let own: Vec<_> = files
                    .iter()
                    .copied()
                    .filter(|it| build_of(it).as_ref() == Some(&build))
                    .collect();
                let model = build.compile(&own, progress)?;
                models.push((build, model));
            }
        }
        let module_of = |file: &Path| {
            let (_, model) =
                models.iter().find(|(build, _)| build_of(file).as_ref() == Some(build))?;
            let file = &resolved(file);
            let module = model.module_of(file)?;
            // In the build, a resource of the tests hides one of the module.
            let resources = module.test_sources.as_ref().map(|it| it.with_file_name("resources"));
            let entries = resources.iter().chain(&module.classpath);
            let entries =
                entries.filter(|it| it.is_dir() || it.extension().is_some_and(|it| it == "jar"));
            let compilation = model.compilations.iter().find(|it| it.has_source(file));
            Some(CompiledModule {
                classpath: entries.cloned().collect(),
                test_sources: module.test_sources.clone(),
                jdk: compilation.and_then(|it| Jdk::at(&it.java_home)).or(Jdk::find().ok())?,
            })
        };
        let missing = |file: &Path| {
            format!(
                "no module of the build compiles {}; {}",
                file.display(),
                Setting::Classpath.advice()
            )
        };
        files.iter().map(|file| module_of(file).with_context(|| missing(file))).collect()
    }
}

impl Runner {
    /// For a project without a build tool. Compiles `files` if one of the `classes` is missing from
    /// the class path, or if a class is older than its source. Also returns the folder of the classes.
    pub fn loose_module(
        self,
        files: &[&Path],
        classes: &[&str],
        is_test: impl Fn(&Path) -> bool,
        warnings: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<(CompiledModule, TempDir)> {
        let classpath = self.bench.options.classpath_in(&self.root);
        let mut project =
            self.loose_project(classpath.as_deref(), files.first().unwrap_or(&&*self.root))?;
        project.shapes.retain(|path, _| !is_test(&self.root.join(path)));
        let (mut jvm, is_complete) = (project.jvm(), classes.iter().all(|it| project.lists(it)));
        if !files.is_empty() && (!is_complete || project.has_stale_classes()) {
            progress.stage("Compiling", None);
            let needed: BTreeSet<_> = files
                .iter()
                .map(|it| resolved(it))
                .map(|it| it.strip_prefix(&self.root).unwrap_or(&it).to_owned())
                .collect();
            // A class is often made or reached only through those that use it. Their errors do not count.
            let names = classes.iter().filter_map(|it| Some(it.rsplit('.').next()?.to_owned()));
            let finder = NameFinder::new(&names.collect())?;
            let is_user =
                |path: &&PathBuf| fs::read(self.root.join(path)).is_ok_and(|it| finder.is_in(&it));
            let with_users =
                project.shapes.keys().filter(is_user).chain(&needed).cloned().collect();
            let compile = |update: &mut Update| {
                project.compile(&with_users, update).or_else(|_| project.compile(&needed, update))
            };
            match self.update(None, progress, compile) {
                Ok(snapshot) => jvm = self.setup(&snapshot, &snapshot.jvms[0])?.jvm,
                Err(error) if is_complete && error.is::<CompileErrors>() => warnings.push(
                    "some sources are newer than their classes and do not compile, so the classes were used".into(),
                ),
                Err(error) => return Err(error),
            }
        }
        Ok((
            CompiledModule { classpath: jvm.classpath, test_sources: None, jdk: jvm.jdk },
            self.scratch,
        ))
    }
}
