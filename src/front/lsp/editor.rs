//! What we say to the editor and ask of it, within what it has said it can do.
//!
//! Every request runs as a task of its own, because tower-lsp panics when an answer comes for a
//! future that was dropped, as that of a cancelled handler is.

use std::path::Path;
use std::sync::OnceLock;

use serde_json::json;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, RegisterCapability, Request, ShowDocument,
    ShowMessageRequest,
};
use tower_lsp::lsp_types::{
    ClientCapabilities, Diagnostic, MessageActionItem, MessageType, ProgressToken, Registration,
    RegistrationParams, ShowDocumentParams, ShowMessageRequestParams, Url,
};

use super::convert::plain;
use super::jobs::Audience;

pub struct Editor {
    client: Client,
    capabilities: OnceLock<serde_json::Value>,
}

enum TestNews {}

impl Notification for TestNews {
    type Params = serde_json::Value;
    const METHOD: &'static str = "jglean/tests";
}

impl Editor {
    pub fn new(client: Client) -> Self {
        Self { client, capabilities: OnceLock::new() }
    }

    pub fn meet(&self, capabilities: &ClientCapabilities) {
        self.capabilities.get_or_init(|| json!(capabilities));
    }

    fn capability(&self, pointer: &str) -> Option<&serde_json::Value> {
        self.capabilities.get()?.pointer(pointer)
    }

    fn can(&self, pointer: &str) -> bool {
        self.capability(pointer).is_some_and(|value| value != false && !value.is_null())
    }

    /// Whether the client asked for this lens, which needs some code of its own.
    pub fn wants_lens(&self, name: &str) -> bool {
        self.can(&format!("/experimental/jgleanLenses/{name}"))
    }

    pub fn takes_action_literals(&self) -> bool {
        self.can("/textDocument/codeAction/codeActionLiteralSupport")
    }

    pub fn reads_markdown(&self) -> bool {
        let formats = self.capability("/textDocument/hover/contentFormat");
        formats
            .and_then(|list| list.as_array())
            .is_none_or(|list| list.contains(&json!("markdown")))
    }

    /// Where to show the progress of a request that came with this token.
    pub fn audience(&self, token: Option<ProgressToken>) -> Audience {
        match token {
            Some(token) => Audience::Requester(token),
            None if self.can("/window/workDoneProgress") => Audience::Editor,
            None => Audience::Nobody,
        }
    }

    pub async fn tell(&self, kind: MessageType, message: &str) {
        self.client.show_message(kind, plain(message)).await;
    }

    /// Tells the user without waiting for that to be sent.
    pub fn mention(&self, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(MessageType::INFO, plain(&message)).await });
    }

    /// Whether the user chose `action`; `None` if this editor cannot ask.
    pub async fn confirm(&self, question: &str, action: &str) -> Option<bool> {
        if !self.can("/window/showMessage") {
            return None;
        }
        let item = |title: &str| MessageActionItem { title: title.into(), properties: [].into() };
        let answer = self.request::<ShowMessageRequest>(ShowMessageRequestParams {
            typ: MessageType::WARNING,
            message: plain(question),
            actions: Some(vec![item(action), item("Cancel")]),
        });
        Some(answer.await.ok()??.is_some_and(|chosen| chosen.title == action))
    }

    /// Shows a file, if the editor can be asked to.
    pub fn open(&self, path: &Path) {
        if let Some(uri) =
            Url::from_file_path(path).ok().filter(|_| self.can("/window/showDocument/support"))
        {
            self.request::<ShowDocument>(ShowDocumentParams {
                uri,
                external: None,
                take_focus: Some(true),
                selection: None,
            });
        }
    }

    pub async fn publish(&self, uri: Url, diagnostics: Vec<Diagnostic>) {
        self.client.publish_diagnostics(uri, diagnostics, None).await;
    }

    pub async fn publish_tests(&self, news: serde_json::Value) {
        self.client.send_notification::<TestNews>(news).await;
    }

    pub fn watch_files(&self) {
        if self.can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let globs = ["**/*.java", "**/jglean.toml", "**/.gitignore"];
            let watchers = globs.map(|glob| json!({"globPattern": glob}));
            let registration = Registration {
                id: "jglean/files".into(),
                method: "workspace/didChangeWatchedFiles".into(),
                register_options: Some(json!({"watchers": watchers})),
            };
            self.request::<RegisterCapability>(RegistrationParams {
                registrations: vec![registration],
            });
        }
    }

    pub fn refresh_lenses(&self) {
        if self.can("/workspace/codeLens/refreshSupport") {
            self.request::<CodeLensRefresh>(());
        }
    }

    pub fn refresh_hints(&self) {
        if self.can("/workspace/inlayHint/refreshSupport") {
            self.request::<InlayHintRefreshRequest>(());
        }
    }

    fn request<R: Request<Params: Send, Result: Send> + 'static>(
        &self,
        params: R::Params,
    ) -> tokio::task::JoinHandle<Option<R::Result>> {
        let client = self.client.clone();
        tokio::spawn(async move { client.send_request::<R>(params).await.ok() })
    }
}
