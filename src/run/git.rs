//! Reads a Git repository. Nothing here writes to it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

#[derive(Clone)]
pub struct Repository {
    pub top: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let top = git(folder, &["rev-parse", "--show-toplevel"]).with_context(|| {
            format!(
                "comparing with a revision needs {} to be in a Git repository",
                folder.display()
            )
        })?;
        Ok(Self { top: dunce::canonicalize(top)? })
    }

    /// The full hash of whatever Git takes for a commit.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let verify = |name: &str| {
            self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]).ok()
        };
        // Two steps, as a suffix would become a part of `:/text`.
        let commit = verify(revision).and_then(|object| verify(&format!("{object}^{{commit}}")));
        commit.with_context(|| format!("`{revision}` is not a revision of {}", self.top.display()))
    }

    pub fn file_at(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        output_of(&self.top, &["show", &format!("{commit}:{path}")])
    }

    pub fn git(&self, arguments: &[&str]) -> Result<String> {
        git(&self.top, arguments)
    }
}

/// Git does not ignore a file that it tracks, whatever its rules say. Empty outside a repository.
pub fn tracked_though_ignored(folder: &Path) -> Vec<PathBuf> {
    let names = git(folder, &["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    let names = names.unwrap_or_default();
    names.split('\0').map(|name| folder.join(name)).filter(|it| it.is_file()).collect()
}

pub fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = output_of(folder, arguments)?;
    Ok(String::from_utf8_lossy(&output).trim_end_matches(['\r', '\n']).into())
}

fn output_of(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    // Inside a hook these point at the user's repository, whichever folder we name.
    for variable in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        git.env_remove(variable);
    }
    git.arg("--no-optional-locks").arg("-C").arg(folder).args(arguments);
    let output = git.output().context("cannot start git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
