//! The loaded traces, and what analysing them found.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use crate::analysis::{Explanation, LineValues, SourceFile};
use crate::literals::Traced;
use crate::ops;
use crate::ops::traces::LoadedTrace;

pub type TraceId = u32;

pub struct Loaded {
    pub trace: LoadedTrace,
    /// `None` for one that was recorded here.
    pub path: Option<PathBuf>,
    /// The run at a git revision that was recorded with it.
    pub fixed: Option<LoadedTrace>,
    received: Vec<Traced>,
}

impl Loaded {
    pub fn new(trace: LoadedTrace, path: Option<PathBuf>, fixed: Option<LoadedTrace>) -> Self {
        Self { received: ops::literals::traced(trace.received_values()), trace, path, fixed }
    }
}

pub struct Analysis {
    id: TraceId,
    fixed_id: Option<TraceId>,
    pub explanation: Explanation,
    /// Each workspace folder with its links resolved, as the analysis has them, and as given.
    folders: Vec<(PathBuf, PathBuf)>,
}

impl Analysis {
    pub fn new(
        id: TraceId,
        fixed_id: Option<TraceId>,
        explanation: Explanation,
        roots: Vec<PathBuf>,
    ) -> Self {
        let folders =
            roots.into_iter().filter_map(|root| Some((dunce::canonicalize(&root).ok()?, root)));
        Self { id, fixed_id, explanation, folders: folders.collect() }
    }

    /// The path under which the editor knows an analysed file.
    pub fn path_of(&self, file: &SourceFile) -> PathBuf {
        let inside = |(real, given): &(PathBuf, PathBuf)| {
            Some(given.join(file.path.strip_prefix(real).ok()?))
        };
        self.folders.iter().find_map(inside).unwrap_or_else(|| file.path.clone())
    }

    /// The recorded values of one file, by line.
    pub fn values_in<'a>(
        &'a self,
        file: &'a Arc<SourceFile>,
    ) -> impl Iterator<Item = &'a LineValues> {
        self.explanation.values.iter().filter(|values| Arc::ptr_eq(&values.file, file))
    }
}

#[derive(Default)]
pub struct Traces(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    last_id: TraceId,
    loaded: BTreeMap<TraceId, Arc<Loaded>>,
    /// At most one for each trace, the newest first.
    analyses: Vec<Arc<Analysis>>,
}

impl Traces {
    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, loaded: Arc<Loaded>) -> TraceId {
        let mut shelf = self.shelf();
        let id = shelf.last_id + 1;
        shelf.last_id = id;
        shelf.loaded.insert(id, loaded);
        id
    }

    pub fn get(&self, id: TraceId) -> Result<Arc<Loaded>> {
        let loaded = self.shelf().loaded.get(&id).cloned();
        loaded.with_context(|| format!("no trace with the id {id} is loaded"))
    }

    pub fn all(&self) -> BTreeMap<TraceId, Arc<Loaded>> {
        self.shelf().loaded.clone()
    }

    /// Also forgets every analysis that used it.
    pub fn remove(&self, id: TraceId) {
        let mut shelf = self.shelf();
        shelf.loaded.remove(&id);
        shelf.analyses.retain(|analysis| analysis.id != id && analysis.fixed_id != Some(id));
    }

    /// Keeps an analysis, unless one of its traces was unloaded while it ran.
    pub fn keep(&self, analysis: Arc<Analysis>) {
        let mut shelf = self.shelf();
        if analysis.fixed_id.iter().chain([&analysis.id]).all(|id| shelf.loaded.contains_key(id)) {
            shelf.analyses.retain(|older| older.id != analysis.id);
            shelf.analyses.insert(0, analysis);
        }
    }

    pub fn analysis_of(&self, id: TraceId) -> Option<Arc<Analysis>> {
        self.shelf().analyses.iter().find(|analysis| analysis.id == id).cloned()
    }

    /// The analyses that the editor shows: the newest of each test.
    pub fn shown(&self) -> Vec<Arc<Analysis>> {
        let mut tests = rustc_hash::FxHashSet::default();
        let mut analyses = self.shelf().analyses.clone();
        analyses.retain(|analysis| tests.insert(analysis.explanation.test.clone()));
        analyses
    }

    /// The newest analysis that read a file, and the file as it was then.
    pub fn newest_about(&self, path: &Path) -> Option<(Arc<Analysis>, Arc<SourceFile>)> {
        self.shown().into_iter().find_map(|analysis| {
            let mut files = analysis.explanation.files.iter();
            let file = files
                .find(|file| {
                    file.path.file_name() == path.file_name() && analysis.path_of(file) == path
                })?
                .clone();
            Some((analysis, file))
        })
    }

    /// What methods were called with, in all loaded traces.
    pub fn received(&self) -> Vec<Traced> {
        self.all().values().flat_map(|loaded| loaded.received.clone()).collect()
    }
}
