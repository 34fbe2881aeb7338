//! Explains the failures of a round, each against the files on which its test last passed.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::round::LiveRun;
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::base::setting::Setting;
use crate::ops::explain::{ExplainRequest, Explanation, GoodChoice, Runs};
use crate::ops::flaky::Hunt;
use crate::ops::good::Found;
use crate::prove::good::Wanted;
use crate::run::recorder::{Options, Outcome};
use crate::run::workbench::{FileHashes, Outcomes, Workbench};
use crate::sources::project::{TestQuery, TestTarget};
use crate::traces::trace::Verdict;

/// So many tests are recorded together.
const AT_ONCE: usize = 10;

const PASSES_ALONE: &str = "it has just failed, but passes when it is run again by itself. \
    It may depend on the order of the tests, on state that they share, or on chance";
const PASSED_HERE: &str = "it has passed on these very files. \
    It may depend on the order of the tests, on chance, or on something outside the project";

impl LiveRun<'_> {
    /// Returns whether there is more to show: a test has flipped, or must run again after a hasty verdict.
    pub fn explain_failures(
        &mut self,
        inputs: &FileHashes,
        progress: &dyn Progress,
    ) -> Result<bool> {
        let mut was_hasty = false;
        let mut room = self.request.most_explained;
        while room > 0 && !self.unexplained.is_empty() {
            let targets: Vec<_> =
                self.unexplained.iter().take(AT_ONCE.min(room)).cloned().collect();
            room -= targets.len();
            match contained(|| self.explain(&targets, inputs, progress)) {
                Ok(is_hasty) => was_hasty |= is_hasty,
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) => self.listener.warn(&format!("no explanation: {error:#}"))?,
            }
            self.unexplained.retain(|it| !targets.iter().any(|done| done.is_same(it)));
        }
        self.unexplained.clear();
        Ok(was_hasty)
    }

    fn explain(
        &mut self,
        targets: &[TestTarget],
        inputs: &FileHashes,
        progress: &dyn Progress,
    ) -> Result<bool> {
        let runner = &self.suite.runner;
        let options = Options { reach: true, ..runner.bench.options.clone() };
        let mut outcomes = runner.run(targets, &options, progress)?.ran;
        let (count, memory) = (outcomes.len(), &mut self.memory);
        outcomes.retain(|outcome| match memory.record_of(&outcome.target) {
            // It had been given less time than the user allows.
            Some(record)
                if record.has_timed_out
                    && record.longest_wait.is_some()
                    && outcome.interruption().is_none() =>
            {
                record.longest_wait = None;
                self.wanted.insert(outcome.target.name.to_string());
                false
            }
            _ => true,
        });
        let goods = self.good_versions(&outcomes, progress)?;
        let mut has_flipped = false;
        for outcome in outcomes.iter().filter(|it| it.verdict == Verdict::Passed) {
            // It may have read a file that has only just been saved.
            if self.suite.inputs() == *inputs
                && let Some(record) = self.memory.record_of(&outcome.target)
            {
                has_flipped |= !std::mem::replace(&mut record.is_flaky, true);
            }
        }
        let hunt =
            &mut |it: &Outcome| Ok(Hunt::with_note((!it.verdict.is_bad()).then_some(PASSES_ALONE)));
        let request = self.explain_request();
        let (listener, unexplained) = (&mut self.listener, &mut self.unexplained);
        let overview = request.explain_chosen(
            &self.suite.runner,
            (&outcomes, &goods),
            hunt,
            progress,
            &mut |runs, told| {
                unexplained.retain(|it| Some(it.name.to_string()) != told.test);
                listener.explained(runs, told)
            },
        )?;
        progress.proceed()?;
        overview.notes.iter().try_for_each(|note| self.listener.warn(note))?;
        Ok(outcomes.len() < count || has_flipped)
    }

    /// Explains one test, or the first of a class that fails. Its good version is the revision
    /// `against`, else the files on which it last passed, else a likely revision.
    pub fn explain_asked(
        &mut self,
        query: &TestQuery,
        against: Option<String>,
        progress: &dyn Progress,
    ) -> Result<(Runs, Explanation)> {
        let (targets, runner) = (self.tests.resolve(query)?, &self.suite.runner);
        let named = against.map(|it| GoodChoice::Revision(it).source(&runner.root)).transpose()?;
        runner.refresh();
        let Outcomes { ran, missed } = runner.run(&targets, &runner.bench.options, progress)?;
        let Some(first) = ran.first() else {
            let error = missed.into_iter().next().map(|it| it.1);
            return Err(error.unwrap_or_else(|| anyhow!("{query} did not run")));
        };
        let failing = ran.iter().find(|it| it.verdict.is_bad());
        ensure!(failing.is_some() || !targets[0].with_class, "no test of {query} fails");
        let outcome = failing.unwrap_or(first);
        let outcomes = std::slice::from_ref(outcome);
        let goods = match named {
            Some(source) => source.find(&wanted(&runner.bench, outcomes), progress)?,
            None => self.good_versions(outcomes, progress)?,
        };
        let has_flipped = outcome.verdict == Verdict::Passed && self.fails_today(&outcome.target);
        let note = format!("{PASSES_ALONE}; to look into that, {}", Setting::Repeat.advice());
        let hunt = &mut |_: &Outcome| Ok(Hunt::with_note(has_flipped.then_some(&note)));
        let mut found = None;
        let take = &mut |runs, told| {
            found = Some((runs, told));
            Ok(())
        };
        let (request, runner) = (self.explain_request(), &self.suite.runner);
        request.explain_chosen(runner, (outcomes, &goods), hunt, progress, take)?;
        Ok(found.ok_or(Cancelled)?)
    }

    fn explain_request(&self) -> ExplainRequest {
        let (confirmation, detail) = (self.request.confirmation, self.request.detail);
        ExplainRequest { confirmation, detail, ..ExplainRequest::default() }
    }

    /// Git is asked for a test that has not been seen to pass.
    fn good_versions(
        &mut self,
        outcomes: &[Outcome],
        progress: &dyn Progress,
    ) -> Result<Vec<Found>> {
        let version_of = |it: &Outcome| self.memory.record_of(&it.target)?.passed_in;
        let versions: Vec<_> = outcomes.iter().map(version_of).collect();
        let bench = &self.suite.runner.bench;
        let wanted = wanted(bench, outcomes);
        let mut found: Vec<Found> = outcomes.iter().map(|_| None).collect();
        let mut pending: Vec<_> =
            (0..outcomes.len()).filter(|&it| outcomes[it].verdict.is_bad()).collect();
        while let Some(&first) = pending.first() {
            let together: Vec<_> =
                pending.extract_if(.., |it| versions[*it] == versions[first]).collect();
            let wanted = wanted.only(&together);
            let goods: Vec<Found> =
                match versions[first].and_then(|it| self.memory.history.back_to(it)) {
                    None => GoodChoice::Likely.source(&bench.root)?.find(&wanted, progress)?,
                    Some(undo) if undo.is_empty() => {
                        together.iter().map(|_| Some(Err(PASSED_HERE.into()))).collect()
                    }
                    Some(undo) => {
                        let goods = wanted.before_edits(undo, progress)?.into_iter();
                        goods.map(|it| Some(it.map(|good| (good, None)))).collect()
                    }
                };
            together.into_iter().zip(goods).for_each(|(index, good)| found[index] = good);
        }
        Ok(found)
    }
}

fn wanted<'a>(bench: &'a Arc<Workbench>, outcomes: &'a [Outcome]) -> Wanted<'a> {
    Wanted {
        bench,
        encoding: outcomes.first().and_then(Outcome::encoding),
        tests: outcomes.iter().map(|it| (&it.target, &it.verdict)).collect(),
    }
}
