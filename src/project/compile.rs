//! Compiles a project that has no build tool into a temporary folder.

use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{TestJob, java_files, process, sources};
use crate::jvm::ClassPath;

/// Up to this many files, compiling them all costs little more than starting javac.
const SMALL_PROJECT: usize = 200;
const MAX_ERRORS: &str = "10";

/// Puts the fresh classes and the project's resources in front of the class path.
pub fn compile(job: &TestJob<'_>, classpath: &mut ClassPath) -> Result<()> {
    job.progress.stage("Compiling", None);
    let mut files = java_files(job.root);
    let test_file = sources::test_file(&files, job.root, job.test)?.to_owned();
    let mut roots: BTreeSet<PathBuf> =
        files.iter().filter_map(|file| Some(sources::conventional_root(file)?.into())).collect();
    roots.extend(test_file.ancestors().nth(job.test.class.split('.').count()).map(Path::to_owned));
    files.retain(|file| !file.ends_with("module-info.java"));

    // Compiling everything finds classes that only reflection reaches. Compiling what the test
    // needs is quicker, and gets past errors elsewhere.
    let is_modular = roots.iter().any(|root| root.join("module-info.java").is_file());
    let everything = (files.as_slice(), Default::default());
    let needed = (std::slice::from_ref(&test_file), env::join_paths(&roots)?);
    let attempts = match files.len() {
        _ if is_modular => vec![everything],
        ..SMALL_PROJECT => vec![everything, needed],
        _ => vec![needed, everything],
    };
    let classes = job.scratch.join("classes");
    fs::create_dir(&classes)?;
    let mut errors = None;
    for (files, source_path) in attempts {
        match javac(job, classpath, files, Path::new(&source_path), &classes)? {
            Some(found) => errors = errors.or(Some(found)),
            None => {
                errors = None;
                break;
            }
        }
    }
    if let Some(errors) = errors {
        return Err(CompileError(errors).into());
    }
    let resources = roots.iter().map(|root| root.with_file_name("resources"));
    resources.filter(|folder| folder.is_dir()).try_for_each(|folder| classpath.prepend(&folder))?;
    classpath.prepend(&classes)
}

/// Returns javac's errors, if it has any.
fn javac(
    job: &TestJob<'_>,
    classpath: &ClassPath,
    files: &[PathBuf],
    source_path: &Path,
    classes: &Path,
) -> Result<Option<String>> {
    let list = job.scratch.join("sources");
    fs::write(&list, files.iter().map(|file| quoted(job.root, file)).collect::<String>())?;
    let mut output = String::new();
    for encoding in ["UTF-8", "ISO-8859-1"] {
        let mut javac = job.jdk.javac();
        javac.current_dir(job.root).env("CLASSPATH", classpath.joined()?);
        javac.args(["-g", "-parameters", "-Xprefer:source", "-Xmaxerrs", MAX_ERRORS]);
        javac.args(["-encoding", encoding]).arg("-sourcepath").arg(source_path);
        javac.arg("-d").arg(classes).arg(format!("@{}", list.display()));
        let finished = process::run(&mut javac, job.progress)?;
        output = finished.output;
        if !output.contains("unmappable character") {
            return Ok((!finished.succeeded).then(|| output.trim_end().to_owned()));
        }
    }
    Ok(Some(output))
}

/// A line of an argument file.
fn quoted(root: &Path, file: &Path) -> String {
    let path = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
    format!("\"{}\"\n", path.replace('\\', "\\\\").replace('"', "\\\""))
}

#[derive(Debug, thiserror::Error)]
#[error("the project does not compile:\n{0}")]
pub struct CompileError(pub String);
