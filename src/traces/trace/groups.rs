//! Indexes over a trace: the steps of a call, the calls of a call, the nodes of a step.

use oxc_index::Idx;

use super::{CallId, StepId, Trace};

/// The ids of one table, grouped by a key and ascending in each group.
pub struct Groups<I> {
    starts: Vec<u32>,
    members: Vec<I>,
}

impl<I: Idx> Groups<I> {
    /// `keys` yields the key of each id, and every key is below `count`.
    pub fn new(count: usize, keys: impl Iterator<Item = usize> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        for key in keys.clone() {
            starts[key + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut members = vec![I::from_usize(0); starts[count + 1] as usize];
        for (member, key) in keys.enumerate() {
            let next = &mut starts[key + 1];
            members[*next as usize] = I::from_usize(member);
            *next += 1;
        }
        Self { starts, members }
    }

    pub fn of(&self, key: usize) -> &[I] {
        &self.members[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

pub struct CallTree {
    steps: Groups<StepId>,
    /// By calling call; the calls that nothing traced made come last.
    callees: Groups<CallId>,
    count: usize,
}

impl CallTree {
    pub fn new(trace: &Trace) -> Self {
        let count = trace.calls.len();
        let steps = Groups::new(count, trace.steps.iter().map(|step| step.call.index()));
        let callers = trace.calls.iter().map(|call| call.caller);
        let callers =
            callers.map(|caller| caller.map_or(count, |step| trace.step(step).call.index()));
        Self { steps, callees: Groups::new(count + 1, callers), count }
    }

    pub fn steps(&self, call: CallId) -> &[StepId] {
        self.steps.of(call.index())
    }

    pub fn first_step(&self, call: CallId) -> Option<StepId> {
        self.steps(call).first().copied()
    }

    pub fn callees(&self, call: CallId) -> &[CallId] {
        self.callees.of(call.index())
    }

    pub fn roots(&self) -> &[CallId] {
        self.callees.of(self.count)
    }
}
