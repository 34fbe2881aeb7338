//! `jglean record`, and `explain` on what it records.

mod builds;
mod cases;
mod causes;
mod clones;
mod confinement;
mod faults;
mod flaky;
mod format;
mod mutants;
mod project;
mod pull_requests;
mod shop;
#[path = "../support/mod.rs"]
mod support;
mod tools;
mod watch;
mod workbench;
