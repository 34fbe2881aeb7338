//! What can be learned from runs that have ended. Nothing here runs a test.

pub mod changes;
pub mod compare;
pub mod debugger;
pub mod explain;
