//! jglean gleans test values from Java.
//!
//! Its stable interfaces are the command line and the language server, so this library exports
//! only [`run`]. `docs/architecture.md` explains the modules.

mod base;
mod diagnose;
#[cfg(test)]
mod fixture;
mod front;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod lang;
mod ops;
mod prove;
mod run;
mod sources;
mod testgen;
mod traces;

const OPEN_FILES: u64 = 10_240;

/// Runs the `jglean` command with this process's arguments.
pub fn run() -> std::process::ExitCode {
    // macOS allows 256 open files, and a class path may have more jars. Most work needs no more.
    let _ = rlimit::increase_nofile_limit(OPEN_FILES);
    let status = front::cli::run();
    run::Cache::close();
    status
}
