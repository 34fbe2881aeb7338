//! Indexes over a trace: the steps of a call, the calls of a call, the nodes of a step.

use crate::trace::{CallId, StepId, Trace};

/// The numbers `0..n`, grouped by a key and ascending in each group.
#[derive(Default)]
pub struct Groups {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    /// `keys` yields the key of each number, and every key is below `count`.
    pub fn new(count: usize, keys: impl Iterator<Item = u32> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        for key in keys.clone() {
            starts[key as usize + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut members = vec![0; starts[count + 1] as usize];
        for (member, key) in (0..).zip(keys) {
            let next = &mut starts[key as usize + 1];
            members[*next as usize] = member;
            *next += 1;
        }
        Self { starts, members }
    }

    pub fn of(&self, key: u32) -> &[u32] {
        &self.members[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

pub struct CallTree {
    steps: Groups,
    /// By calling call; the calls that nothing traced made come last.
    callees: Groups,
    count: CallId,
}

impl CallTree {
    pub fn new(trace: &Trace) -> Self {
        let count = trace.calls.len();
        let steps = Groups::new(count, trace.steps.iter().map(|step| step.call));
        let callers = trace.calls.iter().map(|call| call.caller);
        let callers =
            callers.map(|caller| caller.map_or(count as CallId, |step| trace.step(step).call));
        Self { steps, callees: Groups::new(count + 1, callers), count: count as CallId }
    }

    pub fn steps(&self, call: CallId) -> &[StepId] {
        self.steps.of(call)
    }

    pub fn first_step(&self, call: CallId) -> Option<StepId> {
        self.steps(call).first().copied()
    }

    pub fn callees(&self, call: CallId) -> &[CallId] {
        self.callees.of(call)
    }

    pub fn roots(&self) -> &[CallId] {
        self.callees.of(self.count)
    }
}
