//! jglean gleans test values from Java.
//!
//! Its stable interfaces are the command line and the language server, so this library exports
//! only [`run`]. `docs/architecture.md` explains the modules.

mod agent;
mod base;
mod changes;
mod cli;
mod compare;
mod config;
mod dap;
mod debugger;
mod experiment;
mod explain;
#[cfg(test)]
mod fixture;
mod frameworks;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod generate;
mod java;
mod jvm;
mod literals;
mod lsp;
mod microbat;
mod ops;
mod project;
mod randoop;
mod recording;
mod replay;
mod report;
mod trace;
mod workspace;

/// Runs the `jglean` command with this process's arguments.
pub fn run() -> std::process::ExitCode {
    let status = cli::run();
    project::Cache::close();
    status
}
