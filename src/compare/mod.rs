//! Two runs of one test: which of their steps correspond, and where they part.

mod align;
pub mod cause;
mod diff;
mod edits;
mod likeness;
mod side;
#[cfg(test)]
mod tests;

pub use align::Alignment;
pub use cause::Cause;
pub use likeness::{Likeness, SidedNode};
pub use side::Side;
