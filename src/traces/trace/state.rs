//! The call stack and the variables of a run, as they stood when a step began.
//!
//! A value that the trace cannot vouch for is [`Value::Unknown`], never a guess.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collections::Collections;
use super::known::{Known, Primitive};

use super::{
    Access, CallId, FieldShape, Location, NodeId, ObjectId, Role, Run, StepId, Symbol, Trace,
    UnseenRun, Value,
};

/// A variable with its value at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub name: Symbol,
    pub type_name: Symbol,
    pub value: Value,
    /// The node that gave it this value, if traced code did.
    pub node: Option<NodeId>,
    pub key: Option<VariableKey>,
}

/// Tells one variable of a run from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VariableKey {
    Local(CallId, Symbol),
    Field(ObjectId, Option<Symbol>, Symbol),
    Static(Option<Symbol>, Symbol),
    Element(ObjectId, u32),
}

/// An access, by the latest step that had begun when it was made, and its index in the trace.
type AccessAt = (StepId, u32);

/// The accesses of each variable, in order.
#[derive(Default)]
pub struct History {
    writes: FxHashMap<VariableKey, Vec<AccessAt>>,
    /// Not those of locals, which only traced code can write.
    reads: FxHashMap<VariableKey, Vec<AccessAt>>,
    library_writes: FxHashMap<ObjectId, Vec<StepId>>,
    /// The objects and arrays that traced code made, and so saw empty.
    made_here: FxHashSet<ObjectId>,
    collections: OnceLock<Collections>,
}

impl History {
    fn new(trace: &Trace) -> Self {
        let mut history = Self::default();
        let overtaken = overtaken_nodes(trace);
        for (id, step) in trace.steps.iter_enumerated() {
            let locate = |index: u32| {
                let access = trace.accesses.get(index);
                let key = key_of(&access, step.call)?;
                let is_shared = !matches!(key, VariableKey::Local(..));
                let later = access.node.filter(|_| is_shared).and_then(|it| overtaken.get(&it));
                Some((key, (later.map_or(id, |&later| later.max(id)), index)))
            };
            for (key, at) in step.writes.clone().filter_map(locate) {
                history.writes.entry(key).or_default().push(at);
            }
            for (key, at) in step.reads.clone().filter_map(locate) {
                if !matches!(key, VariableKey::Local(..)) {
                    history.reads.entry(key).or_default().push(at);
                }
            }
        }
        if !overtaken.is_empty() {
            for accesses in history.writes.values_mut().chain(history.reads.values_mut()) {
                accesses.sort_by_key(|&(step, index)| (step, trace.accesses.get(index).node));
            }
        }
        for &(step, object) in &trace.library_writes {
            history.library_writes.entry(object).or_default().push(step);
        }
        let arrays =
            trace.flow.nodes().map(|it| it.1).filter(|it| matches!(it.role, Role::NewArray { .. }));
        history.made_here = arrays
            .filter_map(|it| it.value.object())
            .chain(trace.new_objects.iter().copied())
            .collect();
        history
    }
}

/// The nodes that a step made after other threads had gone on, as in `total = future.get()`, each
/// with the latest step that had begun by then.
fn overtaken_nodes(trace: &Trace) -> FxHashMap<NodeId, StepId> {
    let (mut overtaken, mut latest) = (FxHashMap::default(), StepId::new(0));
    for node in trace.flow.ids().take_while(|_| trace.threads.len() > 1) {
        let step = trace.flow.step_of(node);
        latest = latest.max(step);
        if step < latest && trace.thread_of(step) != trace.thread_of(latest) {
            overtaken.insert(node, latest);
        }
    }
    overtaken
}

fn key_of(access: &Access, own_call: CallId) -> Option<VariableKey> {
    Some(match access.location {
        Location::Local => VariableKey::Local(own_call, access.name),
        Location::Parameter { call, .. } => VariableKey::Local(call?, access.name),
        Location::Field { object, class } => VariableKey::Field(object?, class, access.name),
        Location::Static { class } => VariableKey::Static(class, access.name),
        Location::Element { array, index } => VariableKey::Element(array?, index),
        Location::Returned => return None,
    })
}

/// The moment at which a step began.
#[derive(Clone, Copy)]
pub struct State<'r> {
    run: &'r Run,
    history: &'r History,
    now: StepId,
}

impl Run {
    pub fn state_at(&self, now: StepId) -> State<'_> {
        State { run: self, history: self.history.get_or_init(|| History::new(&self.trace)), now }
    }
}

impl<'r> State<'r> {
    /// The step that each method on the stack is at, innermost first.
    pub fn stack(&self) -> impl Iterator<Item = StepId> {
        self.run.stack(self.now)
    }

    /// The object whose method a step of the stack runs.
    pub fn this(&self, frame: StepId) -> Option<ObjectId> {
        self.run.trace.calls[self.run.trace.step(frame).call].this
    }

