//! Runs a test alone again and again, each time in a fresh JVM.

use anyhow::Result;

use super::{Reruns, Turn};
use crate::base::setting::Setting;
use crate::diagnose::compare::{Flakiness, RunCount};
use crate::prove::Quiet;
use crate::run::recorder::{Options, Outcome};

/// Fewer runs would say too little about how often it fails.
const FEWEST_RUNS: usize = 10;
/// For a test whose recording shows that it draws something, unless the user gives a number.
const USUAL_RUNS: usize = 50;
/// Recording changes the timing of threads. So after the first runs, every third one goes without.
const PLAIN_EVERY: usize = 3;

impl Reruns<'_> {
    /// `most` counts the first run too.
    pub fn by_chance(&mut self, most: Option<usize>) -> Result<Option<Turn>> {
        let usual = || anyhow::Ok(if self.may_vary()? { USUAL_RUNS } else { FEWEST_RUNS });
        let most = most.map_or_else(usual, Ok)?;
        let title = format!("Running {} until it {}", self.target.name, self.verbs()[1]);
        self.progress.stage(&title, Some(most as u64));
        let mut runs = RunCount { total: 1, failed: self.first.verdict.is_bad().into() };
        let (mut recorded, mut plain, mut plain_runs) = (None, None, 0);
        while runs.total < most
            && (recorded.is_none() || runs.total < FEWEST_RUNS)
            && !self.is_late()
        {
            self.progress.advance(1);
            let is_plain = runs.total >= FEWEST_RUNS && runs.total.is_multiple_of(PLAIN_EVERY);
            let options = Options { skipped_hashes: runs.total, ..self.options(!is_plain) };
            let Some(outcome) = self.run_alone(&options)? else { break };
            runs.total += 1;
            runs.failed += usize::from(outcome.verdict.is_bad());
            plain_runs += usize::from(is_plain);
            if self.has_turned(&outcome.verdict) {
                if is_plain { &mut plain } else { &mut recorded }.get_or_insert(outcome);
            }
        }
        let [same, other] = self.verbs();
        if let Some(outcome) = plain.as_mut().filter(|_| recorded.is_none()) {
            outcome.notes.push(format!(
                "recording may hide this: it {other} only in some of {plain_runs} runs without recording, and in none of {} with it",
                runs.total - plain_runs
            ));
        }
        let turn =
            recorded.or(plain).map(|outcome| Turn { outcome, flakiness: Flakiness::Chance(runs) });
        if turn.is_none() {
            let limit = if runs.total < most { Setting::Budget } else { Setting::Repeat };
            self.tried.push(format!(
                "alone it {same} in all of {} runs; raise {limit} for more",
                runs.total
            ));
        }
        Ok(turn)
    }

    fn run_alone(&self, options: &Options) -> Result<Option<Outcome>> {
        let targets = std::slice::from_ref(&self.target);
        let ran = self.runner.run(targets, options, &Quiet(self.progress))?.ran;
        self.progress.proceed()?;
        Ok(ran.into_iter().next())
    }
}
