//! The Java files of some folders: what is on disk, with an editor's buffers laid over it.
//!
//! The maps stay private and hand out `Arc`s, so no caller can hold a lock on them.

mod configs;
mod open_file;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::base::progress::{Cancelled, Progress, Unwatched};
use crate::base::text::{self, Encoding};
use crate::lang::java::Source;
use crate::sources::literals::FileFacts;
use crate::sources::project::{Encodings, Found, checked_source, discover, is_java};

pub use configs::Configs;
pub use open_file::{BufferEdit, OpenFile};

/// Every path given to a workspace is absolute.
#[derive(Default)]
pub struct Workspace {
    encoding: Mutex<Option<Encoding>>,
    roots: Mutex<Vec<PathBuf>>,
    closed: DashMap<PathBuf, ClosedFile>,
    open: DashMap<PathBuf, Arc<OpenFile>>,
    /// Held for the length of a scan, so that scans take turns. Nothing else waits for it.
    scanning: Mutex<()>,
}

struct ClosedFile {
    /// `None` if the file must be read again.
    stamp: Option<Stamp>,
    facts: Option<Arc<FileFacts>>,
    warning: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: SystemTime,
    size: u64,
    encoding: Encoding,
}

impl Workspace {
    /// `encoding` is the one that the user named for all files.
    pub fn new(encoding: Option<Encoding>) -> Self {
        Self { encoding: encoding.into(), ..Self::default() }
    }

