//! The rule for library calls without a model: the result depends on all that the call was given,
//! and so does, from then on, any object that the call changes.

use rustc_hash::FxHashSet;

use super::{Model, PendingCall, ShadowState};
use crate::lang::frameworks::chains::sends_request;
use crate::lang::frameworks::library::{FILLERS, REARRANGERS, is_builder, mutates, reads_outside};
use crate::lang::jvm::Member;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{ObjectId, ObjectKind};

impl<'p> ShadowState<'p> {
    pub(super) fn general_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> Provenance {
        let Member { owner, name, .. } = call.member;
        match (owner, name) {
            ("java/lang/Object" | "java/lang/Enum" | "java/lang/Record", "<init>") => return None,
            ("java/util/Objects", "requireNonNull") => return call.argument_or_receiver().node,
            (_, "getClass") => return self.derive(result, [call.receiver().node]).node,
            _ if self.reset(call) => return call.receiver().node,
            _ => {}
        }
        let mut inputs = self.inputs(call);
        let stub = self.mock_call(call, result);
        inputs.push(stub);
        if sends_request(call.member) {
            let passed = call
                .callbacks
                .iter()
                .flat_map(|callback| callback.arguments.iter().skip(1).chain([&callback.result]));
            inputs.extend(passed.flat_map(|&argument| self.everything_in(argument)));
        }
        let picks = owner == "java/util/Collections" && matches!(name, "max" | "min");
        let picked = if picks { self.only_one_with(result, &inputs) } else { None };
        let node = self.derive(result, inputs).node;
        self.journal.carries(picked);
        if stub.is_none() && reads_outside(owner, name) {
            let class = owner.rsplit('/').next().unwrap_or(owner);
            let source = if call.is_constructor() {
                format!("a {class}")
            } else {
                format!("{class}.{name}")
            };
            self.journal.came_from_outside(node, &source);
        }
        self.fill_arguments(call, node);
        let Some(receiver) = self.heap.mutable(call.receiver().val) else { return node };
        if call.is_constructor() {
            let arguments = call.parameters().iter().filter_map(|it| self.heap.mutable(it.val));
            let wrapped =
                arguments.filter(|id| self.heap.object(*id).kind == ObjectKind::Plain).collect();
            self.heap.parts_mut(receiver).wrapped = wrapped;
            self.heap.parts_mut(receiver).state = node;
            return call.receiver().node;
        }
        let is_fluent = result == call.receiver().val;
        if (is_fluent || mutates(name, call.member.descriptor)) && !self.is_mock(call) {
            self.change(receiver, node);
        }
        // Kept so that `reset` recognises `delete(0, length())`.
        if name == "length" && is_builder(owner) {
            self.heap.parts_mut(receiver).outcome = Some(ShadowValue { val: result, node });
        }
        if is_fluent { call.receiver().node } else { node }
    }

    /// The node that has this value, unless several have.
    fn only_one_with(&self, val: JvmValue, nodes: &[Provenance]) -> Provenance {
        let value = self.heap.value(val);
        let mut equal =
            nodes.iter().flatten().filter(|&&it| self.journal.flow.node(it).value == value);
        equal.next().copied().filter(|_| equal.next().is_none())
    }

    /// All that a call was given, and what its callbacks returned.
    pub(super) fn inputs(&mut self, call: &PendingCall<'p>) -> Vec<Provenance> {
        let owner = call.member.owner;
        // Other libraries may read fields by reflection, as serialisers do.
        let reflects = owner.starts_with("java/lang/reflect/")
            || owner.starts_with("java/io/Object")
            || !(owner.starts_with("java/") || owner.starts_with('[') || self.is_mock(call));
        let only_sizes = call.is_constructor() && call.takes_index() && is_builder(owner);
        let mut inputs: Vec<Provenance> =
            call.callback_results().chain(call.via.iter().copied()).collect();
        for &argument in call.arguments.iter().filter(|_| !only_sizes) {
            inputs.extend(if reflects {
                self.everything_in(argument)
            } else {
                self.contents(argument)
            });
        }
        inputs
    }

