//! Answers the client's requests. Each call runs on a thread, reports progress and can be cancelled.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{oneshot, watch};
use tokio::task::spawn_blocking;

use super::queue::CallQueue;
use super::reply::{ToolReply, cut_text};
use super::tools::{Desk, TOOLS, ToolWork};
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::front::lifetime::Departure;

/// Clients give up on a call of which they hear nothing.
const HEARTBEAT: Duration = Duration::from_secs(5);

const INSTRUCTIONS: &str = "\
Runs and records the Java tests of this project, so that you can read values instead of guessing them. \
After an edit call run_tests. For a failure call explain, then why or steps, which need no new run. \
After a refactoring call diff. Files are read from disk. Each answer ends with what to ask next.";

pub struct AgentServer {
    pub desk: Arc<Desk>,
    pub queue: CallQueue,
    pub departure: Departure,
}

impl ServerHandler for AgentServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("jglean", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(|it| it.describe()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = TOOLS.iter().find(|it| it.name == request.name).ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None)
        })?;
        let (stage, stages) = watch::channel(String::from("Waiting for another call"));
        let (token, departure) = (context.ct.clone(), self.departure.clone());
        let is_cancelled = Box::new(move || token.is_cancelled() || departure.is_announced());
        let progress = CallProgress { stage, is_cancelled };
        let answer = self.start(tool.work, request.arguments.unwrap_or_default(), progress);
        report_progress(stages, &context).await;
        let result = match answer.await.unwrap_or(Err(Cancelled.into())) {
            Ok(reply) => reply.into_result(&self.desk.pages),
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(cut_text(&format!("{error:#}")))])
            }
        };
        Ok(result.into())
    }
}

impl AgentServer {
    /// What only reads need not wait for a run.
    fn start(
        &self,
        work: ToolWork,
        arguments: JsonObject,
        progress: CallProgress,
    ) -> oneshot::Receiver<Result<ToolReply>> {
        let (desk, (done, answer)) = (self.desk.clone(), oneshot::channel());
        match work {
            ToolWork::Reads(read) => drop(spawn_blocking(move || {
                progress.stage("Reading", None);
                _ = done.send(contained(|| read(&desk, arguments, &progress)));
            })),
            ToolWork::RunsTests(run) | ToolWork::WritesTests(run) => self.queue.add(move |warm| {
                progress.stage("Starting", None);
                _ = done.send(contained(|| {
                    progress.proceed()?;
                    // A panic then drops what it may have left half changed.
                    let mut taken = std::mem::take(warm);
                    let reply = run(&desk, &mut taken, arguments, &progress);
                    *warm = taken;
                    reply
                }));
            }),
        }
        answer
    }
}

/// Goes on until the call has ended or is cancelled.
async fn report_progress(
    mut stages: watch::Receiver<String>,
    context: &RequestContext<RoleServer>,
) {
    let Some(token) = context.meta.get_progress_token() else { return };
    // No total is known, so the number only counts the reports.
    for number in 1_u32.. {
        let has_ended =
            matches!(tokio::time::timeout(HEARTBEAT, stages.changed()).await, Ok(Err(_)));
        if has_ended || context.ct.is_cancelled() {
            return;
        }
        let mut report = ProgressNotificationParam::new(token.clone(), number.into());
        report.message = Some(stages.borrow_and_update().clone());
        _ = context.peer.notify_progress(report).await;
    }
}

struct CallProgress {
    stage: watch::Sender<String>,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync>,
}

impl Progress for CallProgress {
    fn stage(&self, title: &str, _: Option<u64>) {
        self.stage.send_if_modified(|shown| std::mem::replace(shown, title.into()) != title);
    }

    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }
}
