//! Explaining tests, from trace files or by recording them now.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::cause::Good;
use super::select::{TestRequest, TestSelection};
use super::{record, traces};
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::base::setting::Setting;
use crate::prove::Laboratory;
use crate::prove::good::{GoodRuns, Revision};
use crate::prove::history::{LastGood, bisect};
use crate::run::Repository;
use crate::run::recorder::Outcome;
use crate::sources::project::{TestName, TestQuery, TestTarget};
use crate::traces::trace::Run;

pub use super::runs::Runs;
pub use crate::diagnose::explain::{Detail, Explanation, LineValues, NamedLine, Question, why};
pub use crate::prove::{Confirmation, DEFAULT_BUDGET};

/// Where the runs to explain come from. A run that has no trace file is recorded.
#[derive(Default)]
pub struct ExplainRequest {
    pub tests: TestRequest,
    pub trace: Option<PathBuf>,
    pub fixed_trace: Option<PathBuf>,
    pub fixed_root: Option<PathBuf>,
    /// A Git revision that holds the fixed program.
    pub against: Option<String>,
    /// Look for that revision.
    pub bisect: bool,
    /// `None` for no trials at all.
    pub confirmation: Option<Confirmation>,
    pub detail: Detail,
}

/// Where in Git the fixed program is.
enum GoodHistory {
    Given(Revision),
    Sought(Repository),
}

/// What holds for all the tests of a request.
#[derive(Default)]
pub struct Overview {
    /// Whether the request could have meant any number of tests.
    pub is_list: bool,
    pub notes: Vec<String>,
    /// Whether a cancellation came after some tests were explained. The last note then says so.
    pub is_cancelled: bool,
}

type Take<'a> = &'a mut dyn FnMut(Runs, Explanation) -> Result<()>;

impl ExplainRequest {
    /// Whether any of the project's code will run.
    pub fn records(&self) -> bool {
        self.trace.is_none()
            || self.fixed_trace.is_none()
                && (self.against.is_some() || self.bisect || self.fixed_root.is_some())
    }

    /// Hands each test to `take` as soon as it is explained. So only one trace need be in memory,
    /// and a cancellation keeps what is done. An error of `take` ends the work.
    pub fn explain_each(&self, progress: &dyn Progress, take: Take<'_>) -> Result<Overview> {
        let history = match &self.against {
            Some(name) => Some(GoodHistory::Given(Revision::find(&self.tests.root, name)?)),
            None if self.bisect => Some(GoodHistory::Sought(Repository::around(&self.tests.root)?)),
            None => None,
        };
        match &self.trace {
            Some(trace) => self
                .explain_file(trace, history.as_ref(), progress, take)
                .map(|()| Overview::default()),
            None => self.explain_recorded(history.as_ref(), progress, take),
        }
    }

    fn explain_recorded(
        &self,
        history: Option<&GoodHistory>,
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
        let tests: Vec<_> = chosen
            .iter()
            .map(|it| (it.outcome.target.clone(), it.outcome.verdict.is_bad()))
            .collect();
        let goods = self.good_runs(&selection, history, &tests, progress)?;
        let mut laboratory = None;
        let names = tests.iter().map(|(target, _)| &target.name);
        let explain = |index: usize| {
            let chosen = &chosen[index];
            let (root, encoding) = (&runner.root, chosen.outcome.encoding());
            let buggy = record::load(&chosen.outcome.recording()?, root, encoding, progress)?;
            let runs = Runs { notes: Vec::from_iter(chosen.note.clone()), ..Runs::of(buggy, None) };
            // A mishap may leave a change undone in the laboratory, so then it is not handed on.
            let fresh = || self.confirmation.map(|it| Laboratory::new(&runner, it));
            let mut in_use = laboratory.take().or_else(fresh);
            let trials = in_use.as_mut().map(|it| (it, &chosen.outcome));
            let explained = self.finish(runs, None, goods.get(index), trials, progress)?;
            laboratory = in_use;
            Ok(explained)
        };
        let overview = each_by_itself(names, explain, |(runs, told)| take(runs, told), progress)?;
        selection.notes.extend(overview.notes);
        Ok(Overview { is_list: selection.is_list, notes: selection.notes, ..overview })
    }

