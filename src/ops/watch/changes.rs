//! Tells the user's changes from those that running the tests brings about.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use crate::run::live::Memory;
use crate::run::workbench::{FileHashes, hash_each};
use crate::sources::project::{is_build_file, is_source, is_test_resource};

/// A change that comes during a round, or this soon after it, may be its echo.
const ECHO: Duration = Duration::from_secs(1);
/// A file that has echoed so many rounds in a row is taken to be written by a tool.
const MAX_ECHOES: usize = 3;

/// A test, a build or `tee` may write into the project, which must not start round after round.
#[derive(Default)]
pub struct ChangeFilter {
    last_end: Option<Instant>,
    echoes: BTreeMap<PathBuf, usize>,
    /// The hashes of the files that tests have read, and on which the build does not depend.
    others: FileHashes,
    /// What tests have left in some files since the last look. `None` for one that is not there.
    written: BTreeMap<PathBuf, Option<u64>>,
}

impl ChangeFilter {
    pub fn end_round(&mut self) {
        self.last_end = Some(Instant::now());
    }

    /// For a file that a test has written.
    pub fn accept(&mut self, path: &Path, hash: Option<u64>) {
        self.written.insert(path.into(), hash);
    }

    /// Takes in today's `inputs`, and the paths that have been `touched` from `since` on. Returns what the user has changed.
    pub fn look(
        &mut self,
        root: &Path,
        (inputs, touched, since): (&FileHashes, &BTreeSet<PathBuf>, Instant),
        memory: &mut Memory,
    ) -> BTreeSet<PathBuf> {
        let is_first = memory.history.seen.is_empty();
        let read = memory.facts.files().into_iter().filter(|it| !inputs.contains_key(*it));
        let others = hash_each(root, read.map(|it| root.join(it)).collect());
        let mut changed = memory.history.advance(root, inputs.clone(), &memory.products);
        let differs =
            |(path, hash): &(&PathBuf, &u64)| self.others.get(*path).is_some_and(|it| it != *hash);
        changed.extend(others.iter().filter(differs).map(|(path, _)| path.clone()));
        self.others = others;
        // No build reads prose, but whoever saves some still gets an answer.
        let is_prose = |it: &&PathBuf| it.extension().is_some_and(|it| it == "md" || it == "adoc");
        changed.extend(touched.iter().filter(is_prose).cloned());
        for (path, hash) in std::mem::take(&mut self.written) {
            if inputs.get(&path).or(self.others.get(&path)).copied() == hash {
                changed.remove(&path);
            }
        }

        let is_during = self.last_end.is_some_and(|end| since < end + ECHO);
        self.echoes.retain(|path, _| is_during && changed.contains(path));
        changed.retain(|path| {
            if is_first || is_source(path) || is_build_file(path) {
                return !is_first;
            }
            let is_resource = path.iter().any(|it| it == "src") || is_test_resource(path);
            let echoes = self.echoes.entry(path.clone()).or_default();
            *echoes += usize::from(is_during && !is_resource);
            if *echoes >= MAX_ECHOES || is_our_output(&root.join(path)) {
                memory.products.insert(path.clone());
                return false;
            }
            if !is_during {
                memory.products.remove(path);
            }
            true
        });
        changed
    }
}

fn is_our_output(file: &Path) -> bool {
    let Ok(file) = Handle::from_path(file) else { return false };
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().any(|it| it == file)
}
