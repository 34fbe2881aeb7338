//! The two versions to compare: where they are, what differs, and their classes.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::DiffRequest;
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::diagnose::changes::Changes;
use crate::lang::jvm::ClassPath;
use crate::ops::generate::GenerateRequest;
use crate::ops::generate::subjects::{self, SubjectClass, SubjectGroup};
use crate::ops::good::GoodSource;
use crate::ops::select::TestRequest;
use crate::prove::Quiet;
use crate::prove::good::Revision;
use crate::prove::history::likely_good;
use crate::run::recorder::Options;
use crate::run::{Checkout, tree_at};
use crate::sources::config::ClassGlob;
use crate::sources::workspace::Workspace;

pub struct TwoVersions {
    /// The tops of their builds.
    pub root: PathBuf,
    pub old_root: PathBuf,
    pub old_name: String,
    /// Set if the old version is a revision, which lies in a checkout of ours.
    pub revision: Option<(Revision, Checkout)>,
    pub changes: Arc<Changes>,
    /// The classes to search. Empty until they are compiled.
    pub groups: Vec<SubjectGroup>,
    pub old_groups: Vec<SubjectGroup>,
}

impl TwoVersions {
    pub fn find(request: &DiffRequest, progress: &dyn Progress) -> Result<Self> {
        let GenerateRequest { root, path, classpath, build, .. } = request.search.clone();
        let options = Options { classpath, build, ..Options::default() };
        let top = |root, near| {
            let project = TestRequest { root, near, tests: Vec::new(), options: options.clone() };
            project.project().map(|(top, _, options)| (top, options.build.encoding))
        };
        let (root, encoding) = top(root, path)?;
        let open = |old_root: PathBuf, old_name: String, revision| {
            let trees = [tree_at(&root, encoding)?, tree_at(&old_root, encoding)?];
            let changes = Changes::between(trees.each_ref(), progress)?.into();
            let (root, groups, old_groups) = (root.clone(), Vec::new(), Vec::new());
            anyhow::Ok(Self { root, old_root, old_name, revision, changes, groups, old_groups })
        };
        let at = |revision: Revision| {
            progress.stage(&format!("Checking out {}", revision.name), None);
            let checkout = Checkout::of_commit(&root, &revision.repository, &revision.commit)?;
            open(checkout.root().into(), revision.name.clone(), Some((revision, checkout)))
        };
        let mut likely = match request.old.source(&root)? {
            GoodSource::Folder(folder) => {
                return open(top(folder.clone(), None)?.0, folder.display().to_string(), None);
            }
            GoodSource::Revision(revision) => return at(revision),
            GoodSource::Lacking(reason) => bail!(reason),
            GoodSource::Likely(repository) => likely_good(&repository, &root),
            GoodSource::None | GoodSource::Bisect(_) => Vec::new(),
        };
        let last = likely.pop().with_context(|| {
            format!(
                "there is no old version: that takes uncommitted changes, or a branch in Git; {}",
                Setting::Against.advice()
            )
        })?;
        for revision in likely {
            // What builds leave behind also counts as uncommitted.
            let versions = at(revision?)?;
            if versions.changes.files.iter().any(|it| it.is_java()) {
                return Ok(versions);
            }
        }
        at(last?)
    }

    /// Builds both at once. Adds to `notes`.
    pub fn compile(
        &mut self,
        workspace: &Workspace,
        request: &DiffRequest,
        classes: &[String],
        notes: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<()> {
        if classes.is_empty() {
            return Ok(());
        }
        let globs = classes.iter().map(|it| ClassGlob::new(it)).collect::<Result<_>>()?;
        let today = GenerateRequest { classes: globs, path: None, ..request.search.clone() };
        let old = GenerateRequest {
            root: self.old_root.clone(),
            classpath: today.classpath.as_ref().map(|it| libraries(it, classes)).transpose()?,
            ..today.clone()
        };
        let old_workspace = workspace_at(&self.old_root, request);
        let (groups, old_groups) = std::thread::scope(|scope| {
            let old = scope
                .spawn(|| subjects::find(&old_workspace, &old, &mut Vec::new(), &Quiet(progress)));
            (subjects::find(workspace, &today, notes, progress), old.join())
        });
        progress.proceed()?;
        self.groups = groups?;
        let old_groups = old_groups.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.old_groups = old_groups.with_context(|| format!("cannot build {}", self.old_name))?;
        Ok(())
    }

    pub fn today(&self, class: &str) -> Result<(&SubjectGroup, &SubjectClass)> {
        find_in(&self.groups, class).context("today's version does not have it")
    }

    pub fn old(&self, class: &str) -> Result<(&SubjectGroup, &SubjectClass)> {
        find_in(&self.old_groups, class).context("the old version does not have it")
    }
}

pub fn workspace_at(root: &Path, request: &DiffRequest) -> Workspace {
    let workspace = Workspace::new(request.search.build.encoding);
    workspace.set_roots(vec![root.into()]);
    workspace
}

fn find_in<'a>(
    groups: &'a [SubjectGroup],
    class: &str,
) -> Option<(&'a SubjectGroup, &'a SubjectClass)> {
    groups.iter().find_map(|group| Some((group, group.classes.iter().find(|it| it.name == class)?)))
}

/// A class path without the entries that hold today's `classes`.
fn libraries(classpath: &OsString, classes: &[String]) -> Result<OsString> {
    let classpath = ClassPath::open(classpath)?;
    let is_own = |entry: &Path| classpath.classes_in(entry).iter().any(|it| classes.contains(it));
    Ok(env::join_paths(classpath.paths().filter(|it| !is_own(it)))?)
}
