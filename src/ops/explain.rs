//! Explaining tests, from trace files or by recording them now.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::cause::{self, Commits, Retrial};
use super::flaky::{Hunt, Hunter, repeat_limits};
use super::good::{Found, GoodSource};
use super::select::TestRequest;
use super::{experiments, record, traces};
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::base::setting::Setting;
use crate::prove::Laboratory;
use crate::prove::good::Wanted;
use crate::run::recorder::Outcome;
use crate::run::workbench::Runner;
use crate::sources::project::{TestName, TestQuery};
use crate::traces::trace::Run;

pub use super::good::GoodChoice;
pub use super::runs::Runs;
pub use crate::diagnose::explain::{Detail, Explanation, LineValues, NamedLine, Question, why};
pub use crate::prove::{Confirmation, DEFAULT_BUDGET};

/// Where the runs to explain come from. A run that has no trace file is recorded.
#[derive(Default)]
pub struct ExplainRequest {
    pub tests: TestRequest,
    pub trace: Option<PathBuf>,
    pub fixed_trace: Option<PathBuf>,
    /// With a `fixed_trace`, only a folder counts, which has that trace's sources.
    pub good: GoodChoice,
    /// `None` for no trials at all.
    pub confirmation: Option<Confirmation>,
    /// Run each test up to so many times, until its verdict turns.
    pub repeat: Option<usize>,
    /// A folder in which to keep each recording.
    pub keep: Option<PathBuf>,
    pub detail: Detail,
}

/// What holds for all the tests of a request.
#[derive(Default)]
pub struct Overview {
    /// Whether the request could have meant any number of tests.
    pub is_list: bool,
    pub notes: Vec<String>,
    /// The names of the tests that have run, and of which nothing went wrong.
    pub sound: Vec<String>,
    /// Whether a cancellation came after some tests were explained. The last note then says so.
    pub is_cancelled: bool,
}

type Take<'a> = &'a mut dyn FnMut(Runs, Explanation) -> Result<()>;

impl ExplainRequest {
    /// Whether any of the project's code will run.
    pub fn records(&self) -> bool {
        self.trace.is_none()
            || self.fixed_trace.is_none()
                && !matches!(self.good, GoodChoice::Likely | GoodChoice::None)
    }

    /// Hands each test to `take` as soon as it is explained. So only one trace need be in memory,
    /// and a cancellation keeps what is done. An error of `take` ends the work.
    pub fn explain_each(&self, progress: &dyn Progress, take: Take<'_>) -> Result<Overview> {
        let runs_good_version = self.records() && self.fixed_trace.is_none();
        let source =
            if runs_good_version { self.good.source(&self.tests.root)? } else { GoodSource::None };
        match &self.trace {
            Some(trace) => {
                self.explain_file(trace, &source, progress, take).map(|()| Overview::default())
            }
            None => self.explain_recorded(&source, progress, take),
        }
    }

    fn explain_recorded(
        &self,
        source: &GoodSource,
        progress: &dyn Progress,
        take: Take<'_>,
    ) -> Result<Overview> {
        let mut selection = self.tests.select()?;
        ensure!(
            self.fixed_trace.is_none() || !selection.is_list,
            "{} is the trace of one test; name that with {}",
            Setting::FixedTrace,
            Setting::Test
        );
        let (runner, chosen) = selection.run(progress)?;
        let wanted = Wanted {
            bench: &selection.bench,
            encoding: chosen.first().and_then(Outcome::encoding),
            tests: chosen.iter().map(|it| (&it.target, &it.verdict)).collect(),
        };
        let goods = source.find(&wanted, progress)?;
        let mut hunter = Hunter {
            selection: &selection,
            confirmation: self.confirmation.filter(|_| !matches!(self.good, GoodChoice::None)),
            repeat: self.repeat.map(|most| (most, repeat_limits(self.confirmation))),
            hints: Vec::new(),
        };
        let mut sound = selection.sound.clone();
        let hunt = &mut |first: &Outcome| {
            let hunt = hunter.hunt(&runner, first, progress)?;
            let failing = Some(hunt.failing(first)).filter(|it| it.verdict.is_bad());
            sound.retain(|name| failing.is_none_or(|it| it.target.name.to_string() != *name));
            Ok(hunt)
        };
        let overview = self.explain_chosen(&runner, (&chosen, &goods), hunt, progress, take)?;
        selection.notes.extend(overview.notes);
        Ok(Overview { is_list: selection.is_list, notes: selection.notes, sound, ..overview })
    }

