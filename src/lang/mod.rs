//! What Java is: its syntax, its bytecode and its libraries. Nothing here starts a process.

pub mod frameworks;
pub mod java;
pub mod jvm;
pub mod rewriter;
