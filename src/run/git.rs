//! Reads a Git repository. Nothing here writes to it, so nothing is fetched either.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::base::display::short_hash;

/// In the order in which they are taken for the default branch.
const DEFAULT_BRANCHES: [&str; 5] =
    ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

#[derive(Clone)]
pub struct Repository {
    pub top: PathBuf,
}

/// The clone is to blame, and not the request. The message says what would mend it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CloneFault(String);

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let error = match git(folder, &["rev-parse", "--show-toplevel"]) {
            Ok(top) => return Ok(Self { top: dunce::canonicalize(top)? }),
            Err(error) => error,
        };
        let real = dunce::canonicalize(folder).unwrap_or_default();
        if real.ancestors().any(|it| it.join(".git").exists()) {
            // Git's own words say how to trust a clone that another user owns.
            let words = format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ");
            bail!(CloneFault(format!("Git cannot read this clone: {words}")));
        }
        Err(error.context(format!(
            "comparing with a revision needs {} to be in a Git repository",
            folder.display()
        )))
    }

    /// The full hash of whatever Git takes for a commit.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let verify = |name: &str| {
            self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]).ok()
        };
        // Two steps, as a suffix would become a part of `:/text`.
        if let Some(commit) = verify(revision).and_then(|it| verify(&format!("{it}^{{commit}}"))) {
            return Ok(commit);
        }
        ensure!(!self.is_shallow(), self.too_shallow_for(&format!("`{revision}`")));
        bail!("`{revision}` is not a revision of {}", self.top.display())
    }

    /// The default branch, and the commit at which `HEAD` left it. `None` if it has not left it.
    pub fn merge_base(&self) -> Result<Option<(String, String)>> {
        let name_of = |it: &str| self.git(&["rev-parse", "--verify", "--abbrev-ref", it]).ok();
        let branch = DEFAULT_BRANCHES.into_iter().find_map(name_of);
        let base = branch.as_ref().and_then(|it| self.git(&["merge-base", "HEAD", it]).ok());
        let Some((branch, base)) = branch.zip(base) else {
            ensure!(!self.is_shallow(), self.too_shallow_for("the start of this branch"));
            return Ok(None);
        };
        Ok((base != self.commit("HEAD")?).then_some((branch, base)))
    }

    pub fn has_uncommitted_changes(&self, folder: &Path) -> Result<bool> {
        let folder = folder.to_string_lossy();
        let status = ["--literal-pathspecs", "status", "--porcelain", "-unormal", "--", &folder];
        Ok(!self.git(&status)?.is_empty())
    }

    /// A partial clone lacks the files of old commits until something asks for them.
    pub fn ensure_has_files_of(&self, commit: &str) -> Result<()> {
        if self.git(&["config", "--get-regexp", r"^remote\..*\.promisor$|partialclone$"]).is_err() {
            return Ok(());
        }
        let missing_in = |commit: &str| {
            let all =
                self.git(&["rev-list", "--objects", "--missing=print", "--no-walk", commit])?;
            anyhow::Ok(BTreeSet::from_iter(
                all.lines().filter(|it| it.starts_with('?')).map(String::from),
            ))
        };
        // A sparse checkout does without some of today's files too.
        let commit = short_hash(commit);
        ensure!(
            missing_in(commit)?.is_subset(&missing_in("HEAD")?),
            CloneFault(format!(
                "this partial clone lacks files of {commit}; fetch them with: git diff --shortstat {commit}"
            ))
        );
        Ok(())
    }

    pub fn is_shallow(&self) -> bool {
        self.git(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it == "true")
    }

    /// The command also gets the branches that a clone of one branch has left out.
    pub fn too_shallow_for(&self, wanted: &str) -> CloneFault {
        CloneFault(format!(
            "this shallow clone lacks {wanted}; fetch it with: \
             git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
        ))
    }

    /// The first line of a commit's message.
    pub fn subject_of(&self, commit: &str) -> Result<String> {
        self.git(&["log", "-1", "--no-show-signature", "--format=%s", commit])
    }

    /// `None` if the commit has no such file. It is an error if the clone lacks either.
    pub fn file_at(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        if self.git(&["--literal-pathspecs", "ls-tree", commit, "--", path])?.is_empty() {
            return Ok(None);
        }
        output_of(&self.top, &["cat-file", "blob", &format!("{commit}:{path}")]).map(Some)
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
    // A partial clone would fetch what it lacks.
    git.env("GIT_ALLOW_PROTOCOL", "");
    // On Windows, a file's path in a copy of ours may pass 260 characters where the user's does not.
    git.args(["-c", "core.longpaths=true"]);
    git.arg("--no-optional-locks").arg("-C").arg(folder).args(arguments);
    let output = git.output().context("cannot start git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
