//! Two runs of one test: which of their steps correspond, and which change made them part.

mod align;
mod cause;
mod differences;
mod edits;
mod likeness;
mod ranking;
#[cfg(test)]
mod tests;

use crate::diagnose::changes::ChangeId;
use crate::traces::trace::{NodeId, StepId, Verdict};

pub use crate::diagnose::changes::Side;
pub use align::Alignment;
pub use cause::{Cause, ChangedPlace, Finding, Proof};
pub use likeness::{Likeness, SidedNode};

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
