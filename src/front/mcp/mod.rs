//! The server for coding agents: converts calls of the Model Context Protocol for `ops`, and back.
//!
//! `docs/agents.md` describes it from outside.

mod arguments;
mod pages;
mod queue;
mod reply;
mod server;
mod tools;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use super::lifetime::{CLEAN_UP, Departure};
use super::memory;
use crate::base::setting::{Setting, spell_with};
use crate::ops::assistant::Assistant;
use queue::CallQueue;
use server::AgentServer;
use tools::Desk;

/// Serves one client over stdio.
pub fn serve(assistant: Assistant) -> Result<ExitCode> {
    spell_with(spell);
    memory::release_large_blocks();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.context("cannot start the server")?;

    let (desk, departure) = (Arc::new(Desk::new(assistant)), Departure::default());
    departure.follow_signals();
    let outcome = runtime.block_on(async {
        let (queue, thread) = CallQueue::start(departure.clone());
        let server = AgentServer { desk, queue: queue.clone(), departure: departure.clone() };
        let outcome = tokio::select! {
            outcome = talk(server) => outcome,
            () = departure.wait() => Ok(()),
        };
        departure.announce();
        queue.add(|_| {});
        _ = tokio::time::timeout(CLEAN_UP, thread).await;
        outcome
    });
    // After a signal, a thread still waits for input.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn talk(server: AgentServer) -> Result<()> {
    match server.serve((tokio::io::stdin(), tokio::io::stdout())).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).context("the client does not speak the Model Context Protocol"),
    }
}

/// What messages call a setting. Those that only the user may give keep their flags.
fn spell(setting: Setting) -> Option<(&'static str, &'static str)> {
    Some(match setting {
        Setting::Against => ("pass", "`against`"),
        Setting::Force => ("pass", "`force`"),
        Setting::Json => ("read", "the structured answer"),
        Setting::Repeat => ("pass", "`repeat`"),
        Setting::Test => ("pass", "`test`"),
        _ => return None,
    })
}
