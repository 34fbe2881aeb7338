//! Pairs the steps of two runs, call by call.
//!
//! Within two paired calls, steps pair if they are the same line in the same iteration of the same
//! loops. Repeated visits pair in order. Values play no part. Every pass is a hash lookup, so time
//! is linear.

use std::hash::BuildHasher;
use std::sync::Arc;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxBuildHasher;

use super::Side;
use super::edits::{Edits, SiteFacts};
use crate::base::progress::{Cancelled, Progress};
use crate::diagnose::changes::{Changes, pair_by_key};
use crate::lang::java::layout::Lines;
use crate::traces::trace::{CallId, Run, StepId};

pub struct Alignment<'r> {
    pub runs: [&'r Run; 2],
    pub edits: Edits,
    partners: [IndexVec<StepId, Option<StepId>>; 2],
    /// For each call, whether it served an earlier test. Empty for a run of the test alone.
    earlier_tests: [IndexVec<CallId, bool>; 2],
}

/// A call, with what can identify it among the calls of its caller.
struct Callee<'r> {
    call: CallId,
    name: (&'r str, &'r str),
    first_line: Option<u32>,
    calling_line: Option<u32>,
    iteration: u64,
}

impl<'r> Alignment<'r> {
    /// Finds the changes too, in the sources of the two runs.
    pub fn of(runs: [&'r Run; 2], progress: &dyn Progress) -> Result<Self, Cancelled> {
        let changes = Changes::between(runs.map(|run| run.sources.tree()), progress)?;
        Self::new(runs, Arc::new(changes), progress)
    }

    pub fn new(
        runs: [&'r Run; 2],
        changes: Arc<Changes>,
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        Self::leaving_out(runs, changes, Default::default(), progress)
    }

    /// For two runs of the same code, of which that on `side` has other tests before its own.
    pub fn after_other_tests(
        runs: [&'r Run; 2],
        side: Side,
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        let mut earlier_tests: [IndexVec<CallId, bool>; 2] = Default::default();
        earlier_tests[side] = super::flaky::earlier_tests(runs[side], runs[side.other()]);
        Self::leaving_out(runs, Arc::default(), earlier_tests, progress)
    }

    fn leaving_out(
        runs: [&'r Run; 2],
        changes: Arc<Changes>,
        earlier_tests: [IndexVec<CallId, bool>; 2],
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        progress.stage("Pairing the runs", None);
        let partners = runs.map(|run| index_vec![None; run.trace.steps.len()]);
        let mut alignment =
            Self { runs, edits: Edits::new(runs, changes), partners, earlier_tests };
        let mut pending = Vec::new();
        for on_main in [true, false] {
            let roots = Side::BOTH.map(|side| {
                let is_main = |step| runs[side].trace.is_on_main(step);
                let roots = runs[side].calls.roots().iter();
                let roots = roots.filter(|&&call| {
                    runs[side].calls.first_step(call).is_some_and(is_main) == on_main
                        && alignment.earlier_tests[side].get(call) != Some(&true)
                });
                roots.filter_map(|&call| alignment.callee(side, call, 0)).collect()
            });
            pair_callees(roots, &mut pending);
        }
        while let Some(calls) = pending.pop() {
            progress.proceed()?;
            alignment.pair_within(calls, &mut pending);
        }
        Ok(alignment)
    }

    /// A new test has only an empty one.
    pub fn has_good_run(&self) -> bool {
        !self.runs[Side::Fixed].trace.steps.is_empty()
    }

    pub fn is_of_earlier_test(&self, side: Side, step: StepId) -> bool {
        self.earlier_tests[side].get(self.runs[side].trace.step(step).call) == Some(&true)
    }

    pub fn partner(&self, side: Side, step: StepId) -> Option<StepId> {
        self.partners[side][step]
    }

    pub fn facts(&self, side: Side, step: StepId) -> &SiteFacts {
        &self.edits.sites[side][self.runs[side].trace.step(step).site]
    }

    pub fn is_edited(&self, side: Side, step: StepId) -> bool {
        !self.facts(side, step).edits.is_empty()
    }

    /// The last paired step up to this one, in its call or else in its callers, and its partner.
    pub fn anchor(&self, side: Side, step: StepId) -> Option<(StepId, StepId)> {
        self.runs[side].back_from(step).find_map(|step| Some((step, self.partner(side, step)?)))
    }

    /// Whether both versions have the line of a step, and both runs reached it at some time.
    pub fn line_ran_in_both(&self, side: Side, step: StepId) -> bool {
        self.shared_line(side, step).is_some_and(|line| self.edits.ran[line as usize] == [true; 2])
    }

    fn shared_line(&self, side: Side, step: StepId) -> Option<u32> {
        self.facts(side, step).shared_line
    }

    fn pair_within(&mut self, calls: [CallId; 2], pending: &mut Vec<[CallId; 2]>) {
        let runs = self.runs;
        let steps = Side::BOTH.map(|side| runs[side].calls.steps(calls[side]));
        let callees = Side::BOTH.map(|side| runs[side].calls.callees(calls[side]));
        let lines = |side: Side| steps[side].iter().map(move |&step| (side, step));
        let line = |(side, step)| self.shared_line(side, step);
        let is_same_path = lines(Side::Buggy).map(line).eq(lines(Side::Fixed).map(line))
            && lines(Side::Buggy).all(|at| line(at).is_some());
        if is_same_path {
            steps[Side::Buggy]
                .iter()
                .zip(steps[Side::Fixed])
                .for_each(|(&buggy, &fixed)| self.pair(buggy, fixed));
            if callees.iter().all(|callees| callees.is_empty()) {
                return;
            }
        }
        let iterations = Side::BOTH.map(|side| iterations(runs[side], steps[side]));
        if !is_same_path {
            let mut keyed = Side::BOTH.map(|side| {
                let steps = steps[side].iter().zip(&iterations[side]);
                steps
                    .map(|(&step, &iteration)| (step, self.shared_line(side, step), iteration))
                    .collect()
            });
            let key = |&(_, line, iteration): &(StepId, Option<u32>, u64)| Some((line?, iteration));
            pair_by_key(&mut keyed, key)
                .into_iter()
                .for_each(|[buggy, fixed]| self.pair(buggy.0, fixed.0));
        }
        let callees = Side::BOTH.map(|side| {
            let described = callees[side].iter().filter_map(|&call| {
                let caller = runs[side].trace.calls[call].caller?;
                self.callee(side, call, iterations[side][steps[side].binary_search(&caller).ok()?])
            });
            described.collect()
        });
        pair_callees(callees, pending);
    }

    fn pair(&mut self, buggy: StepId, fixed: StepId) {
        self.partners[Side::Buggy][buggy] = Some(fixed);
        self.partners[Side::Fixed][fixed] = Some(buggy);
    }

    fn callee(&self, side: Side, call: CallId, iteration: u64) -> Option<Callee<'r>> {
        let run = self.runs[side];
        let first = run.calls.first_step(call)?;
        // Compilers number lambdas and anonymous classes, and an edit shifts the numbers.
        let unnumbered = |name: &'r str| match name.rsplit_once('$') {
            Some((stem, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) => stem,
            _ => name,
        };
        Some(Callee {
            call,
            name: (unnumbered(run.class_of(first)), unnumbered(run.method_of(first))),
            first_line: self.shared_line(side, first),
            calling_line: run
                .trace
                .caller_of(first)
                .and_then(|caller| self.shared_line(side, caller)),
            iteration,
        })
    }
}

/// From the surest key to the loosest: the same call, a call that moved, a renamed method.
fn pair_callees(mut callees: [Vec<Callee>; 2], pending: &mut Vec<[CallId; 2]>) {
    let pairs = [
        pair_by_key(&mut callees, |it| Some((it.name, it.iteration, it.calling_line?))),
        pair_by_key(&mut callees, |it| Some((it.name, it.iteration))),
        pair_by_key(&mut callees, |it| Some((it.first_line?, it.iteration))),
    ];
    pending.extend(pairs.into_iter().flatten().map(|pair| pair.map(|callee| callee.call)));
}

/// For each step of one call, a hash of the iteration of every loop around it.
fn iterations(run: &Run, steps: &[StepId]) -> Vec<u64> {
    let Some(file) = steps.first().and_then(|&step| run.file_of(step)) else {
        return vec![0; steps.len()];
    };
    let layout = &file.layout;
    let line_of = |step| {
        let line = run.trace.site_of(step).line;
        layout.statement_at(line).map_or(line, |statement| statement.lines.first)
    };
    let lines = steps.iter().map(|&step| line_of(step));
    let extent =
        Lines { first: lines.clone().min().unwrap_or(0), last: lines.clone().max().unwrap_or(0) };
    let mut loops: Vec<(Lines, u32)> = layout
        .loops
        .iter()
        .filter(|lines| lines.overlaps(extent))
        .map(|&lines| (lines, 0))
        .collect();
    let mut previous = 0;
    let hashes = lines.map(|line| {
        let went_back = line < previous;
        let repeated = loops
            .iter_mut()
            .rfind(|(lines, _)| went_back && lines.contains(line) && lines.contains(previous));
        if let Some((_, count)) = repeated {
            *count += 1;
        }
        previous = line;
        let mut hash = 0;
        let mut depth = 0u32;
        for (lines, count) in &mut loops {
            if !lines.contains(line) {
                *count = 0;
                continue;
            }
            depth += 1;
            // First iterations leave no mark, so a line still pairs after a loop is put around it.
            if *count > 0 {
                hash = FxBuildHasher.hash_one((hash, depth, *count));
            }
        }
        hash
    });
    hashes.collect()
}
