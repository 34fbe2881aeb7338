//! A replay's place among the recorded steps of one call.

use crate::lang::java::layout::Lines;
use crate::traces::microbat::MicrobatTrace;
use crate::traces::microbat::trace::Identity;
use crate::traces::trace::{Access, CallId, CallTree, StepId};

/// How many steps or calls of one statement are searched for something.
const LOOKAHEAD: usize = 16;

pub type Recorded = (Access, Identity);

#[derive(Clone, Copy)]
pub struct StepCursor<'t> {
    trace: &'t MicrobatTrace,
    /// Never empty.
    steps: &'t [StepId],
    at: usize,
    /// The calls made from this one that have not been replayed yet.
    pending: &'t [CallId],
    /// The lines of the current statement, and where its steps began.
    pub lines: Lines,
    start: usize,
}

impl<'t> StepCursor<'t> {
    pub fn new(trace: &'t MicrobatTrace, calls: &'t CallTree, call: CallId) -> Option<Self> {
        let (steps, pending) = (calls.steps(call), calls.callees(call));
        (!steps.is_empty()).then_some(Self {
            trace,
            steps,
            at: 0,
            pending,
            lines: Lines::default(),
            start: 0,
        })
    }

    pub fn step(&self) -> StepId {
        self.steps[self.at]
    }

    pub fn line(&self) -> u32 {
        self.trace.site_of(self.step()).line
    }

    pub fn last_step(&self) -> StepId {
        self.steps[self.steps.len() - 1]
    }

    /// Whether there was another step.
    pub fn advance(&mut self) -> bool {
        let has_more = self.at + 1 < self.steps.len();
        self.at += usize::from(has_more);
        has_more
    }

    pub fn begin_statement(&mut self, lines: Lines) {
        (self.lines, self.start) = (lines, self.at);
    }

    fn is_in_statement(&self, step: StepId) -> bool {
        self.lines.contains(self.trace.site_of(step).line)
    }

    /// The current step and the later ones of this statement.
    fn ahead(&self) -> impl Iterator<Item = StepId> {
        let later = self.steps[self.at + 1..].iter().copied().take(LOOKAHEAD);
        std::iter::once(self.step()).chain(later.take_while(|&step| self.is_in_statement(step)))
    }

    /// The first step after this statement. One too far ahead to look for counts as the current.
    pub fn step_after_statement(&self) -> Option<StepId> {
        let count = self.ahead().count();
        if count > LOOKAHEAD { Some(self.step()) } else { self.steps.get(self.at + count).copied() }
    }

    /// The calls that this statement has yet to make, in order.
    pub fn pending_calls(&self) -> impl Iterator<Item = CallId> {
        let last = if self.pending.is_empty() { None } else { self.ahead().last() };
        let pending = self.pending.iter().copied().take(LOOKAHEAD);
        pending.take_while(move |&call| self.trace.calls[call].caller <= last)
    }

    /// Takes the next pending call, and moves to the step that made it.
    pub fn take_call(&mut self) -> Option<CallId> {
        let (&call, rest) = self.pending.split_first()?;
        self.pending = rest;
        while Some(self.step()) < self.trace.calls[call].caller && self.advance() {}
        Some(call)
    }

    /// The next pending call, if the current step made it.
    pub fn call_of_this_step(&self) -> Option<CallId> {
        self.pending
            .first()
            .copied()
            .filter(|&call| self.trace.calls[call].caller <= Some(self.step()))
    }

    /// Moves to the step in which the statement goes on after a call.
    pub fn resume(&mut self) {
        if self.call_of_this_step().is_none() && self.ahead().nth(1).is_some() {
            self.advance();
        }
    }

    /// A write of this statement that is still to come.
    pub fn find_write(&self, wanted: impl Fn(&Access, &Identity) -> bool) -> Option<Recorded> {
        self.ahead().find_map(|step| self.find(self.trace.step(step).writes.clone(), &wanted))
    }

    /// A read of this statement. A recorder may file it under any of the statement's lines.
    pub fn find_read(&self, wanted: impl Fn(&Access, &Identity) -> bool) -> Option<Recorded> {
        let behind = self.steps[self.start..self.at].iter().rev().copied().take(LOOKAHEAD);
        self.ahead()
            .chain(behind)
            .find_map(|step| self.find(self.trace.step(step).reads.clone(), &wanted))
    }

    /// The writes of this statement that are still to come.
    pub fn writes(&self) -> impl Iterator<Item = Access> {
        self.ahead().flat_map(|step| self.trace.writes(step))
    }

    fn find(
        &self,
        range: std::ops::Range<u32>,
        wanted: impl Fn(&Access, &Identity) -> bool,
    ) -> Option<Recorded> {
        let mut accesses = range
            .map(|index| (self.trace.accesses.get(index), self.trace.identities[index as usize]));
        accesses.find(|(access, identity)| wanted(access, identity))
    }
}
