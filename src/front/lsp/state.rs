//! Everything that the server knows, shared by handlers and background tasks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashSet;
use serde_json::Value;
use tokio::sync::{Mutex, Notify, watch};
use tower_lsp::Client;
use tower_lsp::lsp_types::{MessageType, Url};

use super::convert;
use super::editor::Editor;
use super::jobs::Jobs;
use super::live::{self, LiveTests};
use crate::base::progress::Progress;
use crate::front::lifetime::Departure;
use crate::ops::diff::ReplayableDiff;
use crate::ops::files::{OpenFile, Workspace};
use crate::ops::record::{CompileError, CompileErrors};
use crate::ops::session::UserSession;
use crate::ops::store::TraceStore;

pub struct ServerState {
    pub editor: Editor,
    pub jobs: Jobs,
    pub session: UserSession,
    pub workspace: Workspace,
    pub open_paths: DashSet<PathBuf>,
    pub traces: TraceStore,
    pub live: LiveTests,
    /// Those of the latest build. Each stays until its file is saved or another build starts.
    pub build_errors: watch::Sender<Vec<CompileError>>,
    /// The latest answer of `jglean.diff`.
    pub diff: watch::Sender<Option<Arc<ReplayableDiff>>>,
    pub stale: Stale,
    /// Whether the first scan is over.
    pub has_scanned: watch::Sender<bool>,
    /// Lenses are counted one request at a time, so that those cancelled by typing never start.
    pub counting: Arc<Mutex<()>>,
}

/// Each of these wakes the background task that brings it up to date.
#[derive(Default)]
pub struct Stale {
    pub files: Notify,
    pub lenses: Notify,
    pub diagnostics: Notify,
    pub live: Notify,
}

impl ServerState {
    pub fn new(client: Client, departure: Departure) -> Self {
        Self {
            editor: Editor::new(client.clone()),
            jobs: Jobs::new(client, departure),
            session: UserSession::default(),
            workspace: Workspace::new(None),
            open_paths: DashSet::new(),
            traces: TraceStore::default(),
            live: LiveTests::default(),
            build_errors: watch::Sender::default(),
            diff: watch::Sender::default(),
            stale: Stale::default(),
            has_scanned: watch::Sender::default(),
            counting: Arc::default(),
        }
    }

    pub async fn configure(self: &Arc<Self>, section: &Value) {
        let before = self.session.settings();
        let mut outcome = self.session.configure(section);
        if self.session.settings() != before {
            outcome = outcome.and(live::restart(self));
        }
        let encoding = outcome.and(self.session.settings().encoding());
        if encoding.as_ref().is_ok_and(|&encoding| self.workspace.set_encoding(encoding)) {
            self.stale.files.notify_one();
        }
        if let Err(mistake) = encoding {
            let message = format!("jglean ignores its settings: {mistake}");
            self.editor.tell(MessageType::WARNING, &message).await;
        }
    }

    /// Runs work that builds the project, and shows its compile errors at their lines.
    pub fn build<T>(
        &self,
        progress: &dyn Progress,
        work: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.session.run_code(progress, || {
            let outcome = work();
            let errors = outcome.as_ref().err().and_then(|it| it.downcast_ref::<CompileErrors>());
            let summary = errors.and_then(CompileErrors::summary);
            self.build_errors.send_replace(errors.map(|it| it.all.clone()).unwrap_or_default());
            self.stale.diagnostics.notify_one();
            outcome.map_err(|error| {
                tracing::warn!("{error:#}");
                summary.map_or(error, anyhow::Error::msg)
            })
        })
    }

    /// The version of a buffer that a request is about, if taken before the handler's first await.
    pub fn buffer(&self, uri: &Url) -> Option<Arc<OpenFile>> {
        self.workspace.open_file(&convert::path(uri)?)
    }

    /// What a command's relative paths start from: the workspace folder of the file that it is
    /// about, else the first folder. With no folder, that of the file or of any open one.
    pub fn folder_for(&self, file: Option<&Path>) -> PathBuf {
        let beside = |path: &Path| {
            if path.is_dir() { Some(path.into()) } else { path.parent().map(Into::into) }
        };
        file.and_then(|file| self.workspace.root_of(file))
            .or_else(|| self.workspace.roots().into_iter().next())
            .or_else(|| beside(file?))
            .or_else(|| beside(&self.open_paths.iter().map(|path| path.clone()).min()?))
            .unwrap_or_else(|| std::env::current_dir().unwrap_or_default())
    }
}
