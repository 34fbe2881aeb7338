//! Summaries of library code, which the trace does not show.
//!
//! Collections are followed element by element. Any other object has one state, which depends on
//! the arguments of every call that changed it.

mod collections;
mod iteration;
mod statics;
mod values;

use super::heap::{Array, HeapIndex, InferredKind, Tracked};
use super::interpreter::{Eval, Interpreter, SourceFrame, Thrown};
use super::ir::{CallExpr, Expr};
use crate::lang::frameworks::library::{FLUENT_MUTATORS, MUTATORS, WAITERS, is_immutable};
use crate::traces::trace::known::Known;
use crate::traces::trace::{NodeId, Symbol};

/// One call of a library method.
pub struct LibraryCall<'a> {
    pub name: &'a str,
    pub arguments: &'a [Tracked],
    /// Whether the first argument is written as a literal, which as an index is no input.
    pub starts_with_literal: bool,
}

impl Interpreter<'_> {
    pub fn library_call(
        &mut self,
        frame: &mut SourceFrame,
        call: &CallExpr,
        receiver: Option<Tracked>,
        arguments: &[Tracked],
    ) -> Eval {
        let name = self.text(call.name).to_owned();
        let starts_with_literal = matches!(call.arguments.first(), Some(Expr::Literal { .. }));
        let invocation = LibraryCall { name: &name, arguments, starts_with_literal };
        let (class, receiver) = match receiver {
            Some(Tracked { known: Known::Type(class), .. }) => {
                (self.text(class).rsplit('.').next().map(str::to_owned), None)
            }
            // An inherited method, such as `add` in a subclass of ArrayList.
            None if self.program.static_importers(frame.method.class, &name).is_empty() => {
                (None, Some(frame.this))
            }
            other => (None, other),
        };
        let everything: Vec<Tracked> = receiver.iter().chain(arguments).copied().collect();
        if frame.will_throw {
            let seen = self.merge_contents(&everything);
            self.may_throw(frame, seen);
        }
        let summary = match receiver {
            Some(receiver) => self.collection_call(receiver, &invocation),
            None => self.static_call(frame, class.as_deref().unwrap_or_default(), &invocation),
        };
        self.hint = None;
        if let Some(result) = summary {
            // The collection may have called `hashCode` and `equals` of its keys.
            self.replay_callbacks(frame, None);
            return Ok(result);
        }
        self.opaque_call(frame, call, receiver, &invocation, &everything)
    }

    fn opaque_call(
        &mut self,
        frame: &mut SourceFrame,
        call: &CallExpr,
        receiver: Option<Tracked>,
        invocation: &LibraryCall,
        everything: &[Tracked],
    ) -> Eval {
        let empties = match (invocation.name, invocation.arguments) {
            ("setLength", [length]) => length.known == Known::Int(0),
            (name, arguments) => name == "clear" && arguments.is_empty(),
        };
        if let Some(id) = receiver.and_then(Tracked::object).filter(|_| empties) {
            self.heap[id].state = self.control;
            return Ok(Tracked::default());
        }
        let known = self.known_result(receiver, invocation);
        let seen = self.merge_contents(everything);
        everything
            .iter()
            .filter_map(|value| value.object())
            .for_each(|id| self.heap[id].is_handed_over = true);
        let (from_callbacks, thrown) = self.run_given_code(frame, everything, seen);
        let from_threads =
            WAITERS.contains(&invocation.name).then(|| self.await_threads()).flatten();
        if let Some(thrown) = thrown.filter(|_| frame.will_throw) {
            return Err(thrown);
        }
        let node = self.merge([seen, from_callbacks, from_threads]);
        let only_reads = matches!(
            invocation.name,
            "forEach" | "toString" | "get" | "print" | "println" | "printf" | "start" | "join"
        );
        let mutates = call.is_statement && !only_reads || MUTATORS.matches(invocation.name);
        let changed = match receiver {
            Some(receiver) => {
                Vec::from_iter(receiver.object().filter(|&id| !self.heap[id].is_immutable))
            }
            None if call.is_statement => {
                everything.iter().filter_map(|value| value.object()).take(1).collect()
            }
            None => Vec::new(),
        };
        for &id in changed.iter().filter(|_| mutates) {
            self.blur(id, node);
        }
        let is_fluent = FLUENT_MUTATORS.matches(invocation.name);
        Ok(receiver.filter(|_| is_fluent && !changed.is_empty()).unwrap_or(Tracked { node, known }))
    }

    /// Replays the program's code that a library ran. A lambda on the line of its call leaves no
    /// steps of its own, so it is run once, on what the library had.
    pub fn run_given_code(
        &mut self,
        frame: &mut SourceFrame,
        given: &[Tracked],
        seen: Option<NodeId>,
    ) -> (Option<NodeId>, Option<Thrown>) {
        let had_calls = self.cursor.pending_calls().next().is_some();
        let (mut results, thrown) = self.replay_callbacks(frame, seen);
        let ran_traced = had_calls && (results.is_some() || thrown.is_some());
        for &closure in
            given.iter().filter(|_| !ran_traced && self.waiting.is_empty()).collect::<Vec<_>>()
        {
            if let Some(lambda) = self.lambda_in(closure) {
                let result = self.replay_untraced(
                    &lambda,
                    closure,
                    &vec![Tracked::unknown(seen); lambda.parameters],
                );
                results = self.merge([results, result.ok().and_then(|value| value.node)]);
            }
        }
        (results, thrown)
    }

    pub fn library_constructor(
        &mut self,
        frame: &mut SourceFrame,
        object: Tracked,
        class: Symbol,
        arguments: &[Tracked],
    ) -> Eval<()> {
        let Some(id) = object.object() else { return Ok(()) };
        let class = self.text(class).to_owned();
        if !self.new_collection(id, &class, arguments) {
            let seen = self.merge_contents(arguments);
            self.touch(id, [seen]);
            self.may_throw(frame, seen);
        }
        arguments
            .iter()
            .filter_map(|value| value.object())
            .for_each(|id| self.heap[id].is_handed_over = true);
        let message = arguments.iter().find_map(|argument| {
            if let Known::String(text) = argument.known { Some(text) } else { None }
        });
        (self.heap[id].is_immutable, self.heap[id].message) = (is_immutable(&class), message);
        Ok(())
    }

    /// After a change that is not followed, every part of an object may hold anything that any
    /// part held, and depends on `more`.
    pub fn blur(&mut self, id: HeapIndex, more: Option<NodeId>) {
        let held = self.merge_contents(&[Tracked::constant(Known::Object(id))]);
        let node = self.merge([held, more, self.control]);
        match &mut self.heap[id].kind {
            InferredKind::Array(array) => {
                *array = Array {
                    length: array.length,
                    element: array.element,
                    rest: Tracked::unknown(node),
                    ..Array::default()
                }
            }
            InferredKind::Collection(collection) => {
                collection.is_exact = false;
                self.heap[id].state = node;
            }
            _ => self.heap[id].state = node,
        }
    }

    /// An object as an array. One that a library made turns out to be one when it is indexed.
    pub fn as_array(&mut self, id: HeapIndex) -> &mut Array {
        let object = &mut self.heap[id];
        if !matches!(object.kind, InferredKind::Array(_)) {
            object.kind = InferredKind::Array(Array {
                rest: Tracked::unknown(object.state),
                ..Array::default()
            });
        }
        let InferredKind::Array(array) = &mut object.kind else {
            unreachable!("made an array above")
        };
        array
    }
}
