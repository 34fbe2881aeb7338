//! Puts today's tests on the program of a revision, without what cannot compile there.

use std::collections::BTreeMap;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use super::good::Revision;
use crate::base::progress::Progress;
use crate::base::text::Encoding;
use crate::diagnose::changes::{ChangeKind, ChangeSet, Changes, Side, Undone, UndoneFile};
use crate::lang::java::CompileErrors;
use crate::run::workbench::{Runner, Workbench};
use crate::run::{Checkout, tree_at};
use crate::sources::project::{BuildTool, SourceTree};

/// Each round mends all the errors that javac has shown.
const MAX_ROUNDS: usize = 8;

pub struct Graft {
    pub checkout: Checkout,
    /// Between today's files and the revision as it was committed.
    pub changes: Arc<Changes>,
    today: SourceTree,
}

impl Graft {
    /// It starts with the revision's own tests.
    pub fn new(
        root: &Path,
        revision: &Revision,
        encoding: Option<Encoding>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let checkout = Checkout::of_commit(root, &revision.repository, &revision.commit)?;
        let today = tree_at(root, encoding)?;
        let changes = Changes::between([&today, &tree_at(checkout.root(), encoding)?], progress)?;
        Ok(Self { checkout, changes: changes.into(), today })
    }

    pub fn has_other_tests(&self) -> bool {
        self.changes.files.iter().any(|it| it.is_test)
    }

    /// Between today's files and those that are in the checkout now.
    pub fn remaining_changes(&self, progress: &dyn Progress) -> Result<Arc<Changes>> {
        if !self.has_other_tests() {
            return Ok(self.changes.clone());
        }
        let grafted = tree_at(self.checkout.root(), self.today.encodings.given)?;
        Ok(Changes::between([&self.today, &grafted], progress)?.into())
    }

    /// Does `work` with today's tests. While it fails to compile them, the edits that the errors are
    /// about are undone. `work` also gets a fingerprint of all that is not the revision's own.
    pub fn with_todays_tests<T>(
        &self,
        bench: &Arc<Workbench>,
        work: impl Fn(&Runner, u128) -> Result<T>,
    ) -> Result<T> {
        let mut runner = bench.runner_in_copy(self.checkout.root())?;
        runner.trusts_javac = self.has_other_tests();
        let (changes, all) = (&self.changes, self.changes.all.indices());
        let (in_tests, in_program): (Vec<_>, Vec<_>) = all.partition(|&id| changes.is_in_tests(id));
        // The tests must call each class of the program by its old name.
        let mut set: ChangeSet = in_program
            .into_iter()
            .filter(|&id| changes.all[id].kind == ChangeKind::Renamed)
            .collect();
        let mut rounds = 0;
        loop {
            let undone = changes.undo(&set, &self.today);
            let error = match work(&runner, self.write_tests(&undone)?) {
                Err(error) if error.is::<CompileErrors>() => error,
                outcome => return outcome,
            };
            let pool: Vec<_> = in_tests.iter().copied().filter(|it| !set.contains(it)).collect();
            let errors = error.downcast_ref().map_or(&[][..], |it: &CompileErrors| &it.all);
            let before = set.len();
            set.extend(errors.iter().flat_map(|it| changes.involved_in(it, &undone, &pool)));
            tracing::debug!("today's tests need {} of their edits undone\n{error:#}", set.len());
            rounds += 1;
            if set.len() == before || rounds == MAX_ROUNDS {
                return Err(error);
            }
            runner.refresh();
        }
    }

    fn write_tests(&self, undone: &Undone) -> Result<u128> {
        // Of each path, whether today's tree has it.
        let mut paths = BTreeMap::<&PathBuf, bool>::new();
        for side in [Side::Fixed, Side::Buggy] {
            let tests = self.changes.files.iter().filter(|it| it.is_test);
            let versions = tests.filter_map(|it| it.versions[side].as_ref());
            paths.extend(versions.map(|it| (&it.relative, side == Side::Buggy)));
        }
        for (&path, &exists_today) in &paths {
            match undone.files.get(path) {
                Some(file) => {
                    self.checkout.write(path, file.as_ref().map(UndoneFile::to_bytes).as_deref())?
                }
                None if exists_today => self.checkout.take(&self.today.root().join(path))?,
                None => self.checkout.write(path, None)?,
            }
        }
        // A revision that has no build file gets today's.
        let root = self.checkout.root();
        let build_files = BuildTool::of(root).into_iter().flat_map(|it| it.build_files());
        let mut hash = Xxh3::new();
        for path in paths.keys().map(|it| it.as_path()).chain(build_files.map(Path::new)) {
            (path, fs::read(root.join(path)).ok()).hash(&mut hash);
        }
        Ok(hash.digest128())
    }
}