    /// For tests that `runner` has recorded, each with its good version.
    pub(super) fn explain_chosen(
        &self,
        runner: &Runner,
        (chosen, goods): (&[Outcome], &[Found]),
        hunt: &mut dyn FnMut(&Outcome) -> Result<Hunt>,
        progress: &dyn Progress,
        take: Take<'_>,
    ) -> Result<Overview> {
        let (mut laboratory, mut commits) = (None, Commits::default());
        let names = chosen.iter().map(|it| &it.target.name);
        let explain = |index: usize| {
            let (outcome, later) = (&chosen[index], chosen[index + 1..].iter().collect());
            let hunt = hunt(outcome)?;
            let is_alone = !matches!(goods[index], Some(Ok(_))) && !hunt.has_turned();
            let asks = is_alone && self.confirmation.is_some() && index < experiments::MAX_TESTS;
            let jvm = asks.then(|| experiments::prepare(runner, outcome, progress)).flatten();
            let recording = hunt.failing(outcome).recording()?;
            hunt.keep_caught(&recording, &runner.root)?;
            let kept = self.keep.as_ref().map(|it| record::keep(&recording, it)).transpose()?;
            let today = record::load(&recording, &runner.root, outcome.encoding(), progress)?;
            drop(recording);
            let (notes, build_failure) = (hunt.notes.clone(), hunt.build_failure.clone());
            let mut runs = Runs { notes, build_failure, ..Runs::of(today, None) };
            let is_flaky = hunt.add_passing_run(&mut runs, outcome, &runner.root, progress)?;
            if let Some(jvm) = jvm {
                experiments::add(&mut runs, jvm, progress)?;
            }
            let good = if is_flaky { &None } else { &goods[index] };
            // A mishap may leave a change undone in the laboratory, so then it is not handed on.
            let fresh = || self.confirmation.map(|it| Laboratory::new(runner, it));
            let mut in_use = laboratory.take().or_else(fresh);
            let retrial = in_use.as_mut().map(|laboratory| Retrial { laboratory, outcome, later });
            let told = self.finish(&mut runs, None, good, retrial, &mut commits, progress)?;
            laboratory = in_use;
            Ok((runs, Explanation { trace: kept.map(|it| it.to_string_lossy().into()), ..told }))
        };
        each_by_itself(names, explain, |(runs, told)| take(runs, told), progress)
    }

    fn explain_file(
        &self,
        trace: &Path,
        source: &GoodSource,
        progress: &dyn Progress,
        take: Take<'_>,
    ) -> Result<()> {
        let (root, encoding) = (&self.tests.root, self.tests.options.build.encoding);
        let mut runs = match &self.fixed_trace {
            Some(fixed) => {
                let [buggy, fixed] = traces::load_both(
                    [(trace, root), (fixed, self.fixed_root())],
                    encoding,
                    progress,
                )?;
                Runs::of(buggy, Some(fixed))
            }
            None => Runs::of(traces::load(trace, root, encoding, progress)?, None),
        };
        let test = self.name_in(&runs.buggy)?;
        let mut good = None;
        if self.records() {
            let name = test.clone().or_else(|| runs.buggy.test()).with_context(|| {
                format!(
                    "the trace does not show which test to record; name it with {}",
                    Setting::Test
                )
            })?;
            let selection =
                TestRequest { tests: vec![TestQuery::Name(name)], ..self.tests.clone() }
                    .select()?;
            let (bench, target) = (&selection.bench, selection.targets().swap_remove(0));
            let tests = vec![(&target, &runs.buggy.trace.verdict)];
            good = source.find(&Wanted { bench, encoding, tests }, progress)?.pop().flatten();
        }
        let commits = &mut Commits::default();
        let explanation = self.finish(&mut runs, test.as_ref(), &good, None, commits, progress)?;
        take(runs, explanation)
    }

