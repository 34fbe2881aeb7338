//! Work off the message loop, with progress and cancellation.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use dashmap::DashMap;
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport, notification,
};

use super::convert::plain;
use super::errors;
use crate::base::progress::Progress;
use crate::front::lifetime::Departure;

/// Where a job's progress shows.
pub enum Audience {
    Nobody,
    /// Under the token that came with the request.
    Requester(ProgressToken),
    /// Under a token that we ask the editor to create.
    Editor,
}

pub struct Jobs {
    client: Client,
    departure: Departure,
    cancellable: Arc<DashMap<ProgressToken, Arc<AtomicBool>>>,
    next_token: AtomicU64,
}

impl Jobs {
    pub fn new(client: Client, departure: Departure) -> Self {
        Self { client, departure, cancellable: Arc::default(), next_token: AtomicU64::new(1) }
    }

    /// Runs `work` on a thread. Dropping the future, as `$/cancelRequest` does, cancels it.
    pub async fn run<T: Send + 'static>(
        &self,
        title: &str,
        audience: Audience,
        work: impl FnOnce(&dyn Progress) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let cancelled = Arc::new(AtomicBool::new(false));
        let _cancel_on_drop = CancelOnDrop(cancelled.clone());
        let (status, updates) = watch::channel(Status::default());
        let is_requesters = matches!(audience, Audience::Requester(_));
        let reporter = self.reporter(audience, &cancelled).map(|reporter| {
            // A task of its own: tower-lsp panics if a future that awaits the editor is dropped.
            tokio::spawn(reporter.report(title.to_owned(), updates))
        });
        let job = BackgroundJob { status, cancelled, departure: self.departure.clone() };
        let outcome = off_loop(move || work(&job)).await;
        if is_requesters && let Some(reporter) = reporter {
            // A request's token is valid only until its answer.
            _ = reporter.await;
        }
        outcome?.map_err(errors::failed)
    }

    pub fn cancel(&self, token: &ProgressToken) {
        if let Some(cancelled) = self.cancellable.get(token) {
            cancelled.store(true, Relaxed);
        }
    }

    fn reporter(&self, audience: Audience, cancelled: &Arc<AtomicBool>) -> Option<Reporter> {
        let (token, is_new) = match audience {
            Audience::Nobody => return None,
            Audience::Requester(token) => (token, false),
            Audience::Editor => {
                let number = self.next_token.fetch_add(1, Relaxed);
                (ProgressToken::String(format!("jglean/{number}")), true)
            }
        };
        self.cancellable.insert(token.clone(), cancelled.clone());
        let (client, cancellable) = (self.client.clone(), self.cancellable.clone());
        Some(Reporter { client, cancellable, cancelled: cancelled.clone(), token, is_new })
    }
}

/// Runs short work on a thread, so that edits need not wait for it.
pub async fn off_loop<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| errors::panicked())
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

#[derive(Default)]
struct Status {
    stage: String,
    done: u64,
    total: Option<u64>,
}

impl Status {
    fn percentage(&self) -> Option<u32> {
        let share = self.done.saturating_mul(100).checked_div(self.total?)?;
        Some(share.min(100) as u32)
    }
}

struct BackgroundJob {
    status: watch::Sender<Status>,
    cancelled: Arc<AtomicBool>,
    departure: Departure,
}

impl Progress for BackgroundJob {
    fn stage(&self, title: &str, total: Option<u64>) {
        self.status.send_replace(Status { stage: plain(title), done: 0, total });
    }

    fn advance(&self, units: u64) {
        self.status.send_if_modified(|status| {
            let shown = status.percentage();
            status.done += units;
            status.percentage() != shown
        });
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed) || self.departure.is_announced()
    }
}

/// Turns a job's status into `$/progress` notifications.
struct Reporter {
    client: Client,
    cancellable: Arc<DashMap<ProgressToken, Arc<AtomicBool>>>,
    cancelled: Arc<AtomicBool>,
    token: ProgressToken,
    is_new: bool,
}

impl Reporter {
    async fn report(self, title: String, mut updates: watch::Receiver<Status>) {
        if !self.is_new || self.create_token().await {
            let (cancellable, percentage) = (Some(true), Some(0));
            let begin = WorkDoneProgressBegin { title, cancellable, message: None, percentage };
            self.send(WorkDoneProgress::Begin(begin)).await;
            while updates.changed().await.is_ok() {
                let report = {
                    let status = updates.borrow_and_update();
                    let (message, percentage) = (Some(status.stage.clone()), status.percentage());
                    WorkDoneProgressReport { cancellable, message, percentage }
                };
                self.send(WorkDoneProgress::Report(report)).await;
            }
            self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
        }
        // A cancelled job ends after its answer, when the editor may have used its token again.
        self.cancellable.remove_if(&self.token, |_, it| Arc::ptr_eq(it, &self.cancelled));
    }

    async fn create_token(&self) -> bool {
        let params = WorkDoneProgressCreateParams { token: self.token.clone() };
        self.client.send_request::<WorkDoneProgressCreate>(params).await.is_ok()
    }

    async fn send(&self, progress: WorkDoneProgress) {
        let (token, value) = (self.token.clone(), ProgressParamsValue::WorkDone(progress));
        let params = ProgressParams { token, value };
        self.client.send_notification::<notification::Progress>(params).await;
    }
}
