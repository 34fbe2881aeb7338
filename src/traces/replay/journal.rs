//! Writes the trace: steps, their reads and writes, and the nodes of the flow.

use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::lang::jvm::type_name;
use crate::traces::trace::{
    Access, Accesses, Call, CallId, CollectionEdit, Draw, Edge, EdgeKind, Escapes, Flow,
    GlobalWrite, LocalScope, Location, NodeId, ObjectId, Role, Site, SiteId, Step, StepId, Symbol,
    Symbols, Thread, ThreadId, Trace, UnseenRun, Value,
};

/// Half of the ids that fit in an [`Edge`]. The rest is a margin, as the limit is not checked per node.
const MAX_NODES: usize = 1 << 28;
/// What a node, a step or an access costs in units of work. An edge costs 1.
const ENTRY_WORK: usize = 8;

/// A node, or nothing for a value that depends on nothing.
pub type Provenance = Option<NodeId>;

/// The name and type of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub name: Symbol,
    pub type_name: Symbol,
    /// The first letter of the type's descriptor.
    pub letter: u8,
}

pub struct Journal {
    pub symbols: Symbols,
    pub flow: Flow,
    pub new_objects: Vec<ObjectId>,
    pub draws: Vec<Draw>,
    pub global_writes: Vec<GlobalWrite>,
    pub scopes: FxHashMap<[Symbol; 3], Vec<LocalScope>>,
    /// The step, the control and the latest guard that new nodes get.
    pub step: StepId,
    pub control: Provenance,
    pub guard: Provenance,
    /// The kind of the edges to new nodes' operands, where that is not plain data.
    pub edge_kind: Option<EdgeKind>,
    sites: IndexVec<SiteId, Site>,
    steps: IndexVec<StepId, Step>,
    calls: IndexVec<CallId, Call>,
    accesses: Accesses,
    library_writes: Vec<(StepId, ObjectId)>,
    collection_edits: Vec<(StepId, ObjectId, CollectionEdit)>,
    threads: IndexVec<ThreadId, ThreadLog>,
    thread: ThreadId,
    escapes: Escapes,
    work: usize,
    /// Grows as the events are read.
    pub max_work: usize,
}

impl Default for Journal {
    fn default() -> Self {
        let (symbols, flow, scopes, sites, steps, calls, accesses, library_writes, threads) =
            Default::default();
        let (step, thread) = (StepId::new(0), ThreadId::new(0));
        Self {
            symbols,
            flow,
            scopes,
            step,
            control: None,
            guard: None,
            edge_kind: None,
            sites,
            steps,
            calls,
            accesses,
            library_writes,
            collection_edits: Vec::new(),
            new_objects: Vec::new(),
            draws: Vec::new(),
            global_writes: Vec::new(),
            threads,
            thread,
            escapes: Escapes::default(),
            work: 0,
            max_work: usize::MAX,
        }
    }
}