    /// The parameters and locals that are in scope at a step of the stack.
    pub fn locals(&self, frame: StepId) -> Vec<Binding> {
        let trace = &self.run.trace;
        let step = trace.step(frame);
        let scopes = trace.scopes.get(&trace.site_of(frame).method_key()).into_iter().flatten();
        let in_scope = scopes.filter(|scope| scope.instructions.contains(&step.instruction));
        in_scope.map(|scope| self.local(step.call, scope.name, scope.type_name)).collect()
    }

    fn local(&self, call: CallId, name: Symbol, type_name: Symbol) -> Binding {
        let writes = self.history.writes.get(&VariableKey::Local(call, name));
        let (before, after) = self.split(writes);
        // A callback's first step writes its own parameters.
        let parameter = after
            .first()
            .filter(|&&at| matches!(self.access(at).location, Location::Parameter { .. }));
        self.binding(
            VariableKey::Local(call, name),
            name,
            type_name,
            before.last().or(parameter).copied(),
        )
    }

    /// The fields that traced classes declare for an object, those of superclasses first.
    pub fn fields(&self, object: ObjectId) -> Vec<Binding> {
        let fields = self.declared_fields(self.run.trace.objects[object].class, false);
        let bind = |(class, field): (Symbol, &FieldShape)| {
            let key = VariableKey::Field(object, Some(class), field.name);
            let runs = self.runs_with_field(object, class, field);
            let witness = self.witness(key, Some(object), runs);
            let bound = self.binding(key, field.name, field.type_name, witness);
            let is_unset = bound.value == Value::Unknown
                && self.is_unwritten(key, object, runs)
                && (self.history.made_here.contains(&object) || self.is_being_built(object));
            if is_unset {
                Binding { value: default_of(&self.run.trace.symbols[field.type_name]), ..bound }
            } else {
                bound
            }
        };
        fields.into_iter().map(bind).collect()
    }

