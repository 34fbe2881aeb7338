//! A copy of a project in a temporary folder. The user's tree and repository are only read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::git::{Repository, git, tracked_though_ignored};
use super::temporary_folder;
use crate::base::paths::exists_as_spelt;
use crate::base::progress::Progress;
use crate::sources::project::{BuildTool, all_files};

/// Deleted when dropped.
pub struct Checkout {
    folder: TempDir,
    root: PathBuf,
    today: PathBuf,
}

impl Checkout {
    /// Checks out the whole repository, as the project may be one module of it.
    pub fn of_commit(root: &Path, repository: &Repository, commit: &str) -> Result<Self> {
        repository.ensure_has_files_of(commit)?;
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
        Ok(Self { folder, root, today: today.into() })
    }

    /// The counterpart of the project's root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What a file holds, if it is there. The path starts at the root.
    pub fn read(&self, relative: &Path) -> Option<Vec<u8>> {
        let path = self.root.join(relative);
        if exists_as_spelt(&path) { fs::read(path).ok() } else { None }
    }

    /// Gives a file these contents, or deletes it. The path starts at the root.
    pub fn write(&self, relative: &Path, contents: Option<&[u8]>) -> Result<()> {
        if contents.is_none() && !exists_as_spelt(&self.root.join(relative)) {
            return Ok(());
        }
        let path = self.make_way(relative)?;
        let written = contents.map_or(Ok(()), |it| fs::write(&path, it));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Copies one of today's files.
    pub fn take(&self, file: &Path) -> Result<()> {
        let to = self.make_way(file.strip_prefix(&self.today)?)?;
        fs::copy(file, to).map(drop).with_context(|| format!("cannot copy {}", file.display()))
    }

    /// Leaves the folder of a file there, and the file itself gone. An earlier one may be read-only.
    fn make_way(&self, relative: &Path) -> Result<PathBuf> {
        let path = self.root.join(relative);
        let folder = path.parent().unwrap_or(&self.root);
        self.ensure_inside(folder)?;
        fs::create_dir_all(folder)?;
        if path.symlink_metadata().is_ok() {
            fs::remove_file(&path).with_context(|| format!("cannot replace {}", path.display()))?;
        }
        Ok(path)
    }

    /// A symbolic link in the revision must not lead a write to the user's own files.
    fn ensure_inside(&self, path: &Path) -> Result<()> {
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(path);
        let is_inside = fs::canonicalize(existing)?.starts_with(fs::canonicalize(&self.folder)?);
        ensure!(is_inside, "{} links out of the repository", existing.display());
        Ok(())
    }
}

/// Makes a repository without files, which borrows the objects of the user's and has its references.
/// `git clone` would not do: it borrows nothing from a shallow clone, and refuses another owner's.
fn borrow(original: &Path, copy: &Path) -> Result<()> {
    let ask = |question: &str| git(original, &["rev-parse", question]);
    let (theirs, ours) = (original.join(ask("--git-common-dir")?), copy.join(".git"));
    fs::create_dir_all(copy)?;
    let format = format!("--object-format={}", ask("--show-object-format")?);
    git(copy, &["-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=", &format])?;
    // The files get the line ends that the user's have.
    for setting in ["core.autocrlf", "core.eol"] {
        if let Ok(value) = git(original, &["config", setting]) {
            git(copy, &["config", setting, &value])?;
        }
    }
    fs::create_dir_all(ours.join("objects/info"))?;
    let objects = theirs.join("objects");
    fs::write(ours.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
    if theirs.join("shallow").exists() {
        fs::copy(theirs.join("shallow"), ours.join("shallow"))?;
    }
    let references = git(original, &["for-each-ref", "--format=%(objectname) %(refname)"])?;
    let references: String = references.lines().map(|it| format!("{it}\n")).collect();
    fs::write(ours.join("packed-refs"), references)?;
    let branch = git(original, &["symbolic-ref", "HEAD"]).map(|it| format!("ref: {it}"));
    Ok(fs::write(ours.join("HEAD"), branch.or_else(|_| ask("HEAD"))? + "\n")?)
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
    use crate::base::progress::Unwatched;

    #[test]
    fn a_copy_lacks_what_git_ignores_unless_it_tracks_it() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(&folder).unwrap();
        let names = ["new.txt", "tracked.log", "ignored.log"];
        names.iter().for_each(|name| fs::write(root.join(name), "").unwrap());
        fs::write(root.join(".gitignore"), "*.log").unwrap();
        git(&root, &["init", "--quiet"]).unwrap();
        git(&root, &["add", "--force", names[1]]).unwrap();
        let checkout = Checkout::of_today(&root, &Unwatched).unwrap();
        assert_eq!(names.map(|name| checkout.root().join(name).exists()), [true, true, false]);
    }
}