    /// Takes effect with the next scan. Returns whether it differs from the old one.
    pub fn set_encoding(&self, encoding: Option<Encoding>) -> bool {
        let mut given = self.encoding.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *given, encoding) != encoding
    }

    pub fn encodings(&self) -> Encodings {
        Encodings::new(*self.encoding.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The folders and files to scan.
    pub fn roots(&self) -> Vec<PathBuf> {
        self.roots.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Takes effect with the next scan.
    pub fn set_roots(&self, roots: Vec<PathBuf>) {
        *self.roots.lock().unwrap_or_else(PoisonError::into_inner) = roots;
    }

    /// The innermost root that holds a path.
    pub fn root_of(&self, path: &Path) -> Option<PathBuf> {
        self.roots().into_iter().filter(|root| path.starts_with(root)).max()
    }

    /// The path under which the editor knows a file whose links have been resolved.
    pub fn as_given(&self, file: &Path) -> PathBuf {
        let inside = |root: &PathBuf| {
            Some(root.join(file.strip_prefix(dunce::canonicalize(root).ok()?).ok()?))
        };
        self.roots().iter().find_map(inside).unwrap_or_else(|| file.into())
    }

    /// Lays a buffer over any file. Java files and `jglean.toml` then count as they are in it.
    pub fn open(&self, path: &Path, text: String) -> Result<()> {
        self.keep_open(path, OpenFile::new(path, text))
    }

    /// Applies changes in order, and parses nothing. A buffer that grows too large is closed.
    pub fn edit(&self, path: &Path, changes: &[BufferEdit]) -> Result<()> {
        let file =
            self.open_file(path).with_context(|| format!("{} is not open", path.display()))?;
        self.keep_open(path, file.edited(changes))
    }

    fn keep_open(&self, path: &Path, file: OpenFile) -> Result<()> {
        text::check_size(file.text().as_str().len() as u64)
            .inspect_err(|_| self.close(path))
            .with_context(|| format!("cannot follow {}", path.display()))?;
        self.open.insert(path.to_owned(), Arc::new(file));
        Ok(())
    }

    /// Falls back to the file on disk, as of the last scan.
    pub fn close(&self, path: &Path) {
        self.open.remove(path);
    }

    /// The present version of a buffer. Later edits do not change it.
    pub fn open_file(&self, path: &Path) -> Option<Arc<OpenFile>> {
        self.open.get(path).map(|file| Arc::clone(&file))
    }

    /// Makes the next scan read a file even if its time and size are the same.
    pub fn mark_changed(&self, path: &Path) {
        if let Some(mut file) = self.closed.get_mut(path) {
            file.stamp = None;
        }
    }

    /// Looks at the disk: reads the new and changed files, and forgets those that are gone.
    /// Returns a warning for each file that could not be read, now or before.
    pub fn scan(&self, progress: &dyn Progress) -> Result<Vec<String>, Cancelled> {
        let _turn = self.scanning.lock().unwrap_or_else(PoisonError::into_inner);
        progress.stage("Finding Java files", None);
        let Found { mut files, mut warnings } = discover(&self.roots(), progress)?;
        // A mistake in the configuration is for the export to report.
        let (mut configs, encodings) = (Configs::new(self), self.encodings());
        files.retain(|path| !configs.of(path).is_ok_and(|config| config.excludes(path)));

        progress.stage("Reading Java files", Some(files.len() as u64));
        // In short runs, so that other work on the same threads gets its turn.
        for run in files.chunks(256) {
            run.par_iter().with_max_len(1).try_for_each(|path| {
                self.read_if_changed(path, &encodings);
                progress.advance(1);
                progress.proceed()
            })?;
        }
        warnings.extend(files.iter().filter_map(|path| self.closed.get(path)?.warning.clone()));
        let present: FxHashSet<_> = files.iter().collect();
        self.closed.retain(|path, _| present.contains(path));
        Ok(warnings)
    }

    fn read_if_changed(&self, path: &Path, encodings: &Encodings) {
        let stamp = Stamp::of(path, encodings.of(path));
        if stamp.is_none() || self.closed.get(path).is_none_or(|known| known.stamp != stamp) {
            self.closed.insert(path.to_owned(), ClosedFile::read(path, stamp, encodings));
        }
    }

    /// The facts of every file, sorted by path. Those at or under `focus` count even where they
    /// are ignored or outside the roots.
    pub fn files(&self, focus: Option<&Path>) -> Vec<Arc<FileFacts>> {
        let mut files: BTreeMap<_, _> = (self.closed.iter())
            .filter_map(|file| file.facts.clone())
            .map(|facts| (facts.path.clone(), facts))
            .collect();
        let has_roots = !self.roots().is_empty();
        let buffers: Vec<_> = self.open.iter().map(|file| Arc::clone(&file)).collect();
        for (path, buffer) in buffers.iter().map(|buffer| (buffer.path(), buffer)) {
            let is_unsaved = || self.root_of(path).is_some() && !path.exists();
            let is_focused = focus.is_some_and(|focus| path.starts_with(focus));
            let counts = !has_roots || is_focused || self.closed.contains_key(path) || is_unsaved();
            if counts && is_java(path) {
                files.insert(path.into(), buffer.facts());
            }
        }
        if let Some(focus) = focus.filter(|focus| !files.contains_key(*focus))
            && (focus.is_file() || self.root_of(focus).is_none())
        {
            let encodings = self.encodings();
            for path in discover(&[focus.to_owned()], &Unwatched).unwrap_or_default().files {
                if let Some(facts) = ClosedFile::read(&path, None, &encodings).facts {
                    files.entry(facts.path.clone()).or_insert(facts);
                }
            }
        }
        files.into_values().collect()
    }
}

impl ClosedFile {
    fn read(path: &Path, stamp: Option<Stamp>, encodings: &Encodings) -> Self {
        match encodings.read(path).and_then(|decoded| checked_source(decoded, path)) {
            Ok(text) => {
                let facts = FileFacts::new(&Source::new(text, path), path);
                Self { stamp, facts: Some(Arc::new(facts)), warning: None }
            }
            Err(error) => Self { stamp: None, facts: None, warning: Some(format!("{error:#}")) },
        }
    }
}

impl Stamp {
    /// `None` for a file so fresh that it could change again within the same tick of the clock.
    fn of(path: &Path, encoding: Encoding) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let modified = metadata.modified().ok()?;
        let is_fresh = modified.elapsed().is_ok_and(|age| age < Duration::from_secs(2));
        (!is_fresh).then_some(Self { modified, size: metadata.len(), encoding })
    }
}
