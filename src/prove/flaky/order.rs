//! Finds a smallest set of earlier tests after which a test's verdict turns.

use anyhow::{Result, ensure};

use super::leftovers::likeliest_first;
use super::smallest::smallest;
use super::{Reruns, Turn};
use crate::base::display::{counted, first_few};
use crate::base::setting::Setting;
use crate::diagnose::compare::{Flakiness, OrderDependence};
use crate::prove::Quiet;
use crate::prove::chance::REPEATS;
use crate::run::recorder::{Options, Outcome};
use crate::sources::project::TestTarget;
use crate::traces::trace::Verdict;

const MAX_NAMES: usize = 5;

#[derive(Debug, thiserror::Error)]
#[error("the time is up")]
struct SearchTooLong;

/// A run in which the verdict has turned.
struct Sequel {
    /// The tests before it in its JVM.
    earlier: Vec<Outcome>,
    outcome: Outcome,
}

impl Reruns<'_> {
    /// `earlier` ran before it in the build. The `hints` have turned other tests.
    pub fn by_order(
        &mut self,
        earlier: &[TestTarget],
        hints: &[Vec<TestTarget>],
    ) -> Result<Option<(Turn, Vec<TestTarget>)>> {
        let is_earlier = |test: &TestTarget| earlier.iter().any(|it| it.is_same(test));
        for hint in hints.iter().filter(|it| it.iter().all(is_earlier)) {
            if let Some(sequel) = self.run_after(hint, self.options(false))? {
                return self.narrow(
                    hint.clone(),
                    (0..hint.len()).collect(),
                    &sequel.outcome.verdict,
                );
            }
        }
        let (count, [same, other]) = (counted(earlier.len(), "test", "tests"), self.verbs());
        let title = format!("Running {} after the {count} that ran before it", self.target.name);
        self.progress.stage(&title, None);
        let options = Options { reach: true, ..self.options(false) };
        let Some(Sequel { earlier, outcome }) = self.run_after(earlier, options)? else {
            self.tried
                .push(format!("it also {same} after the {count} that ran before it in the build"));
            return Ok(None);
        };
        // The user has run each of them once, but has not asked for their effects again and again.
        let may_repeat = |test: &&Outcome| {
            self.confirmation.reaches_outside || test.footprint().escapes().next().is_none()
        };
        let repeatable: Vec<_> = earlier.iter().filter(may_repeat).collect();
        let targets = Vec::from_iter(
            repeatable.iter().map(|it| TestTarget { with_class: false, ..it.target.clone() }),
        );
        if targets.len() < earlier.len() && self.run_after(&targets, self.options(false))?.is_none()
        {
            self.tried.push(format!(
                "it {other} after the {count} that ran before it in the build, but not without those that reach outside their JVM; {} to try those",
                Setting::ConfirmOutside.advice()
            ));
            return Ok(None);
        }
        self.narrow(targets, likeliest_first(&repeatable, &outcome), &outcome.verdict)
    }

    /// The test has ended with `verdict` after all of `tests`. `order` has their indexes, likeliest first.
    fn narrow(
        &mut self,
        tests: Vec<TestTarget>,
        order: Vec<usize>,
        verdict: &Verdict,
    ) -> Result<Option<(Turn, Vec<TestTarget>)>> {
        self.progress
            .stage(&format!("Looking for the tests on which {} depends", self.target.name), None);
        let chosen = |ranks: &[usize]| {
            let mut indexes = Vec::from_iter(ranks.iter().map(|&it| order[it]));
            indexes.sort_unstable();
            Vec::from_iter(indexes.into_iter().map(|it| tests[it].clone()))
        };
        let mut best = tests.clone();
        let search = smallest(tests.len(), |ranks| {
            ensure!(!self.is_late(), SearchTooLong);
            let set = chosen(ranks);
            let sequel = self.run_after(&set, self.options(false))?;
            let has_turned = sequel.is_some_and(|it| it.outcome.verdict.is_like(verdict));
            tracing::debug!("after {} of them, its verdict has turned: {has_turned}", set.len());
            if has_turned {
                best = set;
            }
            Ok(has_turned)
        });
        match search {
            Ok(ranks) => self.confirm(chosen(&ranks)),
            Err(error) if error.is::<SearchTooLong>() => {
                let names = Vec::from_iter(best.iter().map(|it| it.name.to_string()));
                let names = first_few(&names, MAX_NAMES).unwrap_or_default();
                self.tried.push(format!(
                    "it {} after {names}; raise {} to narrow that down",
                    self.verbs()[1],
                    Setting::Budget
                ));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Records the test after a set, and makes sure that it was not chance which turned it.
    fn confirm(&mut self, tests: Vec<TestTarget>) -> Result<Option<(Turn, Vec<TestTarget>)>> {
        self.progress.stage(&format!("Recording {} after them", self.target.name), None);
        let abridged = Options { abridged: Some(None), ..self.options(true) };
        let mut sequel = None;
        for options in [self.options(true), abridged, self.options(false)] {
            if sequel.is_none() {
                sequel =
                    self.run_after(&tests, options)?.filter(|it| it.earlier.len() >= tests.len());
            }
        }
        let repeats = if self.may_vary()? { REPEATS } else { 1 };
        let mut is_sure = sequel.is_some() && !tests.is_empty();
        for round in 0..repeats {
            is_sure = is_sure
                && (round == 0 || self.run_after(&tests, self.options(false))?.is_some())
                && self.run_after(&[], self.options(false))?.is_none();
        }
        let Some(Sequel { outcome, .. }) = sequel.filter(|_| is_sure) else {
            self.tried.push(format!(
                "it {} after the tests that ran before it in the build, but not each time",
                self.verbs()[1]
            ));
            return Ok(None);
        };
        let dependence = OrderDependence {
            tests: tests.iter().map(|it| it.name.clone()).collect(),
            are_polluters: outcome.verdict.is_bad(),
        };
        Ok(Some((Turn { outcome, flakiness: Flakiness::Order(dependence) }, tests)))
    }

    /// `None` if its verdict does not turn.
    fn run_after(&self, earlier: &[TestTarget], options: Options) -> Result<Option<Sequel>> {
        let targets = [earlier, std::slice::from_ref(&self.target)].concat();
        let options = Options { in_order: true, ..options };
        let mut ran = self.runner.run_once(&targets, &options, &Quiet(self.progress))?.ran;
        self.progress.proceed()?;
        let own =
            ran.iter().position(|it| it.target.is_same(&self.target)).map(|it| ran.remove(it));
        let Some(outcome) = own.filter(|it| self.has_turned(&it.verdict) && !it.is_capped()) else {
            return Ok(None);
        };
        ran.retain(|it| outcome.ran_after(it));
        Ok(Some(Sequel { earlier: ran, outcome }))
    }
}
