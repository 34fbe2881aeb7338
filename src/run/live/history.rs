//! The earlier versions of a project on which some test last passed, as edits to undo.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::run::workbench::{FileHashes, differences};

/// The contents of a larger file are not kept, so an edit of it cannot be undone.
const MAX_FILE: u64 = 1 << 20;
/// Nor are those of the files that come after this many bytes.
const MAX_TOTAL: usize = 128 << 20;

/// What some files held, by their paths from the root. `None` for one that was not there.
pub type Undo = BTreeMap<PathBuf, Option<Arc<[u8]>>>;

#[derive(Default, Serialize, Deserialize)]
pub struct EditHistory {
    /// Of the files as they were last seen.
    pub seen: FileHashes,
    /// What those hold. Only this process knows.
    #[serde(skip)]
    contents: BTreeMap<PathBuf, Arc<[u8]>>,
    versions: BTreeMap<u32, Undo>,
    last_version: u32,
}

impl EditHistory {
    /// Takes in today's files, and returns those that have changed. Changes of the `ignored` ones are
    /// no part of any version.
    pub fn advance(
        &mut self,
        root: &Path,
        files: FileHashes,
        ignored: &BTreeSet<PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let changed = differences(&self.seen, &files);
        for path in &changed {
            let (old, was_there) = (self.contents.remove(path), self.seen.contains_key(path));
            if ignored.contains(path) {
                continue;
            }
            self.versions.retain(|_, undo| match undo.get(path) {
                Some(then) => {
                    if then.as_deref().map(xxh3_64) == files.get(path).copied() {
                        undo.remove(path);
                    }
                    true
                }
                None => {
                    undo.insert(path.clone(), old.clone());
                    old.is_some() || !was_there
                }
            });
        }
        self.seen = files;
        self.read_missing(root);
        changed
    }

    /// For files that have not changed, but have begun or ceased to count.
    pub fn adopt(&mut self, root: &Path, files: FileHashes) {
        let changed = differences(&self.seen, &files);
        self.advance(root, files, &changed);
    }

    fn read_missing(&mut self, root: &Path) {
        let mut total: usize = self.contents.values().map(|it| it.len()).sum();
        for (path, &hash) in &self.seen {
            let is_small = || root.join(path).metadata().is_ok_and(|it| it.len() <= MAX_FILE);
            if total < MAX_TOTAL
                && !self.contents.contains_key(path)
                && is_small()
                && let Ok(bytes) = fs::read(root.join(path))
                && xxh3_64(&bytes) == hash
            {
                total += bytes.len();
                self.contents.insert(path.clone(), bytes.into());
            }
        }
    }

    /// The number of the version that was last seen.
    pub fn now(&mut self) -> u32 {
        if self.versions.get(&self.last_version).is_none_or(|it| !it.is_empty()) {
            self.last_version += 1;
            self.versions.insert(self.last_version, Undo::new());
        }
        self.last_version
    }

    /// `None` if the version has been lost.
    pub fn back_to(&self, version: u32) -> Option<&Undo> {
        self.versions.get(&version)
    }

    pub fn retain(&mut self, used: &BTreeSet<u32>) {
        self.versions.retain(|version, _| used.contains(version));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    type Files = BTreeMap<PathBuf, Vec<u8>>;

    fn save(history: &mut EditHistory, root: &Path, files: &Files) {
        files.iter().for_each(|(path, bytes)| fs::write(root.join(path), bytes).unwrap());
        let hashes = files.iter().map(|(path, bytes)| (path.clone(), xxh3_64(bytes)));
        history.advance(root, hashes.collect(), &BTreeSet::new());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_version_can_be_had_again(
            versions in prop::collection::vec(prop::collection::btree_map("[abc]", 0..3u8, 0..3), 1..8)
        ) {
            let (root, mut history, mut marked) = (tempfile::tempdir()?, EditHistory::default(), Vec::new());
            for version in versions {
                let files: Files = version.into_iter().map(|(name, it)| (name.into(), vec![it])).collect();
                save(&mut history, root.path(), &files);
                marked.push((history.now(), files.clone()));
                for (number, then) in &marked {
                    let mut undone = files.clone();
                    for (path, bytes) in history.back_to(*number).unwrap() {
                        let old = match bytes {
                            Some(bytes) => undone.insert(path.clone(), bytes.to_vec()),
                            None => undone.remove(path),
                        };
                        prop_assert_ne!(old.as_deref(), bytes.as_deref());
                    }
                    prop_assert_eq!(&undone, then);
                }
            }
        }
    }

    #[test]
    fn an_edit_between_two_processes_loses_the_version() {
        let (root, mut history) = (tempfile::tempdir().unwrap(), EditHistory::default());
        save(&mut history, root.path(), &[("a".into(), vec![1])].into());
        let version = history.now();
        let mut later: EditHistory =
            postcard::from_bytes(&postcard::to_stdvec(&history).unwrap()).unwrap();
        assert_eq!(later.back_to(version), Some(&Undo::new()));
        save(&mut later, root.path(), &[("a".into(), vec![2])].into());
        assert_eq!(later.back_to(version), None);
    }
}
