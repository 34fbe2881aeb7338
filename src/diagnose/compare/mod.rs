//! Two runs of one test: which of their steps correspond, and which change made them part.

mod align;
mod cause;
mod differences;
mod edits;
mod likeness;
mod ranking;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;

use crate::base::progress::{Cancelled, Progress};
use crate::diagnose::changes::{ChangeId, Changes};
use crate::traces::trace::{NodeId, Run, StepId, Verdict};

pub use crate::diagnose::changes::Side;
pub use align::Alignment;
pub use cause::{Cause, ChangedPlace, Finding, Proof};
pub use likeness::{Likeness, SidedNode};

/// The fixed program, as something to hold a buggy run against.
pub struct Baseline<'a> {
    pub run: &'a Run,
    pub changes: Arc<Changes>,
    /// Is given all changes, likeliest first.
    pub prove: &'a dyn Fn(&[ChangeId]) -> Result<Proof>,
}

impl<'a> Baseline<'a> {
    /// Goes by the two traces alone.
    pub fn of(buggy: &Run, fixed: &'a Run, progress: &dyn Progress) -> Result<Self, Cancelled> {
        let changes = Changes::between([buggy.sources.tree(), fixed.sources.tree()], progress)?;
        Ok(Self { run: fixed, changes: Arc::new(changes), prove: &|_| Ok(Proof::Untried) })
    }

    /// `output` is the step at which the buggy run made its output, and that output's nodes in each run.
    pub fn find_cause(
        &self,
        alignment: &Alignment,
        output: Option<(StepId, &[Vec<NodeId>; 2])>,
    ) -> Result<Finding> {
        let symptoms = output
            .map(|(step, nodes)| differences::symptoms(alignment, step, nodes))
            .unwrap_or_default();
        let ranking = ranking::rank(alignment, &symptoms);
        let proof = match alignment.runs.map(|run| &run.trace.verdict) {
            [Verdict::Failed(_) | Verdict::CutShort(_), Verdict::Failed(_)] => {
                Proof::Refuted("the test fails in the fixed run too".into())
            }
            [_, Verdict::Skipped(_)] => Proof::Refuted("the fixed run skips the test".into()),
            [buggy, _] if buggy.is_bad() => {
                (self.prove)(&Vec::from_iter(ranking.iter().map(|it| it.change)))?
            }
            _ => Proof::Untried,
        };
        Ok(cause::conclude(alignment, &symptoms, &ranking, &proof))
    }
}