    /// The runs of unrecorded code that could write a field.
    fn runs_with_field(
        &self,
        object: ObjectId,
        class: Symbol,
        field: &FieldShape,
    ) -> &'r [UnseenRun] {
        let trace = &self.run.trace;
        let superclass = trace.classes.get(&class).and_then(|it| it.superclass);
        let is_record = superclass.is_some_and(|it| &trace.symbols[it] == "java.lang.Record");
        if is_record || field.is_final && trace.symbols[field.name].contains('$') {
            &[]
        } else if field.is_annotated && !self.history.made_here.contains(&object) {
            &trace.escapes.runs
        } else {
            trace.escapes.runs_with(object)
        }
    }

    /// The static fields of a class and its superclasses.
    pub fn statics(&self, class: Symbol) -> Vec<Binding> {
        let bind = |(class, field): (Symbol, &FieldShape)| {
            let key = VariableKey::Static(Some(class), field.name);
            // Reflection needs no object to get at a static field.
            let escapes = &self.run.trace.escapes;
            let runs = match (field.is_final, field.is_annotated) {
                (true, _) => &[][..],
                (false, true) => &escapes.runs,
                (false, false) => &escapes.reflective_runs,
            };
            let bound =
                self.binding(key, field.name, field.type_name, self.witness(key, None, runs));
            if bound.value == Value::Unknown {
                Binding { value: field.constant, ..bound }
            } else {
                bound
            }
        };
        self.declared_fields(Some(class), true).into_iter().map(bind).collect()
    }

    /// `None` if the trace does not show what the element held.
    pub fn element(&self, array: ObjectId, index: u32) -> Option<Binding> {
        let key = VariableKey::Element(array, index);
        let runs = self.run.trace.escapes.runs_with(array);
        let Some(witness) = self.witness(key, Some(array), runs) else {
            let is_fresh =
                self.history.made_here.contains(&array) && self.is_unwritten(key, array, runs);
            let class = self.run.trace.objects[array].class.filter(|_| is_fresh)?;
            // The rows of `new int[2][3]` come into being with it.
            let element =
                self.run.trace.symbols[class].strip_suffix("[]").filter(|it| !it.ends_with(']'))?;
            return Some(Binding {
                value: default_of(element),
                ..self.binding(key, class, class, None)
            });
        };
        let Access { name, type_name, .. } = self.access(witness);
        Some(self.binding(key, name, type_name, Some(witness)))
    }

    /// The field that an access was to, with the value that it has now.
    pub fn field_of(&self, access: Access) -> Option<Binding> {
        let (all, key) = match access.location {
            Location::Field { object: Some(object), class } => {
                (self.fields(object), VariableKey::Field(object, class, access.name))
            }
            Location::Static { class: Some(class) } => {
                (self.statics(class), VariableKey::Static(Some(class), access.name))
            }
            _ => return None,
        };
        all.into_iter().find(|it| it.key == Some(key))
    }

    pub fn collections(&self) -> &'r Collections {
        self.history.collections.get_or_init(|| Collections::new(&self.run.trace))
    }

    pub fn last_write(&self, key: VariableKey) -> Option<Binding> {
        let &write = self.split(self.history.writes.get(&key)).0.last()?;
        Some(self.binding(key, self.access(write).name, self.access(write).type_name, Some(write)))
    }

    /// The steps that write a variable, from this one on.
    pub fn later_writes(&self, key: VariableKey) -> impl Iterator<Item = StepId> + use<'r> {
        let state = *self;
        self.split(self.history.writes.get(&key)).1.iter().map(move |&write| state.step_of(write))
    }

    /// The step that made a write. A caller writes the parameters.
    fn step_of(&self, write: AccessAt) -> StepId {
        let trace = &self.run.trace;
        match self.access(write).node {
            Some(node) if !trace.step(write.0).writes.contains(&write.1) => {
                trace.flow.step_of(node)
            }
            _ => write.0,
        }
    }

    fn is_unwritten(&self, key: VariableKey, owner: ObjectId, runs: &[UnseenRun]) -> bool {
        let by_library = self.history.library_writes.get(&owner).and_then(|it| it.first());
        self.last_write(key).is_none()
            && by_library.is_none_or(|&step| step >= self.now)
            && runs.first().is_none_or(|it| it.step >= self.now)
    }

    /// A framework that made an object may set its fields once the constructor has returned.
    fn is_being_built(&self, object: ObjectId) -> bool {
        let builds =
            |frame| self.this(frame) == Some(object) && self.run.method_of(frame) == "<init>";
        self.now < self.run.trace.steps.next_idx() && self.stack().any(builds)
    }

    fn declared_fields(&self, class: Option<Symbol>, statics: bool) -> Vec<(Symbol, &FieldShape)> {
        let lineage: Vec<_> = self.run.trace.lineage(class).collect();
        let fields = lineage
            .into_iter()
            .rev()
            .flat_map(|(class, shape)| shape.fields.iter().map(move |field| (class, field)));
        fields.filter(|(_, field)| field.is_static == statics).collect()
    }

    /// The access that shows what a variable on the heap holds now: the last one before, or else
    /// the next one if that is a read. Nothing that could write it unseen may lie between.
    fn witness(
        &self,
        key: VariableKey,
        owner: Option<ObjectId>,
        runs: &[UnseenRun],
    ) -> Option<AccessAt> {
        let (writes_before, writes_after) = self.split(self.history.writes.get(&key));
        let (reads_before, reads_after) = self.split(self.history.reads.get(&key));
        // Within a step the writes have the higher indexes, and count as last.
        let last = writes_before.last().max(reads_before.last()).copied();
        let next_write = writes_after.first().map(|&(step, _)| step);
        let next = reads_after
            .first()
            .copied()
            .filter(|&(step, _)| next_write.is_none_or(|write| step < write));

        let changes = owner.and_then(|owner| self.history.library_writes.get(&owner));
        let is_untouched = |from: StepId, to: StepId| {
            changes.is_none_or(|steps| {
                steps.get(steps.partition_point(|&step| step < from)).is_none_or(|&step| step >= to)
            })
        };
        let last = last.filter(|&at| is_untouched(at.0, self.now) && self.is_after(at, runs));
        let next = next.filter(|&at| is_untouched(self.now, at.0 + 1) && self.is_before(at, runs));
        match (last, next) {
            // Something changed it, in a way and at a time that the trace does not show.
            (Some(last), Some(next)) if self.access(last).value != self.access(next).value => None,
            _ => last.or(next),
        }
    }

    /// Whether a past access came after all those runs that are past.
    fn is_after(&self, (step, index): AccessAt, runs: &[UnseenRun]) -> bool {
        let Some(run) = runs[..runs.partition_point(|it| it.step < self.now)].last() else {
            return true;
        };
        let writes = &self.run.trace.step(run.step).writes;
        let is_later_write = writes.contains(&index)
            && run.writes_before < u16::MAX
            && index - writes.start >= run.writes_before.into();
        run.step < step || run.step == step && is_later_write
    }

    /// Whether a read to come is before all those runs that are to come.
    fn is_before(&self, (step, index): AccessAt, runs: &[UnseenRun]) -> bool {
        let Some(run) = runs.get(runs.partition_point(|it| it.step < self.now)) else {
            return true;
        };
        let reads = &self.run.trace.step(run.step).reads;
        let is_earlier_read =
            reads.contains(&index) && index - reads.start < run.reads_before.into();
        run.step > step || run.step == step && is_earlier_read
    }

    /// Those of earlier steps, and the rest.
    fn split<'a>(&self, accesses: Option<&'a Vec<AccessAt>>) -> (&'a [AccessAt], &'a [AccessAt]) {
        let all = accesses.map_or(&[][..], Vec::as_slice);
        all.split_at(all.partition_point(|&(step, _)| step < self.now))
    }

    fn access(&self, (_, index): AccessAt) -> Access {
        self.run.trace.accesses.get(index)
    }

    fn binding(
        &self,
        key: VariableKey,
        name: Symbol,
        type_name: Symbol,
        witness: Option<AccessAt>,
    ) -> Binding {
        let access = witness.map(|witness| self.access(witness));
        let value = access.map_or(Value::Unknown, |it| it.typed_value(&self.run.trace.symbols));
        Binding {
            name,
            type_name,
            value,
            node: access.and_then(|access| access.node),
            key: Some(key),
        }
    }
}

/// What a field or an element holds before its first assignment.
fn default_of(type_name: &str) -> Value {
    Known::default_of(Primitive::named(type_name)).to_value()
}
