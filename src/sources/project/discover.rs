//! Finds the Java files under some paths.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::base::progress::{Cancelled, Progress, Unwatched};

/// Each output folder, and the build files that it lies beside.
const OUTPUT_FOLDERS: [(&str, &[&str]); 2] = [
    ("target", &["pom.xml"]),
    ("build", &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"]),
];

#[derive(Default)]
pub struct Found {
    /// Sorted, each once.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// Skips hidden files, what git ignores and the output of builds, but never a root itself.
pub fn discover(roots: &[PathBuf], progress: &dyn Progress) -> Result<Found, Cancelled> {
    let mut found = Found::default();
    for entry in roots.iter().flat_map(|root| walk(root).build()) {
        progress.proceed()?;
        match entry {
            Ok(entry) if is_java(entry.path()) && !is_folder(&entry) => {
                found.files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => found.warnings.push(format!("skipped: {error}")),
        }
    }
    found.files.sort_unstable();
    found.files.dedup();
    found.warnings.sort_unstable();
    Ok(found)
}

pub fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "java")
}

fn walk(root: &Path) -> WalkBuilder {
    // An unpacked archive keeps its .gitignore, but those in the folders above it are not its own.
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let mut walk = WalkBuilder::new(root);
    walk.follow_links(true)
        .ignore(false)
        .require_git(is_in_repository)
        .parents(is_in_repository)
        .git_global(is_in_repository)
        .filter_entry(|entry| !is_build_output(entry.path()) && entry.file_name() != ".git");
    walk
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_build_output(path: &Path) -> bool {
    OUTPUT_FOLDERS.iter().any(|(folder, build_files)| {
        path.file_name() == Some(folder.as_ref())
            && build_files.iter().any(|name| path.with_file_name(name).is_file())
    })
}

/// Whether a path lies in the output of a build, or in a folder of Git's or Gradle's own.
pub fn is_made_by_a_tool(root: &Path, path: &Path) -> bool {
    let mut folders = path.ancestors().take_while(|it| *it != root);
    folders.any(|it| it.ends_with(".git") || it.ends_with(".gradle") || is_build_output(it))
}

/// Whether a file is a swap file, a backup or a lock of an editor or the system.
pub fn is_litter(path: &Path) -> bool {
    const ENDS: [&str; 9] = [
        "~",
        ".swp",
        ".swo",
        ".swx",
        ".kate-swp",
        ".crswap",
        "___jb_tmp___",
        "___jb_old___",
        ".DS_Store",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Vim tries whether it may write with a file of this name.
    name == "4913"
        || ENDS.iter().any(|it| name.ends_with(it))
        || name.starts_with(".#")
        || name.starts_with('#') && name.ends_with('#')
}

/// The Java files under one folder, sorted. Those that cannot be listed are left out.
pub fn java_files(folder: &Path) -> Vec<PathBuf> {
    discover(&[folder.to_owned()], &Unwatched).unwrap_or_default().files
}

/// All files of a project, hidden ones too, but for what Git ignores and what builds made. Sorted.
pub fn all_files(folder: &Path) -> Vec<PathBuf> {
    let entries = walk(folder).hidden(false).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let mut files: Vec<_> = files.map(DirEntry::into_path).collect();
    files.sort_unstable();
    files
}