    /// Makes an object, and those that it wraps, depend on the inputs of a call that changed it.
    pub(super) fn change(&mut self, object: ObjectId, inputs: Provenance) {
        let (mut pending, mut seen) = (vec![object], FxHashSet::default());
        while let Some(id) = pending.pop() {
            self.journal.library_wrote(id);
            let parts = self.heap.parts_mut(id);
            parts.state = inputs;
            parts.elements.clear();
            if let Model::Sequence(list) = &mut parts.model {
                list.is_ordered = false;
            }
            pending.extend(parts.wrapped.iter().filter(|inner| seen.insert(**inner)));
        }
        self.journal.charge(seen.len());
    }

    /// Applies a call that discards what its receiver held, if this is one.
    fn reset(&mut self, call: &PendingCall<'p>) -> bool {
        let Some(id) = self.heap.mutable(call.receiver().val) else { return false };
        let Member { owner, name, .. } = call.member;
        let is_cell = owner.contains("/atomic/") || owner.ends_with("ThreadLocal");
        let last_length = self.heap.parts(id).outcome.and_then(|length| length.node);
        let kept = match (name, call.parameters()) {
            ("set" | "lazySet", &[new]) if is_cell => self.contents(new),
            ("setLength", [length]) if is_builder(owner) && length.val == JvmValue::Int(0) => {
                Vec::new()
            }
            ("delete", [start, end])
                if start.val == JvmValue::Int(0) && end.node == last_length =>
            {
                Vec::new()
            }
            _ => return false,
        };
        self.heap.parts_mut(id).state = self.journal.merge(kept);
        true
    }

    fn fill_arguments(&mut self, call: &PendingCall<'p>, inputs: Provenance) {
        let Member { owner, name, .. } = call.member;
        let is_procedure = !call.has_receiver && call.signature.result == "V";
        let is_rearranger = is_procedure && REARRANGERS.matches(name);
        let is_filler = FILLERS.matches(name);
        for (argument, declared) in call.parameters().iter().zip(&call.signature.parameters) {
            // A descriptor of two letters is an array of primitives, such as `[B`.
            let is_buffer = declared.len() == 2 || is_builder(declared.trim_end_matches(';'));
            let fills = match self.heap.kind(argument.val) {
                _ if owner.starts_with("java/io/Print")
                    || is_builder(owner) && name != "getChars" =>
                {
                    false
                }
                ObjectKind::Array | ObjectKind::List | ObjectKind::Collection if is_rearranger => {
                    true
                }
                _ => is_filler && (is_buffer || declared.ends_with("Stream;") || name == "drainTo"),
            };
            if let Some(id) = self.heap.mutable(argument.val).filter(|_| fills) {
                self.change(id, inputs);
            }
        }
    }

    /// What a library call's exception depends on, and the bad index or null reference if any.
    pub fn blame(
        &mut self,
        call: &PendingCall<'p>,
        thrown: JvmValue,
    ) -> (Vec<Provenance>, Option<JvmValue>) {
        let class = self.heap.class_name(thrown, &self.journal.symbols);
        let (is_null, is_empty) = (
            class == "java.lang.NullPointerException",
            class.ends_with("NoSuchElementException") || class.ends_with("EmptyStackException"),
        );
        let is_bad_index = self.is_bad_index(thrown);
        let null = call.arguments.iter().find(|argument| argument.val == JvmValue::Null);
        if let Some(null) = null.filter(|_| is_null && !call.threw()) {
            return (vec![null.node], Some(JvmValue::Null));
        }
        let numbers = call.parameters().iter().filter_map(|argument| argument.val.int());
        // Blame a negative argument if there is one, else the greatest. The cast orders them so.
        let index = numbers.max_by_key(|number| *number as u32).filter(|_| is_bad_index);
        let is_extent = is_bad_index || is_empty || call.member.name == "orElseThrow";
        let sources = match self.heap.model(call.receiver().val) {
            Model::Iterator(iterator) if is_extent => vec![iterator.shape],
            Model::Sequence(_) | Model::View(..) | Model::Optional(_)
                if is_extent && !is_bad_index =>
            {
                let shape = self.members(call.receiver()).shape;
                call.arguments.iter().map(|argument| argument.node).chain([shape]).collect()
            }
            Model::Future(_) => self.contents(call.receiver()),
            _ => self.inputs(call),
        };
        let own = self.contents(ShadowValue { val: thrown, node: None });
        (sources.into_iter().chain(own).collect(), index.map(JvmValue::Int))
    }

    pub fn is_bad_index(&self, thrown: JvmValue) -> bool {
        self.heap.class_name(thrown, &self.journal.symbols).ends_with("IndexOutOfBoundsException")
    }
}
