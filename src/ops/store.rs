//! The loaded traces, and what analysing them found.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use serde::Serialize;

use super::explain::Runs;
use super::literals::traced;
use crate::base::progress::Progress;
use crate::diagnose::explain::{Explanation, LineValues};
use crate::sources::literals::Traced;
use crate::sources::project::{SourceFile, TestName};

pub type TraceId = u32;

/// Past this, the oldest traces are unloaded.
pub const MAX_BYTES: usize = 2 << 30;

pub struct Loaded {
    pub runs: Runs,
    /// `None` for a test that was recorded here and not saved.
    pub path: Option<PathBuf>,
    /// The arguments that methods were called with.
    received: Vec<Traced>,
}

#[derive(Serialize)]
pub struct TraceSummary {
    pub steps: usize,
    pub test: Option<String>,
    pub passed: Option<bool>,
}

impl Loaded {
    pub fn new(runs: Runs, path: Option<PathBuf>) -> Self {
        // A run's values may be secrets, and exports are shared. So explaining a test adds none.
        let received = if path.is_some() { traced(&runs.buggy.trace) } else { Vec::new() };
        Self { received, runs, path }
    }

    fn bytes(&self) -> usize {
        self.runs.fixed.iter().chain([&self.runs.buggy]).map(|run| run.trace.bytes()).sum()
    }

    pub fn summary(&self) -> TraceSummary {
        let trace = &self.runs.buggy.trace;
        let test = self.runs.buggy.test().map(|test| test.to_string());
        TraceSummary { steps: trace.steps.len(), test, passed: trace.verdict.passed() }
    }
}

pub struct Analysis {
    pub id: TraceId,
    fixed_id: Option<TraceId>,
    pub explanation: Explanation,
}

