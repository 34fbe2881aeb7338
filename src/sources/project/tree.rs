//! The files of one version of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use dashmap::DashMap;

use super::{Encodings, all_files, checked_source, java_files};
use crate::base::text::{self, Decoded, Encoding, Text};

/// Where the analysis gets its sources, so that it need not touch the disk itself.
#[derive(Default)]
pub struct SourceTree {
    root: PathBuf,
    pub encodings: Encodings,
    /// Set for a tree that is not on disk.
    in_memory: Option<BTreeMap<PathBuf, String>>,
    /// Files that are a part of it though an ignore rule matches them.
    pub tracked: Vec<PathBuf>,
    java_files: OnceLock<Vec<PathBuf>>,
    /// What `read` gave, which later edits on disk must not contradict.
    read: DashMap<PathBuf, Text>,
}

impl SourceTree {
    pub fn open(root: &Path, encoding: Option<Encoding>) -> Result<Self> {
        let root = dunce::canonicalize(root)
            .with_context(|| format!("cannot open the root {}", root.display()))?;
        ensure!(root.is_dir(), "the root {} is not a folder", root.display());
        Ok(Self { root, encodings: Encodings::new(encoding), ..Self::default() })
    }

    /// Takes relative paths and their texts.
    pub fn in_memory(files: &[(String, String)]) -> Self {
        let root = PathBuf::from("/project");
        let files: BTreeMap<_, _> =
            files.iter().map(|(path, text)| (root.join(path), text.clone())).collect();
        let java_files = Vec::from_iter(files.keys().filter(|path| super::is_java(path)).cloned());
        let encodings = Encodings::new(Some(Encoding::default()));
        Self {
            root,
            encodings,
            in_memory: Some(files),
            java_files: java_files.into(),
            ..Self::default()
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.root, &self.in_memory) == (&other.root, &other.in_memory)
    }

    pub fn all_files(&self) -> Vec<PathBuf> {
        self.in_memory.as_ref().map_or_else(
            || self.with_tracked(all_files(&self.root), |_| true),
            |it| it.keys().cloned().collect(),
        )
    }

    fn with_tracked(&self, mut files: Vec<PathBuf>, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
        files.extend(self.tracked.iter().filter(|it| is_wanted(it)).cloned());
        files.sort_unstable();
        files.dedup();
        files
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Sorted. The first call searches the whole tree.
    pub fn java_files(&self) -> &[PathBuf] {
        self.java_files.get_or_init(|| self.with_tracked(java_files(&self.root), super::is_java))
    }

    pub fn has(&self, path: &Path) -> bool {
        self.in_memory.as_ref().map_or_else(|| path.is_file(), |files| files.contains_key(path))
    }

    /// Reads a Java file, and refuses one with a stray byte in a literal or a name.
    pub fn read(&self, path: &Path) -> Result<Text> {
        let text = checked_source(self.decoded(path)?, path)?;
        self.read.insert(path.into(), text.clone());
        Ok(text)
    }

    /// Reads a file without keeping or checking it.
    pub fn peek(&self, path: &Path) -> Result<Text> {
        Ok(Text::new(self.decoded(path)?.text))
    }

    pub fn decoded(&self, path: &Path) -> Result<Decoded> {
        let Some(text) = self.held(path) else { return self.encodings.read(path) };
        Ok(Decoded { text, encoding: self.encodings.of(path), strays: Vec::new() })
    }

    /// For comparing. A file that was read gives its text in UTF-8.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if let Some(text) = self.held(path) {
            return Ok(text.into_bytes());
        }
        text::check_size(path.metadata()?.len())?;
        Ok(std::fs::read(path)?)
    }

    fn held(&self, path: &Path) -> Option<String> {
        let read = || Some(self.read.get(path)?.as_str().to_owned());
        self.in_memory.as_ref().and_then(|files| files.get(path).cloned()).or_else(read)
    }
}
