//! What a user can ask for, one function each. The command line and the server only convert.

pub mod assistant;
mod cause;
pub mod check;
pub mod debug;
pub mod diff;
mod experiments;
pub mod explain;
pub mod files;
mod flaky;
pub mod generate;
mod good;
pub mod literals;
pub mod record;
pub mod report;
mod runs;
pub mod select;
pub mod session;
pub mod settings;
pub mod store;
pub mod traces;
pub mod watch;
