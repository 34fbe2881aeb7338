//! The language server: converts messages, calls `ops`, converts back.
//!
//! `docs/protocol.md` describes it from outside.

mod actions;
mod background;
mod commands;
mod convert;
mod diagnostics;
mod drift;
mod editor;
mod errors;
mod frames;
mod handlers;
mod hints;
mod hover;
mod jobs;
mod live;
mod settings;
mod state;
mod transport;

use std::process::ExitCode;

use anyhow::Context;
use tower_lsp::LspService;

use super::lifetime::{CLEAN_UP, Departure};
use super::memory;
use crate::base::setting::spell_with;
use handlers::Handlers;

/// Serves one editor over stdio.
pub fn serve() -> anyhow::Result<ExitCode> {
    spell_with(settings::spell);
    memory::release_large_blocks();
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).log_internal_errors(false);
    log.with_max_level(tracing::Level::WARN).with_target(false).init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.context("cannot start the server")?;

    let departure = Departure::default();
    departure.follow_signals();
    let (service, socket) = LspService::build(|client| Handlers::new(client, departure.clone()))
        .custom_method("window/workDoneProgress/cancel", Handlers::cancel_progress)
        .finish();
    let status = runtime.block_on(transport::run(service, socket, &departure));
    departure.announce();
    runtime.shutdown_timeout(CLEAN_UP);
    Ok(status)
}
