//! Finds a project's Java files by the usual conventions.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{TestName, java_files};

/// Where a class's source lies below its source root.
pub fn relative_path(class: &str) -> PathBuf {
    let outermost = class.split('$').next().unwrap_or(class);
    outermost.split('.').collect::<PathBuf>().with_extension("java")
}

/// The least deep file that may hold this class, even outside its package's folder.
pub fn file_of<'a>(files: &'a [PathBuf], class: &str) -> Option<&'a Path> {
    let relative = relative_path(class);
    let named = files.iter().filter(|file| file.file_name() == relative.file_name());
    let best = named.min_by_key(|file| (!file.ends_with(&relative), file.components().count()));
    best.map(PathBuf::as_path)
}

pub fn test_file<'a>(files: &'a [PathBuf], root: &Path, test: &TestName) -> Result<&'a Path> {
    file_of(files, &test.class).with_context(|| {
        let file = relative_path(&test.class);
        format!("no such test class {}: {} has no {}", test.class, root.display(), file.display())
    })
}

/// The `src/*/java` folder that a file lies in.
pub fn conventional_root(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| {
        folder.ends_with("java") && folder.ancestors().nth(2).is_some_and(|it| it.ends_with("src"))
    })
}

/// Adds the package to a bare class name.
pub fn qualified(root: &Path, test: &TestName) -> TestName {
    let package = || {
        let source = fs::read(file_of(&java_files(root), &test.class)?).ok()?;
        let source = String::from_utf8_lossy(&source);
        let declaration = source.lines().find_map(|line| line.trim().strip_prefix("package "))?;
        Some(declaration.split(';').next()?.trim().to_owned())
    };
    let package = if test.class.contains('.') { None } else { package() };
    package.and_then(|name| format!("{name}.{test}").parse().ok()).unwrap_or_else(|| test.clone())
}
