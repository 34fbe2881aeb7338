//! Two runs of one test: which of their steps correspond, and which change made them part.

mod align;
mod cause;
mod contrast;
mod differences;
mod edits;
mod flaky;
mod likeness;
mod nearness;
mod ranking;
#[cfg(test)]
mod tests;

pub use crate::diagnose::changes::Side;
pub use align::Alignment;
pub use cause::{Cause, CauseKind, ChangedPlace, Finding, Mend, Proof, REWRITE};
pub use contrast::{Contrast, Suspicion};
pub use flaky::{Flakiness, OrderDependence, RunCount};
pub use likeness::{Likeness, SidedNode};
pub use nearness::Nearness;
