//! Writes the trace: steps, their reads and writes, and the nodes of the flow.

use crate::recorder::classfile::type_name;
use crate::trace::{
    Access, Call, CallId, Flow, NodeId, Role, Site, SiteId, Step, StepId, Text, Texts, Thread,
    Trace, Value, Variable,
};

/// A few gigabytes of memory.
const MAX_WORK: usize = 400_000_000;
/// The work of a node, a step or an access, where an operand is 1.
const ENTRY_WORK: usize = 8;

/// A node, or nothing for a value that depends on nothing.
pub type Source = Option<NodeId>;

/// The name and type of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub name: Text,
    pub type_name: Text,
    /// The first letter of the type's descriptor.
    pub letter: u8,
}

#[derive(Default)]
pub struct Journal {
    pub texts: Texts,
    pub flow: Flow,
    /// The step and the control that new nodes get.
    pub step: StepId,
    pub control: Source,
    sites: Vec<Site>,
    /// In the order they began, whatever their thread.
    steps: Vec<Step>,
    calls: Vec<Call>,
    accesses: Vec<Access>,
    threads: Vec<ThreadLog>,
    thread: usize,
    work: usize,
}

#[derive(Default)]
struct ThreadLog {
    name: String,
    steps: Vec<StepId>,
    /// Those of the latest step.
    reads: Vec<Access>,
    writes: Vec<Access>,
}

impl Label {
    /// The stack holds booleans and chars as ints.
    pub fn typed(self, value: Value) -> Value {
        typed(value, self.letter)
    }
}

pub fn typed(value: Value, letter: u8) -> Value {
    match (value, letter) {
        (Value::Int(number), b'Z') => Value::Bool(number != 0),
        (Value::Int(number), b'C') => Value::Char(number as u16),
        _ => value,
    }
}

impl Journal {
    pub fn label(&mut self, name: &str, descriptor: &str) -> Label {
        Label {
            name: self.texts.intern(name),
            type_name: self.texts.intern(&type_name(descriptor)),
            letter: descriptor.bytes().next().unwrap_or_default(),
        }
    }

    pub fn add_site(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        self.sites.len() as SiteId - 1
    }

    pub fn add_call(&mut self, caller: Option<StepId>) -> CallId {
        self.calls.push(Call { caller });
        self.calls.len() as CallId - 1
    }

    pub fn add_thread(&mut self, name: String) {
        self.threads.push(ThreadLog { name, ..ThreadLog::default() });
    }

    pub fn switch_to(&mut self, thread: usize) {
        self.thread = thread;
    }

    pub fn begin_step(&mut self, site: SiteId, call: CallId) -> StepId {
        self.end_step();
        self.step = self.steps.len() as StepId;
        self.steps.push(Step { site, call, reads: 0..0, writes: 0..0 });
        self.threads[self.thread].steps.push(self.step);
        self.charge(ENTRY_WORK);
        self.step
    }

    /// Only the first read of a variable in a step is kept.
    pub fn read(&mut self, variable: Variable, label: Label, value: Value) {
        const MAX_COMPARED: usize = 16;
        let reads = &mut self.threads[self.thread].reads;
        let access = access(variable, label, value);
        let is_same =
            |earlier: &Access| (earlier.name, earlier.value) == (access.name, access.value);
        if !reads.iter().rev().take(MAX_COMPARED).any(is_same) {
            reads.push(access);
        }
        self.charge(ENTRY_WORK);
    }

    pub fn write(&mut self, variable: Variable, label: Label, value: Value) {
        self.threads[self.thread].writes.push(access(variable, label, value));
        self.charge(ENTRY_WORK);
    }

    pub fn node(
        &mut self,
        role: Role,
        value: Value,
        operands: impl IntoIterator<Item = Source>,
    ) -> Source {
        let operands = operands.into_iter().flatten();
        let node = self.flow.add(self.step, role, value, operands, self.control);
        self.charge(ENTRY_WORK + self.flow.operands(node).len());
        Some(node)
    }

    /// A node that stands for all of these, and for the control.
    pub fn merge(&mut self, operands: impl IntoIterator<Item = Source>) -> Source {
        self.node(Role::Derived, Value::Unknown, operands)
    }

    /// Adds to what a long-lived node stands for.
    pub fn extend(&mut self, node: &mut Source, operands: impl IntoIterator<Item = Source>) {
        *node = self.merge(operands.into_iter().chain([*node]));
    }

    /// A literal index only picks an element, and is no input.
    pub fn unless_constant(&self, source: Source) -> Source {
        source.filter(|node| !matches!(self.flow.node(*node).role, Role::Constant { .. }))
    }

    /// Counts work that a small file could otherwise ask for without end.
    pub fn charge(&mut self, work: usize) {
        self.work = self.work.saturating_add(work);
    }

    pub fn is_full(&self) -> bool {
        self.work > MAX_WORK
    }

    /// Sorts the steps by thread, as the model has them.
    pub fn finish(mut self, main_thread: Option<usize>) -> Trace {
        let mut threads = Vec::new();
        let mut steps = Vec::with_capacity(self.steps.len());
        let mut new_ids = vec![0; self.steps.len()];
        for index in 0..self.threads.len() {
            self.switch_to(index);
            self.end_step();
            let ThreadLog { name, steps: own, .. } = std::mem::take(&mut self.threads[index]);
            let first = steps.len() as StepId;
            for old in own {
                new_ids[old as usize] = steps.len() as StepId;
                steps.push(self.steps[old as usize].clone());
            }
            let is_main = main_thread == Some(index);
            threads.push(Thread { name, is_main, steps: first..steps.len() as StepId });
        }
        let Self { texts, mut flow, sites, mut calls, accesses, .. } = self;
        flow.renumber_steps(|old| new_ids[old as usize]);
        for caller in calls.iter_mut().filter_map(|call| call.caller.as_mut()) {
            *caller = new_ids[*caller as usize];
        }
        Trace {
            texts,
            sites,
            threads,
            steps,
            calls,
            accesses,
            flow: Some(flow),
            ..Trace::default()
        }
    }

    fn end_step(&mut self) {
        let thread = &mut self.threads[self.thread];
        let Some(&latest) = thread.steps.last() else { return };
        let step = &mut self.steps[latest as usize];
        for (range, pending) in
            [(&mut step.reads, &mut thread.reads), (&mut step.writes, &mut thread.writes)]
        {
            let start = self.accesses.len() as u32;
            self.accesses.append(pending);
            *range = start..self.accesses.len() as u32;
        }
    }
}

fn access(variable: Variable, label: Label, value: Value) -> Access {
    Access { variable, name: label.name, type_name: label.type_name, value: label.typed(value) }
}
