//! Asks the program about a test that has no good version: which small change makes it pass, and
//! which lines do the other tests of its class run?

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::control::{fails_at_the_same_place, says_the_same};
use crate::base::progress::Progress;
use crate::diagnose::explain::{
    ClassLine, Experiments, LineCoverage, MutantEffect, MutantResult, Mutation,
};
use crate::run::recorder::mutants::{
    Mutant, MutantJvm, MutationKind, MutationSite, Round, RoundPlan, SiteChange, TestVisits,
};
use crate::run::workbench::StartingJvm;
use crate::traces::trace::{Run, Verdict};

const MAX_MUTANTS: usize = 100;
/// For all mutants of a test together. A step is a call, or a turn of a loop.
const MAX_STEPS: u32 = 20_000_000;
const MAX_STEPS_OF_ANOTHER_TEST: u32 = 300_000;
/// The limits above decide what runs, so that the answer is the same each time. These are for
/// tests that wait, or that spend their time in libraries.
const TIME_FOR_MUTANTS: Duration = Duration::from_secs(5);
const TIME_FOR_OTHER_TESTS: Duration = Duration::from_secs(2);
/// A mutant may leave static state behind that hides what later ones would show.
const MUTANTS_PER_CONTROL: usize = 25;
/// Of a branch or a call. The last visits are the likeliest to have gone wrong.
const MAX_SINGLE_VISITS: usize = 6;
/// The larger, the more lines get their first mutants before the best line gets its second.
const HEAD_START: usize = 5;

type Visits = BTreeMap<usize, [u32; 2]>;

struct Inquest<'a> {
    jvm: MutantJvm<'a>,
    run: &'a Run,
    deadline: Instant,
    max_steps: u32,
    progress: &'a dyn Progress,
}

/// How the test ended in a JVM that has run mutants, with nothing changed.
enum Control {
    Holds,
    /// Then it is flaky, or a mutant has left something behind, and no pass can be believed.
    Passes,
    Differs,
}

/// The `lines` are those of the `run`, the likeliest first. `None` if the test does not fail there
/// as it did in the run.
pub fn ask(
    starting: &mut StartingJvm,
    run: &Run,
    lines: &[ClassLine],
    progress: &dyn Progress,
) -> Result<Option<Experiments>> {
    let mut by_class = BTreeMap::<String, BTreeSet<u32>>::new();
    for (class, line) in lines {
        by_class.entry(class.clone()).or_default().insert(*line);
    }
    let (jvm, deadline) = (starting.take(by_class)?, Instant::now() + TIME_FOR_MUTANTS);
    let mut inquest = Inquest { jvm, run, deadline, max_steps: MAX_STEPS, progress };
    // The first round fills caches and loads classes, so only the second is like those to come.
    let mut control = Round::default();
    for _ in 0..2 {
        control = inquest.round(None)?;
        if !control.verdict.as_ref().is_some_and(|it| fails_at_the_same_place(run, it)) {
            return Ok(None);
        }
    }
    let Some(failure) = &control.verdict else { return Ok(None) };
    let steps = control.tests.iter().fold(1, |sum, it| it.steps.saturating_add(sum));
    inquest.max_steps = steps.min(MAX_STEPS) * 5 + 20_000;
    let visits = all_visits(&control.tests);
    let mut mutants = mutants_of(&inquest.jvm.sites, &visits, lines);
    mutants.truncate(MAX_MUTANTS.min((MAX_STEPS / steps) as usize));
    let Some(mutants) = inquest.try_each(&mutants, &visits, failure)? else { return Ok(None) };

    let plan =
        RoundPlan { mutant: None, runs_all_tests: true, max_steps: MAX_STEPS_OF_ANOTHER_TEST };
    let mut others = inquest.jvm.run(plan, Instant::now() + TIME_FOR_OTHER_TESTS, progress)?.tests;
    others.retain(|it| it.passed.is_some() && control.tests.iter().all(|own| own.id != it.id));
    let passing_tests = others.iter().filter(|it| it.passed == Some(true)).count();
    let coverage = coverage(&inquest.jvm.sites, &visits, &others);
    Ok(Some(Experiments {
        mutants,
        passing_tests,
        failing_tests: others.len() - passing_tests,
        coverage,
    }))
}

impl Inquest<'_> {
    fn round(&mut self, mutant: Option<Mutant>) -> Result<Round> {
        let plan = RoundPlan { mutant, runs_all_tests: false, max_steps: self.max_steps };
        self.jvm.run(plan, self.deadline, self.progress)
    }

    fn is_alike(&self, verdict: &Verdict, failure: &Verdict) -> bool {
        fails_at_the_same_place(self.run, verdict) && says_the_same(failure, verdict)
    }

    fn control(&mut self, failure: &Verdict) -> Result<Control> {
        Ok(match self.round(None)?.verdict {
            Some(Verdict::Passed) => Control::Passes,
            Some(verdict) if self.is_alike(&verdict, failure) => Control::Holds,
            _ => Control::Differs,
        })
    }

    /// As many as can be believed. `None` if the test has passed by itself.
    fn try_each(
        &mut self,
        mutants: &[Mutant],
        visits: &Visits,
        failure: &Verdict,
    ) -> Result<Option<Vec<MutantResult>>> {
        let mut results = Vec::new();
        for (index, &mutant) in mutants.iter().enumerate() {
            // The other tests need a JVM that has not been stopped in mid-round.
            if self.deadline.saturating_duration_since(Instant::now()) < TIME_FOR_MUTANTS / 5 {
                break;
            }
            let round = self.round(Some(mutant))?;
            let Some(verdict) = &round.verdict else { break };
            let effect = if passes(&round) {
                MutantEffect::Passes
            } else if self.is_alike(verdict, failure) {
                MutantEffect::FailsAlike
            } else {
                MutantEffect::FailsOtherwise
            };
            if effect == MutantEffect::Passes || (index + 1) % MUTANTS_PER_CONTROL == 0 {
                match self.control(failure)? {
                    Control::Holds => {}
                    Control::Passes => return Ok(None),
                    Control::Differs => break,
                }
            }
            if effect == MutantEffect::Passes && !passes(&self.round(Some(mutant))?) {
                return Ok(None);
            }
            let jumps = round.tests.iter().find_map(|it| it.forced_jump);
            results.extend(result(
                &self.jvm.sites[mutant.site],
                mutant,
                visits[&mutant.site],
                jumps,
                effect,
            ));
        }
        Ok(Some(results))
    }
}

