//! Runs a test again on the same code, until its verdict turns.

mod leftovers;
mod order;
mod repeats;
mod smallest;

use std::time::Instant;

use anyhow::Result;

use super::{Confirmation, Quiet};
use crate::base::progress::Progress;
use crate::diagnose::compare::Flakiness;
use crate::run::recorder::{Options, Outcome};
use crate::run::workbench::Runner;
use crate::sources::project::TestTarget;
use crate::traces::replay::replay;
use crate::traces::trace::Verdict;

pub struct Reruns<'a> {
    runner: &'a Runner,
    /// A recorded run of the test alone.
    first: &'a Outcome,
    target: TestTarget,
    confirmation: Confirmation,
    deadline: Instant,
    progress: &'a dyn Progress,
    /// What has been tried in vain, each in words that can stand alone.
    pub tried: Vec<String>,
}

/// A run whose verdict is not that of the first.
pub struct Turn {
    pub outcome: Outcome,
    pub flakiness: Flakiness,
}

impl<'a> Reruns<'a> {
    pub fn new(
        runner: &'a Runner,
        first: &'a Outcome,
        confirmation: Confirmation,
        progress: &'a dyn Progress,
    ) -> Self {
        let target = TestTarget { with_class: false, ..first.target.clone() };
        let deadline = Instant::now() + confirmation.budget;
        Self { runner, first, target, confirmation, deadline, progress, tried: Vec::new() }
    }

    fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    fn options(&self, trace: bool) -> Options {
        Options { trace, ..self.runner.bench.options.clone() }
    }

    fn has_turned(&self, verdict: &Verdict) -> bool {
        if self.first.verdict.is_bad() { *verdict == Verdict::Passed } else { verdict.is_bad() }
    }

    /// The verbs for the first verdict and for the other.
    fn verbs(&self) -> [&'static str; 2] {
        if self.first.verdict.is_bad() { ["fails", "passes"] } else { ["passes", "fails"] }
    }

    /// Whether its first recording shows that chance had a part.
    fn may_vary(&self) -> Result<bool> {
        Ok(super::chance::may_vary(&replay(&self.first.recording()?, &Quiet(self.progress))?))
    }
}