#[derive(Default)]
struct ThreadLog {
    name: String,
    steps: Vec<StepId>,
    /// The accesses of the thread's latest step.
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
            name: self.symbols.intern(name),
            type_name: self.symbols.intern(&type_name(descriptor)),
            letter: descriptor.bytes().next().unwrap_or_default(),
        }
    }

    pub fn add_site(&mut self, site: Site) -> SiteId {
        self.sites.push(site)
    }

    pub fn add_call(&mut self, caller: Option<StepId>) -> CallId {
        self.calls.push(Call { caller, thread: self.thread, this: None })
    }

    pub fn set_this(&mut self, call: CallId, this: Option<ObjectId>) {
        self.calls[call].this = this;
    }

    pub fn add_thread(&mut self, name: String) {
        self.threads.push(ThreadLog { name, ..ThreadLog::default() });
    }

    pub fn switch_to(&mut self, thread: usize) {
        self.thread = ThreadId::new(thread);
    }

    pub fn begin_step(&mut self, site: SiteId, call: CallId, instruction: usize) -> StepId {
        self.end_step();
        let instruction = instruction as u16;
        self.step = self.steps.push(Step { site, call, instruction, reads: 0..0, writes: 0..0 });
        self.threads[self.thread].steps.push(self.step);
        self.charge(ENTRY_WORK);
        self.step
    }

    /// Only the first read of a variable in a step is kept.
    pub fn read(&mut self, location: Location, label: Label, value: Value, node: Provenance) {
        const MAX_COMPARED: usize = 16;
        let reads = &mut self.threads[self.thread].reads;
        let access = access(location, label, value, node);
        let is_same = |earlier: &Access| {
            (earlier.name, earlier.value, earlier.location) == (access.name, access.value, location)
        };
        if !reads.iter().rev().take(MAX_COMPARED).any(is_same) {
            reads.push(access);
        }
        self.charge(ENTRY_WORK);
    }

    pub fn write(&mut self, location: Location, label: Label, value: Value, node: Provenance) {
        self.threads[self.thread].writes.push(access(location, label, value, node));
        self.charge(ENTRY_WORK);
    }

    pub fn node(
        &mut self,
        role: Role,
        value: Value,
        operands: impl IntoIterator<Item = Provenance>,
    ) -> Provenance {
        let (kind, edges_before) =
            (self.edge_kind.unwrap_or(EdgeKind::Data), self.flow.edge_count());
        let edges = operands.into_iter().flatten().map(|operand| Edge::new(kind, operand));
        let node = self.flow.add(self.step, role, value, edges, self.control);
        // Temporary values reach the guard through whatever stores, returns or tests them.
        if !matches!(role, Role::Derived | Role::Constant { .. }) {
            self.link(EdgeKind::Guard, self.guard);
        }
        self.charge(ENTRY_WORK + self.flow.edge_count() - edges_before);
        Some(node)
    }

    /// Gives the newest node one more dependence.
    pub fn link(&mut self, kind: EdgeKind, on: Provenance) {
        if let Some(on) = on {
            self.flow.add_edge(Edge::new(kind, on));
        }
    }

    /// Says that the newest node only hands on the value of this operand.
    pub fn carries(&mut self, operand: Provenance) {
        if let Some(operand) = operand {
            self.flow.mark_carrier(operand);
        }
    }

    /// A node that stands for all of these, and for the control.
    pub fn merge(&mut self, operands: impl IntoIterator<Item = Provenance>) -> Provenance {
        self.node(Role::Derived, Value::Unknown, operands)
    }

    /// Replaces `node` with one that depends on it and on `operands`.
    pub fn extend(
        &mut self,
        node: &mut Provenance,
        operands: impl IntoIterator<Item = Provenance>,
    ) {
        *node = self.merge(operands.into_iter().chain([*node]));
    }

    /// A node that stands for the use of a value as an index.
    pub fn index_use(&mut self, index: Provenance) -> Provenance {
        let edge = Edge::new(EdgeKind::Index, index?);
        self.charge(ENTRY_WORK);
        Some(self.flow.add(self.step, Role::Derived, Value::Unknown, [edge], None))
    }

    /// A node that depends on nothing, not even on what made its step run.
    pub fn uncontrolled(&mut self, role: Role, value: Value) -> Provenance {
        self.charge(ENTRY_WORK);
        Some(self.flow.add(self.step, role, value, [], None))
    }

    pub fn came_from_outside(&mut self, node: Provenance, source: &str) {
        let source = self.symbols.intern(source);
        self.flow.untraced.extend(node.map(|node| (node, source)));
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn latest_site(&self) -> Option<SiteId> {
        self.steps.last().map(|step| step.site)
    }

    pub fn work(&self) -> usize {
        self.work
    }

    pub fn call_of(&self, step: StepId) -> CallId {
        self.steps[step].call
    }

    pub fn library_wrote(&mut self, object: ObjectId) {
        if self.library_writes.last() != Some(&(self.step, object)) {
            self.library_writes.push((self.step, object));
        }
    }

    pub fn edited(&mut self, collection: ObjectId, edit: CollectionEdit) {
        self.collection_edits.push((self.step, collection, edit));
    }

    pub fn escaped(&mut self, object: ObjectId) {
        self.escapes.since.entry(object).or_insert(self.step);
    }

    /// Code that is not recorded has run since this thread's latest access.
    pub fn unseen_code_ran(&mut self, is_reflective: bool) {
        let Some(latest) = self.steps.indices().next_back() else { return };
        let thread = &self.threads[self.thread];
        if let Some(&step) = thread.steps.last() {
            let count = |accesses: &[Access]| u16::try_from(accesses.len()).unwrap_or(u16::MAX);
            let (reads_before, writes_before) = (count(&thread.reads), count(&thread.writes));
            self.escapes.add_run(UnseenRun { step, reads_before, writes_before }, is_reflective);
        }
        // It may have gone on while other threads took steps.
        if thread.steps.last() != Some(&latest) {
            let run = UnseenRun { step: latest, reads_before: 0, writes_before: u16::MAX };
            self.escapes.add_run(run, is_reflective);
        }
    }

    /// Counts work against `max_work`, so that a small damaged file cannot use up time and memory.
    pub fn charge(&mut self, work: usize) {
        self.work = self.work.saturating_add(work);
    }

    pub fn is_full(&self) -> bool {
        self.work > self.max_work || self.flow.node_count() > MAX_NODES
    }

    pub fn finish(mut self, main_thread: Option<usize>) -> Trace {
        for thread in 0..self.threads.len() {
            self.switch_to(thread);
            self.end_step();
        }
        let Self {
            symbols,
            flow,
            scopes,
            sites,
            steps,
            calls,
            accesses,
            mut library_writes,
            mut escapes,
            collection_edits,
            new_objects,
            draws,
            global_writes,
            threads,
            ..
        } = self;
        let threads =
            threads.into_iter().enumerate().map(|(index, ThreadLog { name, steps, .. })| Thread {
                name,
                is_main: main_thread == Some(index),
                steps,
            });
        library_writes.sort_unstable();
        escapes.sort();
        Trace {
            symbols,
            sites,
            threads: threads.collect(),
            steps,
            calls,
            accesses,
            scopes,
            library_writes,
            escapes,
            collection_edits,
            new_objects,
            draws,
            global_writes,
            flow,
            ..Trace::default()
        }
    }

    fn end_step(&mut self) {
        let thread = &mut self.threads[self.thread];
        let Some(&latest) = thread.steps.last() else { return };
        let step = &mut self.steps[latest];
        for (range, pending) in
            [(&mut step.reads, &mut thread.reads), (&mut step.writes, &mut thread.writes)]
        {
            let start = self.accesses.count() as u32;
            pending.drain(..).for_each(|access| self.accesses.push(access));
            *range = start..self.accesses.count() as u32;
        }
    }
}

fn access(location: Location, label: Label, value: Value, node: Provenance) -> Access {
    Access {
        location,
        node,
        name: label.name,
        type_name: label.type_name,
        value: label.typed(value),
    }
}