impl Analysis {
    pub fn new(id: TraceId, fixed_id: Option<TraceId>, explanation: Explanation) -> Self {
        Self { id, fixed_id, explanation }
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
pub struct TraceStore(Mutex<Stored>);

#[derive(Default)]
struct Stored {
    last_id: TraceId,
    loaded: BTreeMap<TraceId, Arc<Loaded>>,
    /// At most one for each trace, the newest first.
    analyses: Vec<Arc<Analysis>>,
    /// The test whose values the editor shows, while it has an analysis.
    chosen: Option<String>,
}

impl TraceStore {
    fn stored(&self) -> MutexGuard<'_, Stored> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, loaded: Arc<Loaded>) -> TraceId {
        let mut stored = self.stored();
        let id = stored.last_id + 1;
        stored.last_id = id;
        stored.loaded.insert(id, loaded);
        id
    }

    /// Unloads the oldest traces until the rest fit, and returns them. The newest always stays.
    pub fn shrink_to(&self, max_bytes: usize) -> Vec<Arc<Loaded>> {
        let (mut all, mut dropped) = (self.all(), Vec::new());
        while all.len() > 1
            && all.values().map(|it| it.bytes()).sum::<usize>() > max_bytes
            && let Some((id, oldest)) = all.pop_first()
        {
            self.remove(id);
            dropped.push(oldest);
        }
        dropped
    }

    pub fn get(&self, id: TraceId) -> Result<Arc<Loaded>> {
        let loaded = self.stored().loaded.get(&id).cloned();
        loaded.with_context(|| format!("no trace with the id {id} is loaded"))
    }

    pub fn all(&self) -> BTreeMap<TraceId, Arc<Loaded>> {
        self.stored().loaded.clone()
    }

    /// Also forgets every analysis that used it.
    pub fn remove(&self, id: TraceId) {
        let mut stored = self.stored();
        stored.loaded.remove(&id);
        stored.analyses.retain(|analysis| analysis.id != id && analysis.fixed_id != Some(id));
    }

    /// Explains a loaded trace, and keeps the analysis.
    pub fn analyze(
        &self,
        id: TraceId,
        fixed_id: Option<TraceId>,
        test: Option<&TestName>,
        progress: &dyn Progress,
    ) -> Result<Arc<Analysis>> {
        let (own, other) = (self.get(id)?, fixed_id.map(|id| self.get(id)).transpose()?);
        let explanation = match other {
            Some(other) => crate::diagnose::explain::explain(
                &own.runs.buggy,
                Some(&other.runs.buggy),
                test,
                progress,
            )?,
            None => own.runs.explain(test, progress)?,
        };
        let analysis = Arc::new(Analysis::new(id, fixed_id, explanation));
        self.keep(analysis.clone());
        self.choose(&analysis);
        Ok(analysis)
    }

    /// Removes the other unsaved recordings of a trace's test, which would pile up.
    pub fn supersede(&self, id: TraceId) {
        let all = self.all();
        let test = all.get(&id).map(|loaded| loaded.summary().test);
        for (&other_id, other) in &all {
            if other_id != id && other.path.is_none() && Some(other.summary().test) == test {
                self.remove(other_id);
            }
        }
    }

    /// Keeps an analysis, unless one of its traces was unloaded while it ran.
    pub fn keep(&self, analysis: Arc<Analysis>) {
        let mut stored = self.stored();
        if analysis.fixed_id.iter().chain([&analysis.id]).all(|id| stored.loaded.contains_key(id)) {
            stored.analyses.retain(|older| older.id != analysis.id);
            stored.analyses.insert(0, analysis);
        }
    }

    pub fn analysis_of(&self, id: TraceId) -> Option<Arc<Analysis>> {
        self.stored().analyses.iter().find(|analysis| analysis.id == id).cloned()
    }

    /// The analyses that the editor shows: the newest of each test.
    pub fn shown(&self) -> Vec<Arc<Analysis>> {
        let mut tests = rustc_hash::FxHashSet::default();
        let mut analyses = self.stored().analyses.clone();
        analyses.retain(|analysis| tests.insert(analysis.explanation.test.clone()));
        analyses
    }

    /// Has the editor show the values of an analysis, and of later ones of its test.
    pub fn choose(&self, analysis: &Arc<Analysis>) {
        self.keep(analysis.clone());
        self.stored().chosen.clone_from(&analysis.explanation.test);
    }

    /// The chosen analysis if it has read a file, and the file as it was then. Without a choice, the
    /// oldest of those shown counts, which is the first of several failures.
    pub fn chosen_about(&self, path: &Path) -> Option<(Arc<Analysis>, Arc<SourceFile>)> {
        let (shown, chosen) = (self.shown(), self.stored().chosen.clone());
        let analysis = shown.iter().find(|it| it.explanation.test == chosen).or(shown.last())?;
        let real = dunce::canonicalize(path).unwrap_or(path.into());
        let file =
            analysis.explanation.files.iter().find(|it| it.path() == real || it.path() == path)?;
        Some((analysis.clone(), file.clone()))
    }

    /// Unloads the failures of the tests that are over. One from a file only loses its analysis.
    /// Returns whether any was shown.
    pub fn drop_failures(&self, is_over: impl Fn(&str) -> bool) -> bool {
        let (mut all, shown) = (self.all(), self.stored().analyses.len());
        all.retain(|_, it| {
            it.runs.buggy.trace.verdict.is_bad() && it.summary().test.is_some_and(|it| is_over(&it))
        });
        let mut stored = self.stored();
        stored.loaded.retain(|id, it| it.path.is_some() || !all.contains_key(id));
        stored.analyses.retain(|it| !all.contains_key(&it.id));
        stored.analyses.len() < shown
    }

    /// What methods were called with, in all traces that were loaded from a file.
    pub fn received(&self) -> Vec<Traced> {
        self.all().values().flat_map(|loaded| loaded.received.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::run;

    #[test]
    fn only_a_trace_from_a_file_gives_values_to_exports() {
        let api = "class Api { static int size(String token) { return token.length(); } }";
        let counts = [None, Some("run.jgt".into())].map(|path| {
            let store = TraceStore::default();
            let runs = Runs::of(run(api, "Api.size(\"made-up\");"), None);
            store.add(Arc::new(Loaded::new(runs, path)));
            store.received().len()
        });
        assert_eq!(counts, [0, 1]);
    }

    #[test]
    fn the_oldest_traces_make_room_but_never_the_newest() {
        let store = TraceStore::default();
        let load = || Arc::new(Loaded::new(Runs::of(run("", "assertEquals(1, 1);"), None), None));
        let ids = [(); 3].map(|()| store.add(load()));
        assert_eq!(store.shrink_to(load().bytes() * 2).len(), 1);
        assert_eq!(store.all().into_keys().collect::<Vec<_>>(), ids[1..]);
        store.shrink_to(0);
        assert_eq!(store.all().into_keys().collect::<Vec<_>>(), ids[2..]);
    }
}
