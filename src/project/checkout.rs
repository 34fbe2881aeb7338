//! A Git revision in a temporary folder. The user's working tree and index are only read.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::build_tool::BuildTool;
use super::{TestName, java_files, process, sources, temporary_folder};
use crate::base::progress::Progress;

/// Deleted when dropped.
pub struct Checkout {
    folder: TempDir,
    root: PathBuf,
    today: PathBuf,
}

impl Checkout {
    /// Checks out the whole repository, as the project may be one module of it.
    pub fn new(root: &Path, revision: &str, progress: &dyn Progress) -> Result<Self> {
        progress.stage(&format!("Checking out {revision}"), None);
        let folder = temporary_folder()?;
        let (index, tree) = (folder.path().join("index"), folder.path().join("tree"));
        fs::create_dir(&tree)?;
        let git = |within: &Path, arguments: &[&str]| {
            let mut git = Command::new("git");
            git.arg("-C").arg(within).args(["-c", "core.splitIndex=false"]);
            git.args(["-c", "core.sparseCheckout=false"]).args(arguments);
            let finished = process::run(git.env("GIT_INDEX_FILE", &index), progress)?;
            ensure!(finished.succeeded, "{}", finished.output.trim());
            Ok(finished.output.trim_end_matches(['\r', '\n']).to_owned())
        };
        let top = git(root, &["rev-parse", "--show-toplevel"]).with_context(|| {
            format!("--against needs {} to be in a Git repository", root.display())
        })?;
        let commit = format!("{revision}^{{tree}}");
        git(root, &["read-tree", "--end-of-options", &commit])
            .with_context(|| format!("`{revision}` is not a revision of {top}"))?;
        let prefix = format!("--prefix={}/", tree.display());
        git(Path::new(&top), &["checkout-index", "--all", &prefix])?;

        let old_root = tree.join(git(root, &["rev-parse", "--show-prefix"])?);
        ensure!(old_root.is_dir(), "{} is not in revision {revision}", root.display());
        let checkout = Self { folder, root: old_root, today: root.into() };
        checkout.take_missing_build_files()?;
        Ok(checkout)
    }

    /// The counterpart of the project's root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Puts today's test in, among the revision's other tests.
    pub fn take_test_file(&self, test: &TestName) -> Result<()> {
        self.take(&self.test_file(test)?)
    }

    /// Puts today's test in, with today's helpers and resources.
    pub fn take_test_tree(&self, test: &TestName) -> Result<()> {
        let file = self.test_file(test)?;
        let is_for_tests = |folder: &&Path| folder.ends_with("test") || folder.ends_with("tests");
        let tree = file.ancestors().filter(is_for_tests).last();
        let Some(tree) = tree else { return self.take(&file) };
        if self.root.join(tree).is_dir() {
            self.ensure_inside(&self.root.join(tree))?;
            fs::remove_dir_all(self.root.join(tree))?;
        }
        for entry in walkdir::WalkDir::new(self.today.join(tree)) {
            let path = entry?.into_path();
            if path.is_file() {
                self.take(path.strip_prefix(&self.today)?)?;
            }
        }
        Ok(())
    }

    /// Relative to the root.
    fn test_file(&self, test: &TestName) -> Result<PathBuf> {
        let files = java_files(&self.today);
        Ok(sources::test_file(&files, &self.today, test)?.strip_prefix(&self.today)?.into())
    }

    fn take_missing_build_files(&self) -> Result<()> {
        let (Some(tool), None) = (BuildTool::of(&self.today), BuildTool::of(&self.root)) else {
            return Ok(());
        };
        let present = tool.build_files().iter().filter(|file| self.today.join(file).is_file());
        present.map(Path::new).try_for_each(|file| self.take(file))
    }

    fn take(&self, relative: &Path) -> Result<()> {
        let (from, to) = (self.today.join(relative), self.root.join(relative));
        self.ensure_inside(&to)?;
        fs::create_dir_all(to.parent().unwrap_or(&self.root))?;
        fs::copy(&from, &to).with_context(|| format!("cannot copy {}", from.display()))?;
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
