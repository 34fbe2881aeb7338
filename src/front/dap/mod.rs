//! The debug adapter: converts requests, calls `debugger`, converts back.
//!
//! `docs/debugging.md` describes it from outside.

mod adapter;
mod breakpoints;
mod inspection;
mod launch;
mod wire;

use std::process::ExitCode;
use std::sync::Arc;

use crate::base::setting::spell_with;
use adapter::Adapter;
use wire::Wire;

/// Serves one session over stdio.
pub fn serve() -> anyhow::Result<ExitCode> {
    spell_with(launch::spell);
    let wire = Arc::new(Wire::default());
    let (requests, mut adapter) = (wire.listen()?, Adapter::new(wire.clone()));
    while let Ok(Some(request)) = requests.recv() {
        adapter.serve(&request);
        if request.command == "disconnect" {
            break;
        }
    }
    Ok(ExitCode::SUCCESS)
}
