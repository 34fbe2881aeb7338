//! One short handler for each method. Each changes state or takes its buffer before any await.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::jobs::off_loop;
use super::state::ServerState;
use super::{actions, background, commands, convert, hints, hover, settings};
use crate::front::lifetime::Departure;
use crate::ops::files::{OpenFile, is_java};

/// Lenses wait this long for the first scan. After that they show an early count, to be refreshed.
const SCAN_PATIENCE: Duration = Duration::from_millis(250);

pub struct Handlers {
    state: Arc<ServerState>,
    departure: Departure,
}

#[tower_lsp::async_trait]
impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        if let Some(pid) = params.process_id {
            self.departure.follow_editor(pid);
        }
        let roots = match params.workspace_folders {
            Some(folders) if !folders.is_empty() => paths_of(&folders),
            _ => params.root_uri.iter().filter_map(convert::path).collect(),
        };
        self.state.workspace.set_roots(roots);
        self.state.editor.meet(&params.capabilities);
        if let Some(options) = &params.initialization_options {
            self.state.configure(options.get(settings::SECTION).unwrap_or(options)).await;
        }
        let version = Some(env!("CARGO_PKG_VERSION").into());
        let server_info = Some(ServerInfo { name: "jglean".into(), version });
        Ok(InitializeResult { capabilities: capabilities(), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.state.editor.watch_files();
        background::start(&self.state);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, text, .. } = params.text_document;
        let Some(path) = convert::path(&uri) else { return };
        self.state.open_paths.insert(path.clone());
        self.buffer_changed(&path, self.state.workspace.open(&path, text)).await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let Some(path) = convert::path(&params.text_document.uri) else { return };
        if self.state.workspace.open_file(&path).is_none() {
            return tracing::warn!("ignored a change to {}, which is not open", path.display());
        }
        let changes: Vec<_> = params.content_changes.into_iter().map(convert::change).collect();
        self.buffer_changed(&path, self.state.workspace.edit(&path, &changes)).await;
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        let saved = convert::path(&params.text_document.uri);
        self.state
            .build_errors
            .send_modify(|all| all.retain(|it| Some(&it.path) != saved.as_ref()));
        self.file_changed(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let Some(path) = convert::path(&params.text_document.uri) else { return };
        self.state.workspace.close(&path);
        self.state.open_paths.remove(&path);
        self.file_changed(&params.text_document.uri);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        params.changes.iter().for_each(|event| self.file_changed(&event.uri));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (paths_of(&params.event.added), paths_of(&params.event.removed));
        let mut roots = self.state.workspace.roots();
        roots.retain(|root| !removed.contains(root) && !added.contains(root));
        self.state.workspace.set_roots([roots, added].concat());
        self.state.stale.files.notify_one();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(section) = params.settings.get(settings::SECTION) {
            self.state.configure(section).await;
            self.state.stale.lenses.notify_one();
        }
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        let buffer = self.java_buffer(&text_document);
        Ok(self
            .answer(buffer, move |state, file| hover::at(state, file, position))
            .await?
            .flatten())
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let buffer = self.state.buffer(&params.text_document.uri);
        self.answer(buffer, move |state, file| actions::code_actions(state, file, &params)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let buffer = self.java_buffer(&params.text_document);
        let mut has_scanned = self.state.has_scanned.subscribe();
        _ = tokio::time::timeout(SCAN_PATIENCE, has_scanned.wait_for(|&done| done)).await;
        let turn = self.state.counting.clone().lock_owned().await;
        self.answer(buffer, move |state, file| {
            let _turn = turn;
            actions::lenses(state, file, &params.text_document.uri)
        })
        .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let buffer = self.java_buffer(&params.text_document);
        self.answer(buffer, move |state, file| hints::within(state, file, params.range)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.state, params).await.map(Some)
    }
}

impl Handlers {
    pub fn new(client: Client, departure: Departure) -> Self {
        Self { state: Arc::new(ServerState::new(client, departure.clone())), departure }
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.state.jobs.cancel(&params.token);
    }

    fn java_buffer(&self, document: &TextDocumentIdentifier) -> Option<Arc<OpenFile>> {
        self.state.buffer(&document.uri).filter(|file| is_java(file.path()))
    }

    async fn answer<T: Send + 'static>(
        &self,
        buffer: Option<Arc<OpenFile>>,
        work: impl FnOnce(&ServerState, &OpenFile) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        let (state, Some(buffer)) = (self.state.clone(), buffer) else { return Ok(None) };
        off_loop(move || Some(work(&state, &buffer))).await
    }

    async fn buffer_changed(&self, path: &Path, outcome: anyhow::Result<()>) {
        let state = &self.state;
        if !is_java(path) || !state.traces.shown().is_empty() {
            state.stale.diagnostics.notify_one();
        }
        // The editor asks again for the lenses of this buffer, but not of those that depend on it.
        if state.open_paths.len() > 1 {
            state.stale.lenses.notify_one();
        }
        if let Err(refusal) = outcome {
            state.editor.tell(MessageType::WARNING, &format!("jglean {refusal:#}")).await;
        }
    }

    fn file_changed(&self, uri: &Url) {
        if let Some(path) = convert::path(uri) {
            self.state.workspace.mark_changed(&path);
            self.state.stale.files.notify_one();
            self.state.stale.diagnostics.notify_one();
        }
    }
}

fn paths_of(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| convert::path(&folder.uri)).collect()
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let actions =
        CodeActionOptions { code_action_kinds: Some(actions::KINDS.into()), ..Default::default() };
    let commands = ExecuteCommandOptions {
        commands: commands::NAMES.iter().map(|&name| name.into()).collect(),
        work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        code_action_provider: Some(actions.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        execute_command_provider: Some(commands),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}
