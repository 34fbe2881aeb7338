//! Explains the failures of a round, each against the files on which its test last passed.

use anyhow::Result;

use super::round::LiveRun;
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::ops::explain::{ExplainRequest, Explanation, GoodChoice, Runs};
use crate::ops::flaky::Hunt;
use crate::ops::good::Found;
use crate::prove::good::Wanted;
use crate::run::recorder::{Options, Outcome};
use crate::run::workbench::FileHashes;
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

    /// Explains a test against the files on which it last passed. `None` if those are not known,
    /// or are today's.
    pub fn explain_since_pass(
        &mut self,
        query: &TestQuery,
        progress: &dyn Progress,
    ) -> Result<Option<(Runs, Explanation)>> {
        let targets = self.tests.resolve(query)?;
        let [target] = &targets[..] else { return Ok(None) };
        let version = self.memory.record_of(target).and_then(|it| it.passed_in);
        let undo = version.and_then(|it| self.memory.history.back_to(it));
        if target.with_class || undo.is_none_or(|it| it.is_empty()) {
            return Ok(None);
        }
        let runner = &self.suite.runner;
        runner.refresh();
        let mut outcomes = runner.run(&targets, &runner.bench.options, progress)?.ran;
        outcomes.sort_by_key(|it| !it.verdict.is_bad());
        outcomes.truncate(1);
        let goods = self.good_versions(&outcomes, progress)?;
        let mut found = None;
        self.explain_request().explain_chosen(
            &self.suite.runner,
            (&outcomes, &goods),
            &mut |_| Ok(Hunt::default()),
            progress,
            &mut |runs, told| {
                found = Some((runs, told));
                Ok(())
            },
        )?;
        Ok(found)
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
        let wanted = Wanted {
            bench,
            encoding: outcomes.first().and_then(Outcome::encoding),
            tests: outcomes.iter().map(|it| (&it.target, &it.verdict)).collect(),
        };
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
