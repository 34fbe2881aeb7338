//! Walks a finished run in both directions, and shows its variables. It does no I/O.
//!
//! A *stop* is a step at which a line has yet to run. The steps with which a line goes on after a
//! call are no stops.

mod breakpoints;
mod expression;
mod hits;
mod operand;
mod origin;
mod stops;
#[cfg(test)]
mod tests;
mod variables;
mod watch;

use oxc_index::{IndexVec, index_vec};

use crate::traces::trace::{Run, SiteId};
use operand::ValueIndex;

pub use breakpoints::{
    Breakpoints, DataBreakpoint, ExceptionFilter, Halt, HaltReason, LineBreakpoint,
};
pub use expression::Evaluated;
pub use hits::HitCount;
pub use stops::{Direction, Stride};
pub use variables::{FrameAt, UNKNOWN, Variable};
pub use watch::Watch;

pub struct Debugger {
    pub run: Run,
    /// Whether each site has a step.
    visited: IndexVec<SiteId, bool>,
    values: ValueIndex,
}

impl Debugger {
    pub fn new(run: Run) -> Self {
        // This builds the indexes, which would otherwise hold up the first step.
        run.state_at(run.trace.steps.next_idx()).collections();
        let mut visited = index_vec![false; run.trace.sites.len()];
        run.trace.steps.iter().for_each(|step| visited[step.site] = true);
        Self { values: ValueIndex::new(&run.trace), run, visited }
    }

    /// Its traces have no classes, and so no heap.
    fn is_microbat(&self) -> bool {
        self.run.trace.classes.is_empty()
    }
}
