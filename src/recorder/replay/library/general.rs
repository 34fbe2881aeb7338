//! The rule for library calls without a model: the result depends on all that the call was given,
//! and a call that changes an object leaves all of that in it.

use rustc_hash::FxHashSet;

use super::{Call, Model, World};
use crate::recorder::classfile::Member;
use crate::recorder::events::Kind;
use crate::recorder::replay::journal::Source;
use crate::recorder::replay::value::{ObjectId, Slot, Val};

/// Methods that start so change their receiver, as do most that return nothing.
const MUTATORS: &str = "accumulate add append clear compareAnd compute decrement delete drain find \
    flip getAnd increment insert lookingAt matches merge next offer poll pop push put read region \
    remove replace reset retain reverse set skip take update use write";
const PURE_PROCEDURES: &str = "await close ensureCapacity flush forEach getChars ifPresent join \
    notify printStackTrace trimToSize wait";
/// These write into a buffer that they are passed.
const FILLERS: &str = "append drainTo getBytes getChars nextBytes read toChars transferTo writeTo";
/// These, when static and without a result, move the elements of an array or a list.
const REARRANGERS: &str =
    "copy fill parallel replaceAll reverse rotate setAll shift shuffle sort swap";

/// Whether a name starts with one of these words.
pub fn starts_with_any(name: &str, words: &str) -> bool {
    words.split(' ').any(|word| name.starts_with(word))
}

pub fn mutates(method: Member<'_>) -> bool {
    starts_with_any(method.name, MUTATORS)
        || (method.descriptor.ends_with(")V") && !starts_with_any(method.name, PURE_PROCEDURES))
}

impl<'p> World<'p> {
    pub(super) fn general_call(&mut self, call: &Call<'p>, result: Val) -> Source {
        let Member { owner, name, .. } = call.member;
        match (owner, name) {
            ("java/lang/Object" | "java/lang/Enum" | "java/lang/Record", "<init>") => return None,
            ("java/util/Objects", "requireNonNull") => return call.argument_or_receiver().node,
            (_, "getClass") => return self.derive(result, [call.receiver().node]).node,
            _ if self.reset(call) => return call.receiver().node,
            _ => {}
        }
        let mut inputs = self.inputs(call);
        inputs.push(self.stubbed(call, result));
        let node = self.derive(result, inputs).node;
        self.fill_arguments(call, node);
        let Some(receiver) = self.heap.mutable(call.receiver().val) else { return node };
        if call.is_constructor() {
            let arguments = call.parameters().iter().filter_map(|it| self.heap.mutable(it.val));
            let wrapped =
                arguments.filter(|id| self.heap.object(*id).kind == Kind::Plain).collect();
            self.heap.parts_mut(receiver).wrapped = wrapped;
            self.heap.parts_mut(receiver).state = node;
            return call.receiver().node;
        }
        let is_fluent = result == call.receiver().val;
        if (is_fluent || mutates(call.member)) && !self.is_mock(call) {
            self.change(receiver, node);
        }
        if name == "length" {
            self.heap.parts_mut(receiver).outcome = Some(Slot { val: result, node });
        }
        if is_fluent { call.receiver().node } else { node }
    }

