//! What a user can ask for, one function each. The command line and the server only convert.

mod bisect;
mod cause;
pub mod check;
pub mod explain;
pub mod generate;
mod good;
pub mod literals;
pub mod record;
mod runs;
pub mod select;
pub mod store;
pub mod traces;
