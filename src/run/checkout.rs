//! A copy of a project in a temporary folder. The user's tree and repository are only read.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use xxhash_rust::xxh3::Xxh3;

use super::git::{Repository, git, tracked_though_ignored};
use super::temporary_folder;
use crate::base::progress::Progress;
use crate::base::text::{self, Text};
use crate::lang::java::Source;
use crate::sources::project::{BuildTool, TEST_LANGUAGES, TestTarget, all_files, is_test};

/// Deleted when dropped.
pub struct Checkout {
    folder: TempDir,
    root: PathBuf,
    today: PathBuf,
    /// Of the names and contents of all that was taken from today's tree.
    taken: Cell<u128>,
}

impl Checkout {
    /// Checks out the whole repository, as the project may be one module of it.
    pub fn of_commit(root: &Path, repository: &Repository, commit: &str) -> Result<Self> {
        let checkout = Self::with_history(root, repository)?;
        check_out(&repository.top, &checkout.folder.path().join("tree"), commit)?;
        ensure!(checkout.root.is_dir(), "{} is not in that revision", root.display());
        if let (Some(tool), None) = (BuildTool::of(root), BuildTool::of(&checkout.root)) {
            let present =
                tool.build_files().iter().map(|file| root.join(file)).filter(|it| it.is_file());
            present.into_iter().try_for_each(|file| checkout.take(&file))?;
        }
        Ok(checkout)
    }

    /// Copies the project as it is now, without what its builds made.
    pub fn of_today(root: &Path, progress: &dyn Progress) -> Result<Self> {
        let checkout = match Repository::around(root) {
            Ok(repository) => Self::with_history(root, &repository)?,
            Err(_) => Self::empty(root, Path::new(root.file_name().unwrap_or_default()))?,
        };
        for file in [all_files(root), tracked_though_ignored(root)].concat() {
            progress.proceed()?;
            checkout.take(&file)?;
        }
        Ok(checkout)
    }

    /// Some build plug-ins read `.git`. This one borrows the objects of the user's.
    fn with_history(root: &Path, repository: &Repository) -> Result<Self> {
        let checkout = Self::empty(root, root.strip_prefix(&repository.top)?)?;
        borrow(&repository.top, &checkout.folder.path().join("tree"))?;
        Ok(checkout)
    }

    fn empty(today: &Path, below_top: &Path) -> Result<Self> {
        let folder = temporary_folder()?;
        let root =
            dunce::canonicalize(&folder)?.join("tree").join(below_top).components().collect();
        Ok(Self { folder, root, today: today.into(), taken: Cell::new(0) })
    }

    /// The counterpart of the project's root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Equal for two checkouts that took the same from today's tree.
    pub fn fingerprint(&self) -> u128 {
        self.taken.get()
    }

    /// Puts in the files that declare today's tests, among the revision's other tests.
    pub fn take_test_files(&self, targets: &[TestTarget]) -> Result<()> {
        targets.iter().try_for_each(|target| self.take(&target.file))
    }

    /// Puts in today's tests with today's helpers and resources, and none of the program.
    pub fn take_test_trees(&self, targets: &[TestTarget]) -> Result<()> {
        let roots: BTreeSet<PathBuf> =
            targets.iter().map(|it| it.source_root().to_owned()).collect();
        for source_root in roots {
            match self.test_tree(&source_root) {
                Some(tree) => self.replace(tree)?,
                None => self.take_tests_among_program(&source_root)?,
            }
        }
        self.take_test_files(targets)
    }