    /// All that a call was given, and what its callbacks returned.
    pub(super) fn inputs(&mut self, call: &Call<'p>) -> Vec<Source> {
        let owner = call.member.owner;
        // Other libraries may read fields by reflection, as serialisers do.
        let reflects = owner.starts_with("java/lang/reflect/")
            || owner.starts_with("java/io/Object")
            || !(owner.starts_with("java/") || owner.starts_with('[') || self.is_mock(call));
        let only_sizes = call.is_constructor() && call.takes_index() && is_builder(owner);
        let mut inputs: Vec<Source> =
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

    /// Leaves a call's inputs in an object, and in those that it wraps.
    pub(super) fn change(&mut self, object: ObjectId, inputs: Source) {
        let (mut pending, mut seen) = (vec![object], FxHashSet::default());
        while let Some(id) = pending.pop() {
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
    fn reset(&mut self, call: &Call<'p>) -> bool {
        let Some(id) = self.heap.mutable(call.receiver().val) else { return false };
        let Member { owner, name, .. } = call.member;
        let is_cell = owner.contains("/atomic/") || owner.ends_with("ThreadLocal");
        let last_length = self.heap.parts(id).outcome.and_then(|length| length.node);
        let kept = match (name, call.parameters()) {
            ("set" | "lazySet", &[new]) if is_cell => self.contents(new),
            ("setLength", [length]) if is_builder(owner) && length.val == Val::Int(0) => Vec::new(),
            ("delete", [start, end]) if start.val == Val::Int(0) && end.node == last_length => {
                Vec::new()
            }
            _ => return false,
        };
        self.heap.parts_mut(id).state = self.journal.merge(kept);
        true
    }

    fn fill_arguments(&mut self, call: &Call<'p>, inputs: Source) {
        let Member { owner, name, .. } = call.member;
        let is_procedure = !call.has_receiver && call.signature.result == "V";
        let is_rearranger = is_procedure && starts_with_any(name, REARRANGERS);
        let is_filler = starts_with_any(name, FILLERS);
        for (argument, declared) in call.parameters().iter().zip(&call.signature.parameters) {
            let is_buffer = declared.len() == 2 || is_builder(declared.trim_end_matches(';'));
            let fills = match self.heap.kind(argument.val) {
                _ if owner.starts_with("java/io/Print")
                    || is_builder(owner) && name != "getChars" =>
                {
                    false
                }
                Kind::Array | Kind::List | Kind::Collection if is_rearranger => true,
                _ => is_filler && (is_buffer || declared.ends_with("Stream;") || name == "drainTo"),
            };
            if let Some(id) = self.heap.mutable(argument.val).filter(|_| fills) {
                self.change(id, inputs);
            }
        }
    }

    /// A method of the project's that ran no traced code has been replaced.
    fn is_mock(&self, call: &Call<'p>) -> bool {
        call.has_receiver
            && (self.heap.class_name(call.receiver().val, &self.journal.texts).contains("Mock")
                || self.program.resolve(call.member).is_some())
    }

    /// Links what a mock returns to the stubbing that supplied it.
    fn stubbed(&mut self, call: &Call<'p>, result: Val) -> Source {
        if ["thenReturn", "willReturn", "doReturn", "andReturn"].contains(&call.member.name) {
            for &argument in call.parameters() {
                for value in self.members(argument).items.into_iter().chain([argument]) {
                    self.stubs.insert(self.heap.key(value.val), value.node);
                }
            }
        }
        let stub = self.stubs.get(&self.heap.key(result)).copied();
        stub.filter(|_| self.is_mock(call)).flatten()
    }

    /// What a library call's exception depends on, and the bad index or null reference if any.
    pub fn blame(&mut self, call: &Call<'p>, thrown: Val) -> (Vec<Source>, Option<Val>) {
        let class = self.heap.class_name(thrown, &self.journal.texts);
        let (is_null, is_empty) = (
            class == "java.lang.NullPointerException",
            class.ends_with("NoSuchElementException") || class.ends_with("EmptyStackException"),
        );
        let is_bad_index = self.is_bad_index(thrown);
        let null = call.arguments.iter().find(|argument| argument.val == Val::Null);
        if let Some(null) = null.filter(|_| is_null && !call.threw()) {
            return (vec![null.node], Some(Val::Null));
        }
        let numbers = call.parameters().iter().filter_map(|argument| argument.val.int());
        // A negative index is bad, else the greatest.
        let index = numbers.max_by_key(|number| *number as u32).filter(|_| is_bad_index);
        let is_extent = is_bad_index || is_empty || call.member.name == "orElseThrow";
        let sources = match self.heap.model(call.receiver().val) {
            Model::Cursor(cursor) if is_extent => vec![cursor.shape],
            Model::Sequence(_) | Model::View(..) | Model::Optional(_)
                if is_extent && !is_bad_index =>
            {
                let shape = self.members(call.receiver()).shape;
                call.arguments.iter().map(|argument| argument.node).chain([shape]).collect()
            }
            Model::Future(_) => self.contents(call.receiver()),
            _ => self.inputs(call),
        };
        let own = self.contents(Slot { val: thrown, node: None });
        (sources.into_iter().chain(own).collect(), index.map(Val::Int))
    }

    pub fn is_bad_index(&self, thrown: Val) -> bool {
        self.heap.class_name(thrown, &self.journal.texts).ends_with("IndexOutOfBoundsException")
    }
}

fn is_builder(class: &str) -> bool {
    class.ends_with("java/lang/StringBuilder") || class.ends_with("java/lang/StringBuffer")
}
