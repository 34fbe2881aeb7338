//! jglean gleans test values from Java.
//!
//! Its stable interfaces are the command line and the language server, so this library exports
//! only [`run`]. `docs/architecture.md` explains the modules.

mod analysis;
mod cli;
mod config;
mod decimal;
mod display;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod java;
mod literals;
mod lsp;
mod microbat;
mod ops;
mod progress;
mod randoop;
mod recorder;
mod report;
mod text;
mod trace;
mod workspace;

pub use cli::run;
