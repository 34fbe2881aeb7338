//! `jglean record`, and `explain` on what it records.

mod builds;
mod cases;
mod faults;
mod format;
#[path = "../support/mod.rs"]
mod support;
mod tools;
