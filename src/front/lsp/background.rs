//! The tasks that keep the editor up to date. Each sleeps until something is marked stale.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;
use tower_lsp::lsp_types::Url;

use super::diagnostics::{self, ByFile};
use super::jobs::{Audience, off_loop};
use super::live;
use super::state::ServerState;

/// A checkout or a burst of typing is dealt with once, when it has paused for this long.
const PAUSE: Duration = Duration::from_millis(300);

pub fn start(state: &Arc<ServerState>) {
    tokio::spawn(scan_files(state.clone()));
    tokio::spawn(refresh_lenses(state.clone()));
    tokio::spawn(publish_diagnostics(state.clone()));
    tokio::spawn(publish_tests(state.clone()));
}

async fn scan_files(state: Arc<ServerState>) {
    let mut audience = state.editor.audience(None);
    let mut logged = Vec::new();
    loop {
        let shared = state.clone();
        let scan = state
            .jobs
            .run("Scanning", audience, move |progress| Ok(shared.workspace.scan(progress)?));
        if let Ok(warnings) = scan.await {
            if warnings != logged {
                warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            }
            logged = warnings;
        }
        state.has_scanned.send_replace(true);
        state.editor.refresh_lenses();
        state.stale.diagnostics.notify_one();
        audience = Audience::Nobody;
        next_pause(&state.stale.files).await;
    }
}

async fn refresh_lenses(state: Arc<ServerState>) {
    loop {
        next_pause(&state.stale.lenses).await;
        state.editor.refresh_lenses();
    }
}

/// The only publisher, so an older picture never overtakes a newer one.
async fn publish_diagnostics(state: Arc<ServerState>) {
    let mut shown = ByFile::new();
    loop {
        state.stale.diagnostics.notified().await;
        let shared = state.clone();
        let Ok(current) = off_loop(move || diagnostics::all(&shared)).await else { continue };
        let gone = shown.keys().filter(|path| !current.contains_key(*path));
        let changed = current.keys().filter(|path| shown.get(*path) != current.get(*path));
        for path in gone.chain(changed) {
            if let Ok(uri) = Url::from_file_path(path) {
                state.editor.publish(uri, current.get(path).cloned().unwrap_or_default()).await;
            }
        }
        shown = current;
    }
}

/// Nothing is sent unless live tests have been asked for.
async fn publish_tests(state: Arc<ServerState>) {
    loop {
        state.stale.live.notified().await;
        let shared = state.clone();
        if let Ok(news) = off_loop(move || live::news(&shared)).await {
            state.editor.publish_tests(news).await;
        }
    }
}

async fn next_pause(stale: &Notify) {
    stale.notified().await;
    while timeout(PAUSE, stale.notified()).await.is_ok() {}
}
