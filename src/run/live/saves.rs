//! Waits for files to change, or for the user to ask for something.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::sources::project::{is_build_file, is_litter, is_made_by_a_tool, is_source};

/// An editor saves in several steps. The files are looked at once nothing has happened for this long.
const PAUSE: Duration = Duration::from_millis(10);
/// Git and other tools write many files, with longer gaps.
const LONG_PAUSE: Duration = Duration::from_millis(100);
const MANY_FILES: usize = 4;
/// A file that never rests does not hold the others up for longer than this.
const MAX_WAIT: Duration = Duration::from_secs(2);

/// What has happened since the last look.
#[derive(Default)]
pub struct Wake {
    /// The files and folders that have been touched, by their paths from the root.
    pub paths: BTreeSet<PathBuf>,
    /// The names of the tests that the user wants to have run.
    pub wanted: BTreeSet<String>,
    /// Whether work on the earlier files is of no use any more.
    supersedes: bool,
    /// When the first and the last thing happened.
    times: Option<(Instant, Instant)>,
}

#[derive(Default)]
pub struct Saves {
    pending: Mutex<(Wake, bool)>,
    woken: Condvar,
}

impl Saves {
    /// Files are watched until the result is dropped.
    pub fn follow(self: &Arc<Self>, root: &Path) -> Result<impl Sized + use<>> {
        let (saves, top) = (self.clone(), root.to_owned());
        let on_event = move |event: notify::Result<notify::Event>| {
            // After an error or an overflow, all that is known is that something may have changed.
            let paths =
                event.ok().filter(|it| !it.need_rescan()).map_or(vec![top.clone()], |it| it.paths);
            for file in paths.iter().filter(|it| !is_litter(it) && !is_made_by_a_tool(&top, it)) {
                saves.note(|wake| {
                    wake.supersedes |= is_source(file) || is_build_file(file);
                    wake.paths.insert(file.strip_prefix(&top).unwrap_or(file).into());
                });
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let start = || {
            let mut watcher = RecommendedWatcher::new(on_event, config)?;
            watcher.watch(root, RecursiveMode::Recursive).map(|()| watcher)
        };
        start().with_context(|| format!("cannot watch the files in {}", root.display()))
    }

    fn lock(&self) -> MutexGuard<'_, (Wake, bool)> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, change: impl FnOnce(&mut Wake)) {
        let (wake, now) = (&mut self.lock().0, Instant::now());
        change(wake);
        wake.times = Some((wake.times.map_or(now, |it| it.0), now));
        self.woken.notify_all();
    }

    /// Has some tests run, whether they are up to date or not.
    pub fn ask_for(&self, tests: impl IntoIterator<Item = String>) {
        self.note(|wake| {
            wake.supersedes = true;
            wake.wanted.extend(tests);
        });
    }

    pub fn stop(&self) {
        self.lock().1 = true;
        self.woken.notify_all();
    }

    pub fn is_stopped(&self) -> bool {
        self.lock().1
    }

    pub fn is_superseded(&self) -> bool {
        self.lock().0.supersedes
    }

    /// The paths that have been touched since the last `wait`.
    pub fn touched(&self) -> BTreeSet<PathBuf> {
        self.lock().0.paths.clone()
    }

    /// Gives what has happened, and when that began. `None` once it has been stopped.
    pub fn wait(&self) -> Option<(Wake, Instant)> {
        let mut pending = self.lock();
        while !pending.1 {
            let Some((first, last)) = pending.0.times else {
                pending = self.woken.wait(pending).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let pause = if pending.0.paths.len() < MANY_FILES { PAUSE } else { LONG_PAUSE };
            let left = pause.saturating_sub(last.elapsed());
            if left.is_zero() || first.elapsed() > MAX_WAIT {
                return Some((std::mem::take(&mut pending.0), first));
            }
            pending =
                self.woken.wait_timeout(pending, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }
}
