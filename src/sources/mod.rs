//! A user's files, and what their text says. Nothing here starts a process.

pub mod config;
pub mod literals;
pub mod project;
pub mod workspace;
