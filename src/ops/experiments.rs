//! Runs mutants of a failing test that has no good version, where that is safe and cheap.

use anyhow::Result;

use super::runs::Runs;
use crate::base::progress::{Cancelled, Progress};
use crate::prove::{Quiet, mutants};
use crate::run::recorder::Outcome;
use crate::run::workbench::{Runner, StartingJvm};
use crate::traces::trace::Verdict;

/// Each costs a JVM, and the later failures of one request are seldom read as closely.
pub const MAX_TESTS: usize = 3;

/// Starts a JVM that gets ready while the recording is replayed.
pub fn prepare(runner: &Runner, outcome: &Outcome, progress: &dyn Progress) -> Option<StartingJvm> {
    let is_worthwhile = matches!(outcome.verdict, Verdict::Failed(_)) && !outcome.has_heavy_start();
    if !is_worthwhile || !outcome.stays_inside() {
        return None;
    }
    let started = runner.start_for_mutants(outcome, &Quiet(progress));
    started.inspect_err(|error| tracing::debug!("no JVM for mutants: {error:#}")).ok()
}

/// The only error is a cancellation, as the recording alone still gives suspects.
pub fn add(runs: &mut Runs, mut jvm: StartingJvm, progress: &dyn Progress) -> Result<()> {
    let lines = runs.rank(None, progress)?.lines_to_try(progress)?;
    if lines.is_empty() {
        return Ok(());
    }
    progress.stage("Trying small changes", None);
    match mutants::ask(&mut jvm, &runs.buggy, &lines, progress) {
        Ok(experiments) => runs.experiments = experiments,
        Err(error) if error.is::<Cancelled>() => return Err(error),
        Err(error) => tracing::debug!("no mutants: {error:#}"),
    }
    Ok(())
}
