//! The files of one version of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use super::java_files;
use crate::base::text::{self, Text};

/// Where the analysis gets its sources, so that it need not touch the disk itself.
pub struct SourceTree {
    root: PathBuf,
    /// Set for a tree that is not on disk.
    in_memory: Option<BTreeMap<PathBuf, String>>,
    java_files: OnceLock<Vec<PathBuf>>,
}

impl SourceTree {
    pub fn open(root: &Path) -> Result<Self> {
        let root = dunce::canonicalize(root)
            .with_context(|| format!("cannot open the root {}", root.display()))?;
        ensure!(root.is_dir(), "the root {} is not a folder", root.display());
        Ok(Self { root, in_memory: None, java_files: OnceLock::new() })
    }

    /// Takes relative paths and their texts.
    #[cfg(test)]
    pub fn in_memory(files: &[(String, String)]) -> Self {
        let root = PathBuf::from("/project");
        let files: BTreeMap<_, _> =
            files.iter().map(|(path, text)| (root.join(path), text.clone())).collect();
        let java_files = Vec::from_iter(files.keys().filter(|path| super::is_java(path)).cloned());
        Self { root, in_memory: Some(files), java_files: java_files.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Sorted. The first call searches the whole tree.
    pub fn java_files(&self) -> &[PathBuf] {
        self.java_files.get_or_init(|| java_files(&self.root))
    }

    pub fn has(&self, path: &Path) -> bool {
        self.in_memory.as_ref().map_or_else(|| path.is_file(), |files| files.contains_key(path))
    }

    pub fn read(&self, path: &Path) -> Result<Text> {
        Ok(Text::new(match self.in_memory.as_ref().and_then(|files| files.get(path)) {
            Some(text) => text.clone(),
            None => text::read(path, None)?.text,
        }))
    }
}
