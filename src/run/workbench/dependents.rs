//! The sources that must be compiled again when the declarations of some classes change.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use anyhow::Result;

use super::snapshot::Snapshot;
use crate::lang::jvm::ClassFile;
use crate::run::build::Compilation;

/// What other classes may have relied on, by simple names.
#[derive(Default)]
pub struct Reshaped {
    pub classes: BTreeSet<String>,
    /// Their values are copied into the classes that use them, which then need not name their owner.
    pub constants: BTreeSet<String>,
}

/// Finds names as whole words in a source or a class file. It may find too many, and that is safe.
pub struct NameFinder(AhoCorasick);

impl NameFinder {
    pub fn new(names: &BTreeSet<String>) -> Result<Self> {
        Ok(Self(AhoCorasick::new(names)?))
    }

    pub fn is_in(&self, bytes: &[u8]) -> bool {
        let mut found = self.0.find_overlapping_iter(bytes);
        found.any(|it| !bytes.get(it.end()).is_some_and(u8::is_ascii_alphanumeric))
    }
}

/// That of the top-level class, for a class with slashes.
pub fn simple_name(class: &str) -> &str {
    class.rsplit('/').next().and_then(|it| it.split('$').next()).unwrap_or(class)
}

impl Reshaped {
    pub fn add(&mut self, names: &[String], compiled: &[ClassFile]) {
        self.classes.extend(names.iter().map(|it| simple_name(it).to_owned()));
        self.add_constants(compiled);
    }

    fn add_constants(&mut self, compiled: &[ClassFile]) {
        let fields = compiled.iter().flat_map(|it| &it.fields);
        let constants = fields.filter(|it| it.constant.is_some() && !it.is_private);
        self.constants.extend(constants.map(|it| it.name.clone()));
    }

    /// The files of a compilation that rely on it. It grows by what their own users inherit from it
    /// through them. With `only`, other files count only if they pass on a constant.
    pub fn dependents(
        &mut self,
        snapshot: &Snapshot,
        compilation: &Compilation,
        root: &Path,
        only: Option<&BTreeSet<PathBuf>>,
    ) -> Result<BTreeSet<PathBuf>> {
        let mut found = BTreeSet::new();
        let mut size = 0;
        while size < self.classes.len() + self.constants.len() {
            size = self.classes.len() + self.constants.len();
            let (classes, constants) =
                (NameFinder::new(&self.classes)?, NameFinder::new(&self.constants)?);
            for (path, shape) in &snapshot.shapes {
                let files = snapshot.classes_of(path, compilation);
                if files.is_empty() {
                    continue;
                }
                let text = fs::read(root.join(path)).unwrap_or_default();
                let uses_constant = constants.is_in(&text);
                let is_in_class = |file: &PathBuf| classes.is_in(&snapshot.outputs[file].bytes);
                if !uses_constant && !classes.is_in(&text) && !files.iter().any(is_in_class) {
                    continue;
                }
                let compiled = parsed(snapshot, &files);
                let mut supertypes =
                    compiled.iter().flat_map(|it| it.superclass.iter().chain(&it.interfaces));
                if supertypes.any(|it| self.classes.contains(simple_name(it))) {
                    self.add(&shape.classes, &[]);
                }
                let known = self.constants.len();
                if uses_constant {
                    self.add_constants(&compiled);
                }
                if only.is_none_or(|it| it.contains(path)) || self.constants.len() > known {
                    found.insert(path.clone());
                }
            }
        }
        Ok(found)
    }
}

pub fn parsed(snapshot: &Snapshot, files: &[PathBuf]) -> Vec<ClassFile> {
    files.iter().filter_map(|it| ClassFile::parse(&snapshot.outputs[it].bytes).ok()).collect()
}
