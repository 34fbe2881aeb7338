//! The call stack and the variables of a run, as they stood when a step began.
//!
//! A value that the trace cannot vouch for is [`Value::Unknown`], never a guess.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collections::Collections;
use super::known::{Known, Primitive};

use super::{
    Access, CallId, FieldShape, Location, NodeId, ObjectId, Role, Run, StepId, Symbol, Trace, Value,
};

/// Deeper than any real hierarchy, and an end to a circular one.
const MAX_ANCESTORS: usize = 50;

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

/// An access, by its step and its index in the trace.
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
        for (id, step) in trace.steps.iter_enumerated() {
            let key = |index: u32| Some((key_of(&trace.accesses.get(index), step.call)?, index));
            for (key, index) in step.writes.clone().filter_map(key) {
                history.writes.entry(key).or_default().push((id, index));
            }
            for (key, index) in step.reads.clone().filter_map(key) {
                if !matches!(key, VariableKey::Local(..)) {
                    history.reads.entry(key).or_default().push((id, index));
                }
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
            let bound =
                self.binding(key, field.name, field.type_name, self.witness(key, Some(object)));
            let is_unset = bound.value == Value::Unknown
                && self.is_unwritten(key, object)
                && (self.history.made_here.contains(&object) || self.is_being_built(object));
            if is_unset {
                Binding { value: default_of(&self.run.trace.symbols[field.type_name]), ..bound }
            } else {
                bound
            }
        };
        fields.into_iter().map(bind).collect()
    }

    /// The static fields of a class and its superclasses.
    pub fn statics(&self, class: Symbol) -> Vec<Binding> {
        let bind = |(class, field): (Symbol, &FieldShape)| {
            let key = VariableKey::Static(Some(class), field.name);
            let bound = self.binding(key, field.name, field.type_name, self.witness(key, None));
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
        let Some(witness) = self.witness(key, Some(array)) else {
            let is_fresh = self.history.made_here.contains(&array) && self.is_unwritten(key, array);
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

    pub fn collections(&self) -> &'r Collections {
        self.history.collections.get_or_init(|| Collections::new(&self.run.trace))
    }

    pub fn last_write(&self, key: VariableKey) -> Option<Binding> {
        let &write = self.split(self.history.writes.get(&key)).0.last()?;
        Some(self.binding(key, self.access(write).name, self.access(write).type_name, Some(write)))
    }

    /// The steps that write a variable, from this one on.
    pub fn later_writes(&self, key: VariableKey) -> impl Iterator<Item = StepId> + use<'r> {
        self.split(self.history.writes.get(&key)).1.iter().map(|it| it.0)
    }

    fn is_unwritten(&self, key: VariableKey, owner: ObjectId) -> bool {
        let by_library = self.history.library_writes.get(&owner).and_then(|it| it.first());
        self.last_write(key).is_none() && by_library.is_none_or(|&step| step >= self.now)
    }

    /// A framework that made an object may set its fields once the constructor has returned.
    fn is_being_built(&self, object: ObjectId) -> bool {
        let builds =
            |frame| self.this(frame) == Some(object) && self.run.method_of(frame) == "<init>";
        self.now < self.run.trace.steps.next_idx() && self.stack().any(builds)
    }

    fn declared_fields(&self, class: Option<Symbol>, statics: bool) -> Vec<(Symbol, &FieldShape)> {
        let find = |class: Option<Symbol>| self.run.trace.classes.get_key_value(&class?);
        let lineage = std::iter::successors(find(class), |(_, shape)| find(shape.superclass));
        let lineage: Vec<_> = lineage.take(MAX_ANCESTORS).collect();
        let fields = lineage
            .into_iter()
            .rev()
            .flat_map(|(&class, shape)| shape.fields.iter().map(move |field| (class, field)));
        fields.filter(|(_, field)| field.is_static == statics).collect()
    }

    /// The access that shows what a variable on the heap holds now: the last one before, or else
    /// the next one if that is a read. Library code must not have had the variable in between.
    fn witness(&self, key: VariableKey, owner: Option<ObjectId>) -> Option<AccessAt> {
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
        let last = last.filter(|&(step, _)| is_untouched(step, self.now));
        let next = next.filter(|&(step, _)| is_untouched(self.now, step + 1));
        match (last, next) {
            // Reflection changed it, at a time that the trace does not show.
            (Some(last), Some(next)) if self.access(last).value != self.access(next).value => None,
            _ => last.or(next),
        }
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
