//! `jglean record`, and `explain` on what it records.

mod builds;
mod cases;
mod causes;
mod confinement;
mod faults;
mod format;
mod project;
#[path = "../support/mod.rs"]
mod support;
mod tools;
mod workbench;