    fn explain_file(
        &self,
        trace: &Path,
        history: Option<&GoodHistory>,
        progress: &dyn Progress,
        take: Take<'_>,
    ) -> Result<()> {
        let (root, encoding) = (&self.tests.root, self.tests.options.build.encoding);
        let runs = match &self.fixed_trace {
            Some(fixed) => {
                let fixed_root = self.fixed_root.as_ref().unwrap_or(root);
                let [buggy, fixed] =
                    traces::load_both([(trace, root), (fixed, fixed_root)], encoding, progress)?;
                Runs::of(buggy, Some(fixed))
            }
            None => Runs::of(traces::load(trace, root, encoding, progress)?, None),
        };
        let test = self.name_in(&runs.buggy)?;
        let mut goods = Vec::new();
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
            let tests = [(selection.targets().swap_remove(0), runs.buggy.trace.verdict.is_bad())];
            goods = self.good_runs(&selection, history, &tests, progress)?;
        }
        let (runs, explanation) =
            self.finish(runs, test.as_ref(), goods.first(), None, progress)?;
        take(runs, explanation)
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

    /// For each test, its good run or why it has none. Empty if no good version is to be recorded.
    fn good_runs(
        &self,
        selection: &TestSelection,
        history: Option<&GoodHistory>,
        tests: &[(TestTarget, bool)],
        progress: &dyn Progress,
    ) -> Result<Vec<Result<Good, String>>> {
        let bench = &selection.bench;
        let targets: Vec<_> = tests.iter().map(|(target, _)| target.clone()).collect();
        let found: Vec<Result<LastGood, String>> = match (history, &self.fixed_root) {
            _ if self.fixed_trace.is_some() || tests.is_empty() => Vec::new(),
            (Some(GoodHistory::Given(revision)), _) => {
                vec![
                    Ok(LastGood { revision: revision.clone(), first_bad: None, skipped: 0 });
                    tests.len()
                ]
            }
            (Some(GoodHistory::Sought(repository)), _) => {
                let failing: Vec<_> =
                    tests.iter().filter(|it| it.1).map(|it| it.0.clone()).collect();
                let mut found = bisect(bench, repository, &failing, progress)?.into_iter();
                let mut next = |fails: bool| fails.then(|| found.next()).flatten();
                tests
                    .iter()
                    .map(|it| next(it.1).unwrap_or(Err("the test does not fail".into())))
                    .collect()
            }
            (None, Some(folder)) => {
                let all = Rc::new(GoodRuns::in_folder(bench, folder, &targets, progress)?);
                return Ok((0..tests.len())
                    .map(|index| Ok(Good { all: all.clone(), index, history: None }))
                    .collect());
            }
            (None, None) => Vec::new(),
        };
        let (mut recorded, mut goods) = (FxHashMap::default(), Vec::new());
        for last_good in &found {
            let Ok(LastGood { revision, .. }) = last_good else {
                goods.extend(last_good.clone().err().map(Err));
                continue;
            };
            if !recorded.contains_key(&revision.commit) {
                let shares_it = |&other: &usize| {
                    found[other].as_ref().is_ok_and(|it| it.revision.commit == revision.commit)
                };
                let together: Vec<_> =
                    (0..found.len()).filter(shares_it).map(|it| targets[it].clone()).collect();
                let runs = GoodRuns::for_each(bench, revision, &together, progress)?;
                recorded.insert(&revision.commit, runs.into_iter());
            }
            let (run, history) = (
                recorded.get_mut(&revision.commit).and_then(Iterator::next),
                last_good.clone().ok(),
            );
            goods.extend(run.map(|it| it.map(|(all, index)| Good { all, index, history })));
        }
        Ok(goods)
    }

    fn finish(
        &self,
        mut runs: Runs,
        test: Option<&TestName>,
        good: Option<&Result<Good, String>>,
        trials: Option<(&mut Laboratory, &Outcome)>,
        progress: &dyn Progress,
    ) -> Result<(Runs, Explanation)> {
        runs.detail = self.detail;
        if let Some(trace) = self.fixed_trace.as_ref().filter(|_| runs.fixed.is_none()) {
            let root = self.fixed_root.as_ref().unwrap_or(&self.tests.root);
            let encoding = runs.buggy.sources.tree().encodings.given;
            runs.fixed = Some(traces::load(trace, root, encoding, progress)?);
        }
        let explanation = match good {
            Some(Ok(good)) => good.explain(&mut runs, test, trials, progress)?,
            lacking => {
                let reason = lacking.and_then(|it| it.as_ref().err());
                runs.notes.extend(reason.map(|it| format!("there is no cause: {it}")));
                runs.explain(test, progress)?
            }
        };
        Ok((runs, explanation))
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
