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
}

impl<'a> Baseline<'a> {
    /// Goes by the two traces alone.
    pub fn of(buggy: &Run, fixed: &'a Run, progress: &dyn Progress) -> Result<Self, Cancelled> {
        let changes = Changes::between([buggy.sources.tree(), fixed.sources.tree()], progress)?;
        Ok(Self { run: fixed, changes: Arc::new(changes) })
    }
}

/// The changes in order of suspicion, by the traces alone.
pub struct Suspicion {
    symptoms: differences::Symptoms,
    ranking: Vec<ranking::Ranked>,
    /// Set if the two verdicts leave nothing for trials to show.
    foregone: Option<Proof>,
}

impl Suspicion {
    /// `output` is the step at which the buggy run made its output, and that output's nodes in each run.
    pub fn rank(alignment: &Alignment, output: Option<(StepId, &[Vec<NodeId>; 2])>) -> Self {
        let symptoms = output
            .map(|(step, nodes)| differences::symptoms(alignment, step, nodes))
            .unwrap_or_default();
        let foregone = match alignment.runs.map(|run| &run.trace.verdict) {
            [Verdict::Failed(_) | Verdict::CutShort(_), Verdict::Failed(_)] => {
                Some(Proof::Refuted("the test fails in the fixed run too".into()))
            }
            [_, Verdict::Skipped(_)] => Some(Proof::Refuted("the fixed run skips the test".into())),
            [buggy, _] if buggy.is_bad() => None,
            _ => Some(Proof::Untried),
        };
        Self { ranking: ranking::rank(alignment, &symptoms), symptoms, foregone }
    }

    /// All changes, likeliest first. `None` if trials could show nothing.
    pub fn to_prove(&self) -> Option<Vec<ChangeId>> {
        self.foregone.is_none().then(|| self.ranking.iter().map(|it| it.change).collect())
    }

    pub fn conclude(&self, alignment: &Alignment, proof: &Proof) -> Finding {
        let proof = self.foregone.as_ref().unwrap_or(proof);
        cause::conclude(alignment, &self.symptoms, &self.ranking, proof)
    }
}
