//! Explaining tests, from trace files or by recording them now.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::good::{GoodRuns, Revision, unless_cancelled};
use super::select::TestRequest;
use super::{record, traces};
use crate::base::progress::Progress;
use crate::explain::Explanation;
use crate::project::{TestName, TestQuery, TestTarget};
use crate::trace::{Run, Verdict};

const NO_NAME: &str = "the trace does not show which test to record; name it with --test";

/// Where the runs to explain come from. A run that has no trace file is recorded.
#[derive(Default)]
pub struct ExplainRequest {
    pub tests: TestRequest,
    pub trace: Option<PathBuf>,
    pub fixed_trace: Option<PathBuf>,
    pub fixed_root: Option<PathBuf>,
    /// A Git revision that holds the fixed program.
    pub against: Option<String>,
}

/// A run of a test, and perhaps one of the same test on the fixed program.
pub struct Runs {
    pub buggy: Run,
    pub fixed: Option<Run>,
    /// What came up while they were made.
    pub notes: Vec<String>,
}

/// What holds for all the tests of a request.
#[derive(Default)]
pub struct Overview {
    /// Whether the request could have meant any number of tests.
    pub is_list: bool,
    pub notes: Vec<String>,
}

type Take<'a> = &'a mut dyn FnMut(Runs, Explanation);

impl Runs {
    pub fn of(buggy: Run, fixed: Option<Run>) -> Self {
        Self { buggy, fixed, notes: Vec::new() }
    }

    pub fn explain(&self, test: Option<&TestName>, progress: &dyn Progress) -> Result<Explanation> {
        let mut explanation =
            crate::explain::explain(&self.buggy, self.fixed.as_ref(), test, progress)?;
        explanation.notes.extend(self.notes.iter().cloned());
        explanation.thrown_at = thrown_at(&self.buggy);
        Ok(explanation)
    }
}

impl ExplainRequest {
    /// Whether any of the project's code will run.
    pub fn records(&self) -> bool {
        self.trace.is_none()
            || self.fixed_trace.is_none() && (self.against.is_some() || self.fixed_root.is_some())
    }

    /// Hands each test to `take` in turn, so that only one trace need be in memory.
    pub fn explain_each(&self, progress: &dyn Progress, take: Take<'_>) -> Result<Overview> {
        let revision =
            self.against.as_ref().map(|name| Revision::find(&self.tests.root, name)).transpose()?;
        match &self.trace {
            Some(trace) => self
                .explain_file(trace, revision.as_ref(), progress, take)
                .map(|()| Overview::default()),
            None => self.explain_recorded(revision.as_ref(), progress, take),
        }
    }

    fn explain_recorded(
        &self,
        revision: Option<&Revision>,
        progress: &dyn Progress,
        take: Take<'_>,
    ) -> Result<Overview> {
        let mut selection = self.tests.select()?;
        ensure!(
            self.fixed_trace.is_none() || !selection.is_list,
            "--fixed is the trace of one test; name that with --test"
        );
        let outcomes = selection.runner(progress)?.run(&selection.targets(), progress)?;
        let chosen = selection.choose(outcomes)?;
        let targets: Vec<_> = chosen.iter().map(|it| it.outcome.target.clone()).collect();
        let good =
            self.good_runs(&selection.root, revision, &targets, &selection.options, progress)?;
        for (index, chosen) in chosen.into_iter().enumerate() {
            let buggy = record::load(&chosen.outcome.recording()?, &selection.root, progress)?;
            let runs = Runs { notes: Vec::from_iter(chosen.note), ..Runs::of(buggy, None) };
            self.finish(runs, None, good.as_ref().map(|it| (it, index)), progress, take)?;
        }
        Ok(Overview { is_list: selection.is_list, notes: selection.notes })
    }