    /// `src/SET` for `src/SET/java`, or a source root that is named for tests.
    fn test_tree<'a>(&self, source_root: &'a Path) -> Option<&'a Path> {
        let tree = source_root
            .parent()
            .filter(|_| TEST_LANGUAGES.iter().any(|it| source_root.ends_with(it.0)))
            .unwrap_or(source_root);
        let name = tree.strip_prefix(&self.today).ok()?.file_name()?.to_str()?.to_lowercase();
        (name.contains("test") || name == "it").then_some(tree)
    }

    fn replace(&self, tree: &Path) -> Result<()> {
        let old = self.root.join(tree.strip_prefix(&self.today)?);
        if old.is_dir() {
            self.ensure_inside(&old)?;
            fs::remove_dir_all(old)?;
        }
        let files = [all_files(tree), tracked_though_ignored(tree)].concat();
        files.iter().try_for_each(|file| self.take(file))
    }

    fn take_tests_among_program(&self, source_root: &Path) -> Result<()> {
        for file in crate::sources::project::java_files(source_root) {
            if is_test(&Source::new(Text::new(text::read(&file, None)?.text), &file), &file) {
                self.take(&file)?;
            }
        }
        Ok(())
    }

    fn take(&self, file: &Path) -> Result<()> {
        let to = self.root.join(file.strip_prefix(&self.today)?);
        self.ensure_inside(&to)?;
        fs::create_dir_all(to.parent().unwrap_or(&self.root))?;
        // An earlier copy may be read-only.
        let _ = fs::remove_file(&to);
        fs::copy(file, &to).with_context(|| format!("cannot copy {}", file.display()))?;
        let mut hash = Xxh3::new();
        hash.update(file.as_os_str().as_encoded_bytes());
        io::copy(&mut File::open(&to)?, &mut hash)?;
        self.taken.set(self.taken.get().wrapping_add(hash.digest128()));
        Ok(())
    }

    /// A symbolic link in the revision must not lead a write to the user's own files.
    fn ensure_inside(&self, path: &Path) -> Result<()> {
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(path);
        let is_inside = fs::canonicalize(existing)?.starts_with(fs::canonicalize(&self.folder)?);
        ensure!(is_inside, "{} links out of the repository", existing.display());
        Ok(())
    }
}

/// Makes a repository without files, which borrows the objects of the user's.
fn borrow(original: &Path, copy: &Path) -> Result<()> {
    let [from, to] = [original, copy].map(Path::to_string_lossy);
    let beside = copy.parent().unwrap_or(copy);
    git(beside, &["clone", "--quiet", "--shared", "--no-checkout", "--", &from, &to]).map(drop)
}

/// Fills a borrowing repository, and those of its submodules that the user has checked out.
fn check_out(original: &Path, copy: &Path, commit: &str) -> Result<()> {
    git(copy, &["-c", "core.hooksPath=none", "checkout", "--quiet", "--detach", commit])?;
    if !copy.join(".gitmodules").exists() {
        return Ok(());
    }
    for entry in git(copy, &["ls-tree", "-r", "-z", commit])?.split('\0') {
        let link = entry.strip_prefix("160000 commit ").and_then(|it| it.split_once('\t'));
        if let Some((commit, path)) = link
            && original.join(path).join(".git").exists()
        {
            let (original, copy) = (original.join(path), copy.join(path));
            borrow(&original, &copy)
                .and_then(|()| check_out(&original, &copy, commit))
                .with_context(|| format!("cannot check out the submodule {path}"))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_tree_is_copied_without_what_git_ignores() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(&folder).unwrap();
        let names = ["new.txt", "tracked.log", "ignored.log"].map(|it| format!("src/test/{it}"));
        fs::create_dir_all(root.join("src/test")).unwrap();
        names.iter().for_each(|name| fs::write(root.join(name), "").unwrap());
        fs::write(root.join(".gitignore"), "*.log").unwrap();
        git(&root, &["init", "--quiet"]).unwrap();
        git(&root, &["add", "--force", &names[1]]).unwrap();
        let checkout = Checkout::empty(&root, Path::new("")).unwrap();
        checkout.replace(&root.join("src/test")).unwrap();
        assert_eq!(names.map(|name| checkout.root().join(name).exists()), [true, true, false]);
    }
}
