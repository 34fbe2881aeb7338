//! Further runs of a test that is too long to record whole, or that recording may have made fail.

use std::time::Duration;

use anyhow::Result;

use super::Runner;
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::lang::frameworks::limits::is_about_resources;
use crate::run::recorder::{Ending, LastTurns, Options, Outcome};
use crate::sources::project::TestTarget;
use crate::traces::replay::replay;
use crate::traces::trace::{Activity, CallTree, Gap, Omitted, StuckLoop, Trace, Verdict};

/// A loop that can be shown to be endless is given this long. Frameworks' own limits are mostly less.
const PATIENCE: Duration = Duration::from_secs(3);
/// Of a loop that ends in a failure, so many last turns are recorded.
const LAST_TURNS: usize = 3;

/// A test that ends in time without probes is given this many times as long with them.
const SLOWDOWN: u32 = 20;

struct Retry<'a> {
    runner: &'a Runner,
    options: &'a Options,
    target: TestTarget,
    progress: &'a dyn Progress,
}

pub fn checked_again(
    runner: &Runner,
    first: Outcome,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Outcome> {
    let retry = Retry {
        runner,
        options,
        target: TestTarget { with_class: false, ..first.target.clone() },
        progress,
    };
    let target = first.target.clone();
    let mut outcome = if first.is_capped() { retry.abridged()?.unwrap_or(first) } else { first };
    if retry.may_be_our_doing(&outcome)? {
        outcome = retry.checked(outcome)?;
    }
    outcome.target = target;
    Ok(outcome)
}

impl Retry<'_> {
    fn run(&self, title: &str, options: Options) -> Result<Option<Outcome>> {
        self.progress.stage(&format!("Running {} again, {title}", self.target.name), None);
        let targets = std::slice::from_ref(&self.target);
        Ok(self.runner.run_once(targets, &options, self.progress)?.ran.into_iter().next())
    }

    fn trace(&self, outcome: &Outcome) -> Result<Trace> {
        replay(&outcome.recording()?, self.progress)
    }

    fn abridged(&self) -> Result<Option<Outcome>> {
        let options = Options { abridged: Some(None), ..self.options.clone() };
        let brief = Options { timeout: options.timeout.min(PATIENCE), ..options.clone() };
        let Some(mut outcome) = self.run("abridged", brief)? else { return Ok(None) };
        if matches!(outcome.interruption(), Some(Ending::TimedOut)) {
            if is_endless(&self.trace(&outcome)?) {
                outcome.verdict = Verdict::CutShort("it was stopped in an endless loop".into());
            } else if options.timeout > PATIENCE {
                let title = format!("abridged, for up to {} s", options.timeout.as_secs());
                outcome = self.run(&title, options.clone())?.unwrap_or(outcome);
            }
        }
        if outcome.verdict.passed() == Some(false)
            && let Some(last_turns) = self.trace(&outcome)?.gaps.iter().rev().find_map(last_turns)
        {
            let options = Options { abridged: Some(Some(last_turns)), ..options };
            let again = self.run("for the last turns of a loop", options)?;
            outcome = again.filter(|it| it.verdict == outcome.verdict).unwrap_or(outcome);
        }
        let limit = self.options.max_steps;
        outcome.notes.push(format!(
            "the test takes more than {limit} steps ({}), so its recording is abridged",
            Setting::MaxSteps
        ));
        Ok(Some(outcome))
    }

    /// Recording costs time, stack and memory. It makes no loop endless and no thread wait for ever.
    fn may_be_our_doing(&self, outcome: &Outcome) -> Result<bool> {
        let is_short_of_something = match &outcome.verdict {
            Verdict::Failed(failure) => {
                outcome.has_overflowed()
                    || failure.chain().any(|it| is_about_resources(&it.exception, &it.message))
            }
            _ => matches!(outcome.interruption(), Some(Ending::TimedOut)),
        };
        if !is_short_of_something {
            return Ok(false);
        }
        let trace = self.trace(outcome)?;
        let mut own =
            trace.stops.iter().filter(|it| trace.own_frames(&it.stack).next().is_some()).peekable();
        let all_wait = own.peek().is_some() && own.all(|it| it.activity == Activity::Waiting);
        Ok(!all_wait && !is_endless(&trace))
    }

    /// Holds a verdict against that of a run without probes.
    fn checked(&self, mut outcome: Outcome) -> Result<Outcome> {
        let options = self.options.clone();
        let plain = self.run("without recording", Options { trace: false, ..options.clone() })?;
        let Some(plain) = plain.filter(|it| !it.verdict.is_like(&outcome.verdict)) else {
            return Ok(outcome);
        };
        let (how, lighter) = match outcome.has_overflowed() {
            true => ("with a larger stack", Options { has_large_stack: true, ..options }),
            false => (
                "abridged",
                Options {
                    abridged: Some(None),
                    max_steps: options.max_steps / 10,
                    timeout: options.timeout.saturating_mul(SLOWDOWN),
                    ..options
                },
            ),
        };
        let again = match self.run(how, lighter.clone())? {
            Some(it) if it.is_capped() => {
                self.run(how, Options { abridged: Some(None), ..lighter })?
            }
            other => other,
        };
        if let Some(mut again) = again.filter(|it| it.verdict.is_like(&plain.verdict)) {
            again.notes.push(format!(
                "recording changed the test's outcome, so it was recorded again, {how}"
            ));
            return Ok(again);
        }
        let detail = plain
            .verdict
            .message()
            .map(|it| format!(" ({})", it.lines().next().unwrap_or_default()));
        outcome.notes.push(format!(
            "recording changed the test's outcome: run without recording, its verdict is {}{}",
            plain.verdict.name(),
            detail.unwrap_or_default()
        ));
        Ok(outcome)
    }
}

fn is_endless(trace: &Trace) -> bool {
    let calls = CallTree::new(trace);
    trace.open.iter().any(|open| {
        StuckLoop::around(trace, &calls, open.step).is_some_and(|it| it.is_endless(trace))
    })
}

/// Only a turn that threw or returned differs from the others.
fn last_turns(gap: &Gap) -> Option<LastTurns> {
    let Omitted::Turns { number, count: Some(count), is_abrupt: true } = gap.omitted else {
        return None;
    };
    Some(LastTurns { gap: number, turn: (count + 1).saturating_sub(LAST_TURNS).max(1) })
}
