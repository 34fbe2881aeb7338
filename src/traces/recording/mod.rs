//! The trace file that jglean writes: the classes that ran, and the events that they reported.

pub mod events;
pub mod failure;
mod format;
pub mod loops;
pub mod probes;

pub use format::{MAGIC, MAX_BYTES, Recording};