/// A test that catches every error may pass after it was stopped.
fn passes(round: &Round) -> bool {
    round.verdict == Some(Verdict::Passed) && round.tests.iter().all(|it| it.passed.is_some())
}

fn all_visits(tests: &[TestVisits]) -> Visits {
    let mut all = Visits::new();
    for (&site, own) in tests.iter().flat_map(|it| &it.visits) {
        let sum = all.entry(site).or_default();
        *sum = [0, 1].map(|way| sum[way].saturating_add(own[way]));
    }
    all
}

fn line_of(site: &MutationSite) -> ClassLine {
    (site.class.clone(), site.line)
}

/// The most promising first.
fn mutants_of(sites: &[MutationSite], visits: &Visits, lines: &[ClassLine]) -> Vec<Mutant> {
    let ranks: FxHashMap<_, _> = lines.iter().zip(HEAD_START..).collect();
    let mut mutants = Vec::new();
    for (&site, &[stays, jumps]) in visits {
        let (changes, cost, single_visits) = match sites[site].kind {
            MutationKind::Line => continue,
            MutationKind::Branch => (vec![SiteChange::Flip], 1, MAX_SINGLE_VISITS),
            MutationKind::Call(_) => (vec![SiteChange::Skip], 1, MAX_SINGLE_VISITS),
            // These two may be truth values.
            MutationKind::Constant(0) => (vec![SiteChange::Add(1)], 2, 1),
            MutationKind::Constant(1) => (vec![SiteChange::Add(-1)], 2, 1),
            MutationKind::Constant(_) => (vec![SiteChange::Add(1), SiteChange::Add(-1)], 2, 1),
        };
        let (rank, count) = (ranks[&line_of(&sites[site])] * cost, stays.saturating_add(jumps));
        let on_every_visit = match stays > 0 && jumps > 0 {
            true => [true, false].map(|jumps| SiteChange::Force { jumps }).into(),
            false => changes.clone(),
        };
        mutants.extend(
            on_every_visit.into_iter().map(|change| (rank, Mutant { site, change, visit: None })),
        );
        let chosen = [count, 1].into_iter().chain((2..count).rev()).filter(|_| count > 1);
        for (visit, turn) in chosen.take(single_visits).zip(1..) {
            mutants.extend(
                changes
                    .iter()
                    .map(|&change| (rank * turn, Mutant { site, change, visit: Some(visit) })),
            );
        }
    }
    mutants.sort_by_key(|it| it.0);
    mutants.into_iter().map(|it| it.1).collect()
}

/// `jumps` is where a branch was sent. `None` if the run never came to it.
fn result(
    site: &MutationSite,
    mutant: Mutant,
    visits: [u32; 2],
    jumps: Option<bool>,
    effect: MutantEffect,
) -> Option<MutantResult> {
    let mutation = match (&site.kind, mutant.change) {
        (MutationKind::Call(method), _) => Mutation::SkippedCall(method.clone()),
        (&MutationKind::Constant(from), SiteChange::Add(step)) => {
            Mutation::Constant { from: from.into(), to: i32::from(from) + step }
        }
        (_, change) => Mutation::Branch { jumps: jumps?, is_always: change != SiteChange::Flip },
    };
    let visit = mutant.visit.map(|it| (it, visits[0].saturating_add(visits[1])));
    Some(MutantResult { line: line_of(site), mutation, visit, effect })
}

fn coverage(
    sites: &[MutationSite],
    own: &Visits,
    others: &[TestVisits],
) -> FxHashMap<ClassLine, LineCoverage> {
    let mut by_line = FxHashMap::<ClassLine, Vec<usize>>::default();
    for (index, site) in sites.iter().enumerate() {
        by_line.entry(line_of(site)).or_default().push(index);
    }
    by_line.retain(|_, sites| sites.iter().any(|it| own.contains_key(it)));
    let ended = |passed| others.iter().filter(move |it| it.passed == Some(passed));
    let cover = |on_line: &[usize]| {
        let runs_it = |test: &&TestVisits| on_line.iter().any(|it| test.visits.contains_key(it));
        let goes = |visits: &Visits, site: &usize, way: usize| {
            visits.get(site).is_some_and(|it| it[way] > 0)
        };
        let is_new = |site: &usize| {
            let is_new_way =
                |way| goes(own, site, way) && !ended(true).any(|it| goes(&it.visits, site, way));
            sites[*site].kind == MutationKind::Branch && (is_new_way(0) || is_new_way(1))
        };
        LineCoverage {
            passing: ended(true).filter(runs_it).count(),
            failing: ended(false).filter(runs_it).count(),
            has_new_branch: on_line.iter().any(is_new),
        }
    };
    by_line.into_iter().map(|(line, sites)| (line, cover(&sites))).collect()
}
