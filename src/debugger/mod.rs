//! Walks a finished run in both directions, and shows its variables. It does no I/O.
//!
//! A *stop* is a step at which a line has yet to run. The steps with which a line goes on after a
//! call are no stops.

mod breakpoints;
mod expression;
mod origin;
mod stops;
#[cfg(test)]
mod tests;
mod variables;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::trace::{Run, SiteId, Symbol, Value};

pub use breakpoints::{
    Breakpoints, DataBreakpoint, ExceptionFilter, Halt, HaltReason, LineBreakpoint,
};
pub use expression::{Evaluated, Watch};
pub use stops::{Direction, Stride};
pub use variables::{FrameAt, UNKNOWN, Variable};

pub struct Debugger {
    pub run: Run,
    /// Whether each site has a step.
    visited: IndexVec<SiteId, bool>,
    /// For each text, the classes of the objects that print so.
    classes_of_texts: FxHashMap<Symbol, Vec<Symbol>>,
}

impl Debugger {
    pub fn new(run: Run) -> Self {
        let mut classes_of_texts = FxHashMap::<_, Vec<_>>::default();
        for object in &run.trace.objects {
            if let (Value::Text(text), Some(class)) = (object.value, object.class) {
                let classes = classes_of_texts.entry(text).or_default();
                classes.extend(Some(class).filter(|it| !classes.contains(it)));
            }
        }
        // This builds the indexes, which would otherwise hold up the first step.
        run.state_at(run.trace.steps.next_idx()).collections();
        let mut visited = index_vec![false; run.trace.sites.len()];
        run.trace.steps.iter().for_each(|step| visited[step.site] = true);
        Self { run, visited, classes_of_texts }
    }

    /// Its traces have no classes, and so no heap.
    fn is_microbat(&self) -> bool {
        self.run.trace.classes.is_empty()
    }
}
