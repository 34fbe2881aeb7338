//! The ways in. Each converts a request for `ops`, and converts the answer back.

pub mod cli;
mod dap;
mod lifetime;
mod listing;
mod lsp;
mod mcp;
mod memory;