    /// Where the sources of the `fixed_trace` are.
    fn fixed_root(&self) -> &Path {
        if let GoodChoice::Folder(folder) = &self.good { folder } else { &self.tests.root }
    }

    /// The name that the user gave to the test of a trace, unless the trace has a better one.
    fn name_in(&self, run: &Run) -> Result<Option<TestName>> {
        let [query, rest @ ..] = &self.tests.tests[..] else { return Ok(None) };
        ensure!(
            rest.is_empty(),
            "a trace holds one test, but {} was given {} times",
            Setting::Test,
            rest.len() + 1
        );
        let TestQuery::Name(name) = query else {
            return Ok(Some(self.tests.select()?.targets().swap_remove(0).name));
        };
        if run.trace.test.as_ref().is_some_and(|it| it.answers_to(name)) {
            return Ok(None);
        }
        name.with_last_part_as_method()
            .with_context(|| format!("{name} did not run in this trace"))
            .map(Some)
    }

    fn finish(
        &self,
        runs: &mut Runs,
        test: Option<&TestName>,
        good: &Found,
        retrial: Option<Retrial>,
        commits: &mut Commits,
        progress: &dyn Progress,
    ) -> Result<Explanation> {
        runs.detail = self.detail;
        if let Some(trace) = self.fixed_trace.as_ref().filter(|_| runs.fixed.is_none()) {
            let encoding = runs.buggy.sources.tree().encodings.given;
            runs.fixed = Some(traces::load(trace, self.fixed_root(), encoding, progress)?);
        }
        match good {
            Some(Ok(good)) => return cause::explain(runs, good, test, retrial, commits, progress),
            Some(Err(reason)) => runs.notes.push(format!("there is no cause: {reason}")),
            None => {}
        }
        runs.explain(test, progress)
    }
}

/// An error or a panic costs only its own test, which gets a note. It is an error if all are lost.
fn each_by_itself<'a, T>(
    tests: impl ExactSizeIterator<Item = &'a TestName>,
    mut explain: impl FnMut(usize) -> Result<T>,
    mut take: impl FnMut(T) -> Result<()>,
    progress: &dyn Progress,
) -> Result<Overview> {
    let (count, mut done, mut notes) = (tests.len(), 0, Vec::new());
    for (index, test) in tests.enumerate() {
        let outcome = contained(|| explain(index));
        // Ctrl-C also kills the JVM of a trial, so an outcome that ends after it is not believed.
        if progress.is_cancelled() {
            ensure!(done > 0, Cancelled);
            notes.push(format!("cancelled after {done} of {count} tests were explained"));
            return Ok(Overview { notes, is_cancelled: true, ..Overview::default() });
        }
        match outcome {
            Ok(explained) => {
                take(explained)?;
                done += 1;
            }
            Err(error) if count == 1 => return Err(error),
            Err(error) => notes.push(format!("{test} could not be explained: {error:#}")),
        }
    }
    ensure!(count == 0 || done > 0, notes.join("\n"));
    Ok(Overview { notes, ..Overview::default() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::progress::Unwatched;

    #[test]
    fn a_mishap_costs_only_its_own_test() {
        let tests = ["panics", "errs", "works"].map(|method| TestName::new("A", method));
        let explain = |index| match index {
            0 => panic!("index {index}"),
            1 => anyhow::bail!("too large"),
            _ => Ok(()),
        };
        let notes = [
            "A#panics could not be explained: jglean hit a bug: index 0",
            "A#errs could not be explained: too large",
        ];
        assert_eq!(each_by_itself(tests.iter(), explain, Ok, &Unwatched).unwrap().notes, notes);
        let all_lost = each_by_itself(tests[..2].iter(), explain, Ok, &Unwatched).err().unwrap();
        assert_eq!(all_lost.to_string(), notes.join("\n"));
    }
}
