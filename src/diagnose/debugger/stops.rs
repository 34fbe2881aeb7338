//! Stepping. No move looks at the steps that it passes over, so it takes as long in any trace.

use super::Debugger;
use crate::base::place::Place;
use crate::traces::trace::{CallId, StepId, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stride {
    Into,
    Over,
    Out,
}

impl Debugger {
    pub fn is_stop(&self, step: StepId) -> bool {
        !self.run.stays_on_line(self.run.around(step).0, step)
    }

    /// The stop at which the line of a step began.
    pub fn stop_of(&self, step: StepId) -> StepId {
        let earlier = self.run.around(step).0.iter().rev().copied();
        [step].into_iter().chain(earlier).find(|&it| self.is_stop(it)).unwrap_or(step)
    }

    /// The test's first line.
    pub fn entry(&self) -> Option<StepId> {
        let test = self.run.test().and_then(|test| self.run.call_of(&test));
        test.and_then(|call| self.run.calls.first_step(call)).or(self
            .run
            .trace
            .main_steps()
            .first()
            .copied())
    }

    /// The first or the last stop of the test's thread.
    pub fn end(&self, direction: Direction) -> Option<StepId> {
        let mut stops = self.run.trace.main_steps().iter().copied().filter(|&it| self.is_stop(it));
        if direction == Direction::Forward { stops.next_back() } else { stops.next() }
    }

    /// The stop at a test's output: in the visit that failed, else in the last one.
    pub fn output(&self, place: Option<&Place>) -> Option<StepId> {
        let (flow, trace) = (self.run.flow(), &self.run.trace);
        let failed = flow.assertions.iter().filter(|it| it.failed).map(|it| it.step);
        let failures: Vec<_> =
            failed.chain(flow.crash.iter().map(|it| flow.node(it.node).step)).collect();
        let at_place = place.and_then(|place| {
            let is_there = |&step: &StepId| {
                let own = self.run.place_of(step);
                (&own.class, own.line) == (&place.class, place.line)
            };
            let mut in_failure = failures.iter().flat_map(|&it| self.run.stack(it));
            let is_on_line = |&step: &StepId| trace.site_of(step).line == place.line;
            let step = in_failure
                .find(is_there)
                .or_else(|| trace.steps.indices().rev().filter(is_on_line).find(is_there))?;
            Some(self.run.visit(step).iter().copied().find(is_on_line).unwrap_or(step))
        });
        at_place
            .or(failures.first().copied())
            .map(|it| self.stop_of(it))
            .or_else(|| self.end(Direction::Forward))
    }

    /// `None` where the thread has no further stop.
    pub fn step(&self, from: StepId, stride: Stride, direction: Direction) -> Option<StepId> {
        let trace = &self.run.trace;
        match (stride, direction) {
            (Stride::Into, Direction::Forward) => {
                std::iter::successors(trace.next_in_thread(from), |&it| trace.next_in_thread(it))
                    .find(|&it| self.is_stop(it))
            }
            (Stride::Into, Direction::Backward) => {
                std::iter::successors(trace.previous_in_thread(from), |&it| {
                    trace.previous_in_thread(it)
                })
                .find(|&it| self.is_stop(it))
            }
            (_, Direction::Forward) => {
                let frames = self.run.stack(from).skip(usize::from(stride == Stride::Out));
                let mut later = frames.flat_map(|frame| self.run.around(frame).1).copied();
                later
                    .find(|&it| self.is_stop(it))
                    .or_else(|| self.run.calls.first_step(self.neighbour(from, direction)?))
            }
            (_, Direction::Backward) => {
                let earlier =
                    self.run.around(from).0.last().copied().filter(|_| stride == Stride::Over);
                let outermost =
                    || self.run.calls.steps(self.neighbour(from, direction)?).last().copied();
                earlier.or(trace.caller_of(from)).or_else(outermost).map(|it| self.stop_of(it))
            }
        }
    }

    /// The next call on a step's thread that no traced code made, such as the test after its set-up.
    fn neighbour(&self, step: StepId, direction: Direction) -> Option<CallId> {
        let (trace, roots) = (&self.run.trace, self.run.calls.roots());
        let own = trace.step(self.run.stack(step).last()?).call;
        let at = roots.partition_point(|&it| it < own);
        let fits = |&call: &CallId| {
            trace.calls[call].thread == trace.thread_of(step)
                && !self.run.calls.steps(call).is_empty()
        };
        match direction {
            Direction::Forward => roots.iter().skip(at + 1).copied().find(fits),
            Direction::Backward => roots[..at].iter().copied().rfind(fits),
        }
    }

    /// Where a thread stands while another is at `now`. `None` before its first step and after its last.
    pub fn position(&self, thread: ThreadId, now: StepId) -> Option<StepId> {
        let steps = &self.run.trace.threads.get(thread)?.steps;
        let begun = steps.partition_point(|&it| it <= now);
        let is_alive = steps.last() >= Some(&now) || self.run.trace.threads[thread].is_main;
        steps.get(begun.checked_sub(1)?).filter(|_| is_alive).map(|&it| self.stop_of(it))
    }
}
