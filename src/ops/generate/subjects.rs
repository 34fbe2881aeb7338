//! Finds the classes that a request means, with their class path and their values.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use super::GenerateRequest;
use crate::base::progress::Progress;
use crate::lang::java::LiteralValue;
use crate::lang::jvm::ClassPath;
use crate::ops::literals::{self, Selection};
use crate::run::build::Build;
use crate::run::recorder::Options;
use crate::run::workbench::{CompiledModule, Workbench};
use crate::run::{Jdk, resolved};
use crate::sources::config::Config;
use crate::sources::literals::Policy;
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
    pub jdk: Jdk,
    pub classes: Vec<SubjectClass>,
    /// Holds what was compiled without a build.
    pub compiled: Option<TempDir>,
}

impl SubjectGroup {
    fn new(module: &CompiledModule, classes: Vec<SubjectClass>) -> Result<Self> {
        let CompiledModule { classpath, test_sources, jdk } = module.clone();
        Ok(Self {
            classpath: env::join_paths(classpath)?,
            test_sources,
            jdk,
            classes,
            compiled: None,
        })
    }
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

/// Adds to `warnings`.
pub fn find(
    workspace: &Workspace,
    request: &GenerateRequest,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Vec<SubjectGroup>> {
    let given = request.classpath.as_deref().map(ClassPath::open).transpose()?;
    warnings.extend(given.iter().flat_map(ClassPath::warnings));
    warnings.extend(workspace.scan(progress)?);
    let classes = select(workspace, request, given.as_ref(), warnings, progress)?;
    let first = classes.iter().find_map(|class| class.file.clone()).unwrap_or(request.root.clone());
    let build = request.build.clone().or(&Config::above(&first)?.build);
    let is_built = given.is_none() && Build::around(&first, &build).is_some();
    let options = Options { classpath: request.classpath.clone(), build, ..Options::default() };
    let bench = Workbench::new(&resolved(&request.root), options);
    let files: Vec<_> = classes.iter().filter_map(|class| class.file.clone()).collect();
    let files: Vec<_> = files.iter().map(PathBuf::as_path).collect();
    if is_built {
        let mut groups: Vec<(CompiledModule, Vec<SubjectClass>)> = Vec::new();
        for (class, module) in classes.into_iter().zip(bench.built_modules(&files, progress)?) {
            match groups.iter_mut().find(|(known, _)| *known == module) {
                Some((_, classes)) => classes.push(class),
                None => groups.push((module, vec![class])),
            }
        }
        return groups
            .into_iter()
            .map(|(module, classes)| SubjectGroup::new(&module, classes))
            .collect();
    }
    let facts = workspace.files(None);
    let tests: BTreeSet<_> =
        facts.iter().filter(|it| it.is_test).map(|it| resolved(&it.path)).collect();
    let names: Vec<_> = classes.iter().map(|it| it.name.as_str()).collect();
    let runner = bench.runner(&bench.root)?;
    let (module, folder) =
        runner.loose_module(&files, &names, |it| tests.contains(it), warnings, progress)?;
    Ok(vec![SubjectGroup { compiled: Some(folder), ..SubjectGroup::new(&module, classes)? }])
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
