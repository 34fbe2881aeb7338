//! Finds the classes that a request means, with their class path and their values.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::GenerateRequest;
use crate::base::progress::Progress;
use crate::lang::java::LiteralValue;
use crate::lang::jvm::ClassPath;
use crate::ops::literals::{self, Selection};
use crate::run::Jdk;
use crate::run::build::{Build, CompileError, Compiler};
use crate::sources::config::Config;
use crate::sources::literals::Policy;
use crate::sources::project::BuildOptions;
use crate::sources::workspace::Workspace;

pub struct SubjectClass {
    pub name: String,
    /// `None` for a class that is only on the class path.
    pub file: Option<PathBuf>,
    /// The search's dictionary, best first.
    pub values: Vec<LiteralValue>,
}

/// The classes of one module.
pub struct SubjectGroup {
    pub classpath: OsString,
    /// Where the build keeps the module's tests. `None` without a build.
    pub test_sources: Option<PathBuf>,
    pub classes: Vec<SubjectClass>,
}

impl SubjectClass {
    pub fn simple_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// The qualified name of a class in its package, such as its test.
    pub fn neighbour(&self, simple_name: &str) -> String {
        format!("{}{simple_name}", &self.name[..self.name.len() - self.simple_name().len()])
    }
}

/// The path of a class's file below a source or class folder.
pub fn class_path(class: &str, extension: &str) -> PathBuf {
    class.split('.').collect::<PathBuf>().with_extension(extension)
}

/// Sources that must be compiled go into `scratch`. Adds to `warnings`.
pub fn find(
    workspace: &Workspace,
    request: &GenerateRequest,
    scratch: &Path,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Vec<SubjectGroup>> {
    let given = request.classpath.as_deref().map(ClassPath::open).transpose()?;
    warnings.extend(given.iter().flat_map(ClassPath::warnings));
    warnings.extend(workspace.scan(progress)?);
    let classes = select(workspace, request, given.as_ref(), warnings, progress)?;
    let first = classes.iter().find_map(|class| class.file.clone()).unwrap_or(request.root.clone());
    let options = request.build.clone().or(&Config::above(&first)?.build);
    if given.is_none() && Build::around(&first, &options).is_some() {
        return built(classes, &options, scratch, progress);
    }
    let mut classpath = given.unwrap_or_default();
    let files: Vec<_> = classes.iter().filter_map(|class| class.file.as_deref()).collect();
    let jdk = Jdk::find()?;
    let mut compiler = Compiler::new(&jdk, &request.root, &first, &options.javac_args, scratch);
    let facts = workspace.files(None);
    let tests: BTreeSet<&Path> = facts.iter().filter(|it| it.is_test).map(|it| &*it.path).collect();
    compiler.files.retain(|file| !tests.contains(&*file.path));
    let is_complete = classes.iter().all(|class| classpath.lists(&class.name));
    if !files.is_empty() && (!is_complete || compiler.finds_stale(&classpath)) {
        match compiler.compile(&files, &mut classpath, progress) {
            Err(error) if is_complete && error.is::<CompileError>() => warnings.push(
                "some sources are newer than their classes and do not compile, so the classes were used".into(),
            ),
            outcome => outcome?,
        }
    }
    Ok(vec![SubjectGroup { classpath: classpath.joined()?, test_sources: None, classes }])
}

/// Has Maven or Gradle compile the classes, and groups them by module.
fn built(
    classes: Vec<SubjectClass>,
    options: &BuildOptions,
    scratch: &Path,
    progress: &dyn Progress,
) -> Result<Vec<SubjectGroup>> {
    let files: Vec<_> = classes.iter().filter_map(|class| class.file.as_deref()).collect();
    let mut builds: Vec<Build> = Vec::new();
    for build in files.iter().filter_map(|file| Build::around(file, options)) {
        if !builds.contains(&build) {
            builds.push(build);
        }
    }
    let mut modules = Vec::new();
    for build in builds {
        let own: Vec<_> = files
            .iter()
            .copied()
            .filter(|it| Build::around(it, options).as_ref() == Some(&build))
            .collect();
        modules.extend(build.compile_modules(&own, scratch, progress)?);
    }
    let mut groups = BTreeMap::new();
    for class in classes {
        let around = modules
            .iter()
            .filter(|it| class.file.as_ref().is_some_and(|file| file.starts_with(&it.folder)));
        let module = around.max_by_key(|it| it.folder.as_os_str().len());
        let module = module.with_context(|| {
            format!("no module of the build compiles {}; pass --classpath", class.name)
        })?;
        // In the build, a resource of the tests hides one of the module.
        let resources = module.test_sources.as_ref().map(|it| it.with_file_name("resources"));
        let classpath = env::join_paths(
            (resources.iter().chain(&module.classpath))
                .filter(|it| it.is_dir() || it.extension().is_some_and(|it| it == "jar")),
        )?;
        let group = SubjectGroup {
            classpath,
            test_sources: module.test_sources.clone(),
            classes: Vec::new(),
        };
        groups.entry(&module.folder).or_insert(group).classes.push(class);
    }
    Ok(groups.into_values().collect())
}

/// The project's own classes come first. Only a glob that matches none of them reaches into the class path.
fn select(
    workspace: &Workspace,
    request: &GenerateRequest,
    classpath: Option<&ClassPath>,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Vec<SubjectClass>> {
    let GenerateRequest { path, classes: globs, .. } = request;
    let (mut files, mut tests) = (BTreeMap::new(), Vec::new());
    for file in workspace
        .files(path.as_deref())
        .iter()
        .filter(|file| path.as_ref().is_none_or(|it| file.path.starts_with(it)))
    {
        for class in file
            .classes
            .iter()
            .filter(|class| globs.is_empty() || globs.iter().any(|it| it.matches(&class.name)))
        {
            match file.is_test {
                true => tests.push(class.name.clone()),
                false => {
                    _ = files.entry(class.name.clone()).or_insert(Some(file.path.to_path_buf()))
                }
            }
        }
    }
    let mut unmatched = Vec::new();
    for glob in globs {
        if !files.keys().any(|class| glob.matches(class)) {
            let compiled =
                classpath.iter().flat_map(|all| all.paths().flat_map(|home| all.classes_in(home)));
            let compiled: Vec<_> = compiled
                .filter(|it| !it.contains('$') && glob.matches(it) && !tests.contains(it))
                .collect();
            if compiled.is_empty() {
                unmatched.push(format!(
                    "no class matches `{}`; names include the package",
                    glob.pattern()
                ));
            }
            files.extend(compiled.into_iter().map(|class| (class, None)));
        }
    }
    if let (Some(test), true) = (tests.first(), files.is_empty()) {
        bail!("{test} is test code; name the class that it tests");
    }
    ensure!(!files.is_empty(), unmatched.pop().unwrap_or("there is no class here".into()));
    warnings.append(&mut unmatched);
    let selection = Selection {
        path: path.clone(),
        classes: globs.clone(),
        policy: Some(Policy::Rich),
        ..Selection::default()
    };
    let records = literals::list(workspace, &selection, progress)?.records.into_iter();
    let mut values: BTreeMap<_, Vec<_>> =
        records.map(|it| (it.class, it.entries.into_iter().map(|it| it.value).collect())).collect();
    Ok(files
        .into_iter()
        .map(|(name, file)| SubjectClass {
            values: values.remove(&name).unwrap_or_default(),
            name,
            file,
        })
        .collect())
}