    fn explain_file(
        &self,
        trace: &Path,
        revision: Option<&Revision>,
        progress: &dyn Progress,
        take: Take<'_>,
    ) -> Result<()> {
        let root = &self.tests.root;
        let runs = match &self.fixed_trace {
            Some(fixed) => {
                let fixed_root = self.fixed_root.as_ref().unwrap_or(root);
                let [buggy, fixed] =
                    traces::load_both([(trace, root), (fixed, fixed_root)], progress)?;
                Runs::of(buggy, Some(fixed))
            }
            None => Runs::of(traces::load(trace, root, progress)?, None),
        };
        let test = self.name_in(&runs.buggy)?;
        let mut good = None;
        if self.records() {
            let name = test.clone().or_else(|| runs.buggy.test()).context(NO_NAME)?;
            let selection =
                TestRequest { tests: vec![TestQuery::Name(name)], ..self.tests.clone() }
                    .select()?;
            good = self.good_runs(
                &selection.root,
                revision,
                &selection.targets()[..1],
                &selection.options,
                progress,
            )?;
        }
        self.finish(runs, test.as_ref(), good.as_ref().map(|it| (it, 0)), progress, take)
    }

    /// The name that the user gave to the test of a trace, unless the trace has a better one.
    fn name_in(&self, run: &Run) -> Result<Option<TestName>> {
        let [query, rest @ ..] = &self.tests.tests[..] else { return Ok(None) };
        ensure!(
            rest.is_empty(),
            "a trace holds one test, but --test was given {} times",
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

    /// A revision that cannot be run costs the cause, but not the rest of the answer.
    fn good_runs(
        &self,
        root: &Path,
        revision: Option<&Revision>,
        targets: &[TestTarget],
        options: &record::Options,
        progress: &dyn Progress,
    ) -> Result<Option<Result<GoodRuns, String>>> {
        Ok(match (revision, &self.fixed_root) {
            _ if self.fixed_trace.is_some() || targets.is_empty() => None,
            (Some(revision), _) => Some(unless_cancelled(GoodRuns::at_revision(
                root, revision, targets, options, progress,
            ))?),
            (None, Some(folder)) => {
                Some(Ok(GoodRuns::in_folder(folder, targets, options, progress)?))
            }
            (None, None) => None,
        })
    }

    fn finish(
        &self,
        mut runs: Runs,
        test: Option<&TestName>,
        good: Option<(&Result<GoodRuns, String>, usize)>,
        progress: &dyn Progress,
        take: Take<'_>,
    ) -> Result<()> {
        if let Some(trace) = self.fixed_trace.as_ref().filter(|_| runs.fixed.is_none()) {
            runs.fixed = Some(traces::load(
                trace,
                self.fixed_root.as_ref().unwrap_or(&self.tests.root),
                progress,
            )?);
        }
        let good = good.map(|(good, index)| {
            let good = good.as_ref().map_err(String::clone)?;
            Ok::<_, String>((
                good,
                good.recordings[index].as_ref().map_err(|error| format!("{error:#}"))?,
            ))
        });
        match &good {
            Some(Ok((good, recording))) => {
                runs.fixed = Some(record::load(recording, &good.root, progress)?)
            }
            Some(Err(reason)) => {
                let version = self.against.as_deref().unwrap_or("the fixed program");
                runs.notes.push(format!(
                    "there is no cause, since today's test cannot be run on {version}: {reason}"
                ));
            }
            None => {}
        }
        let mut explanation = runs.explain(test, progress)?;
        if let (Some(Ok((good, _))), Some(span)) =
            (good, explanation.cause.as_mut().and_then(|it| it.fixed.as_mut()?.span.as_mut()))
        {
            good.keep_source_of(span)?;
        }
        take(runs, explanation);
        Ok(())
    }
}

/// An assertion in a helper fails at one line for many reasons, so only crashes count.
fn thrown_at(run: &Run) -> Option<String> {
    let Verdict::Failed(failure) = &run.trace.verdict else { return None };
    let root_cause = failure
        .chain()
        .last()
        .filter(|_| run.flow().crash.is_some() || run.flow().assertions.is_empty())?;
    let own = root_cause.stack.iter().find(|frame| run.sources.of_class(&frame.class).is_some());
    let place = own
        .map_or(format!(": {}", root_cause.message), |it| format!(" at {}:{}", it.class, it.line));
    Some(format!("{}{place}", root_cause.exception))
}
