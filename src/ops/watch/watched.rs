//! The test classes that are watched, as the sources declare them today.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::run::live::ClassKey;
use crate::run::workbench::{FileHashes, SuiteRunner};
use crate::sources::project::{TestIndex, TestName, TestQuery, TestTarget, is_source};

pub struct WatchedTests {
    pub index: TestIndex,
    /// Where names start. Without `queries`, all tests at or below it are watched.
    near: PathBuf,
    queries: Vec<TestQuery>,
    /// The tests of each class. `None` until they have been looked for again.
    classes: Option<BTreeMap<ClassKey, Vec<TestTarget>>>,
}

impl WatchedTests {
    /// It is an error if one of the `queries` finds nothing.
    pub fn new(index: TestIndex, near: PathBuf, mut queries: Vec<TestQuery>) -> Result<Self> {
        for query in &mut queries {
            let first = index.resolve(query, &near)?.swap_remove(0);
            // Edits will move the line.
            if matches!(query, TestQuery::Line { .. }) {
                let method = if first.with_class { "" } else { &first.name.method };
                *query = TestQuery::Name(TestName {
                    method: method.into(),
                    parameters: first.name.parameters.clone().filter(|_| !first.with_class),
                    ..first.name
                });
            }
        }
        Ok(Self { index, near, queries, classes: None })
    }

    pub fn resolve(&self, query: &TestQuery) -> Result<Vec<TestTarget>> {
        self.index.resolve(query, &self.near)
    }

    /// The paths start at the root.
    pub fn note_changes(&mut self, root: &Path, changed: &BTreeSet<PathBuf>, inputs: &FileHashes) {
        for path in changed.iter().filter(|it| is_source(it)) {
            if self.index.forget(&root.join(path), inputs.contains_key(path)) {
                self.classes = None;
            }
        }
    }

    pub fn classes(&mut self, suite: &SuiteRunner) -> Result<BTreeMap<ClassKey, Vec<TestTarget>>> {
        if let Some(known) = &self.classes {
            return Ok(known.clone());
        }
        let mut targets =
            if self.queries.is_empty() { self.index.all(&self.near) } else { Vec::new() };
        for query in &self.queries {
            targets.extend(self.resolve(query)?);
        }
        let mut classes = BTreeMap::<ClassKey, Vec<TestTarget>>::new();
        for target in targets {
            let own = classes.entry(target.class_key()).or_default();
            match own.iter_mut().find(|it| it.name == target.name) {
                Some(known) => known.with_class |= target.with_class,
                None => own.push(target),
            }
        }
        for key in Vec::from_iter(classes.keys().cloned()) {
            if !suite.is_own(&classes[&key][0])? {
                classes.remove(&key);
            }
        }
        Ok(self.classes.insert(classes).clone())
    }
}
