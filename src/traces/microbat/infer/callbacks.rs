//! Calls in the trace that no call in the source names: callbacks, bridges and other threads.

use std::rc::Rc;

use super::heap::Tracked;
use super::interpreter::{Eval, Interpreter, MAX_DEPTH, SourceFrame, Thrown};
use super::ir::MethodKind;
use crate::traces::trace::{CallId, Location, NodeId};

impl Interpreter<'_> {
    /// Replays the next pending call, which nothing in the source asked for by name.
    pub fn replay_unasked(&mut self, frame: &mut SourceFrame, given: Option<NodeId>) -> Eval {
        let Some(call) = self.cursor.take_call() else { return Ok(Tracked::default()) };
        let result = self.replay_callback(call, given);
        match result {
            Ok(_) => self.cursor.resume(),
            Err(thrown) if frame.will_throw => frame.suspect = frame.suspect.or(Some(thrown)),
            Err(_) => {}
        }
        result
    }

    fn replay_callback(&mut self, call: CallId, given: Option<NodeId>) -> Eval {
        if !self.is_bridge(call) || self.depth >= MAX_DEPTH {
            return self.replay_call(call, Tracked::unknown(given), None);
        }
        self.depth += 1;
        let results: Eval<Vec<_>> = self
            .calls
            .callees(call)
            .iter()
            .map(|&inner| self.replay_callback(inner, given))
            .collect();
        self.depth -= 1;
        Ok(Tracked::unknown(self.merge(results?.iter().map(|result| result.node))))
    }

    /// Replays the calls that a library made back into the program, having been given `given`.
    /// Returns a node for their results, and the exception of the last if it threw.
    pub fn replay_callbacks(
        &mut self,
        frame: &mut SourceFrame,
        given: Option<NodeId>,
    ) -> (Option<NodeId>, Option<Thrown>) {
        let method = frame.method.clone();
        let (mut results, mut thrown) = (Vec::new(), None);
        while let Some(call) = { self.cursor }.pending_calls().next() {
            let name = self.target_of(call).1.map(|site| site.method);
            if name.is_some_and(|name| method.units[frame.unit].calls.contains(&name))
                && !self.is_bridge(call)
            {
                break;
            }
            let result = self.replay_unasked(frame, given);
            results.push(result.map_or_else(|thrown| thrown.exception.node, |value| value.node));
            thrown = result.err();
        }
        (self.merge(results), thrown)
    }

    /// A bridge method lies on the line of its class, and so gets the name of the default
    /// constructor. Its nameless parameters, as in `Words$1.compare.11:5`, give it away.
    pub fn is_bridge(&self, call: CallId) -> bool {
        let Some(step) = self.calls.first_step(call) else { return false };
        let is_of_another_method =
            |name: &str| name.contains('.') && name.contains(':') && !name.contains("<init>");
        let mut reads = self.trace.reads(step);
        let is_misnamed = self.text(self.trace.site_of(step).method) == "<init>"
            && reads.any(|read| {
                read.location == Location::Returned || is_of_another_method(self.text(read.name))
            });
        is_misnamed || self.is_rest_of_caller(call)
    }

    /// Microbat starts no step for a call that stays on its line, as in a recursion on one line,
    /// and then files the rest of that line as a call of its own.
    pub fn is_rest_of_caller(&self, call: CallId) -> bool {
        self.calls.first_step(call).is_some_and(|step| {
            let is_on_callers_line = self
                .trace
                .caller_of(step)
                .is_some_and(|caller| self.trace.step(caller).site == self.trace.step(step).site);
            is_on_callers_line
                && self.trace.reads(step).any(|read| read.location == Location::Returned)
        })
    }

    /// Replays the calls of the current step that nothing claimed.
    pub fn replay_leftovers(&mut self, frame: &mut SourceFrame) {
        while self.cursor.call_of_this_step().is_some() {
            let Some(call) = self.cursor.take_call() else { return };
            if let Err(thrown) = self.replay_call(call, Tracked::default(), None) {
                frame.suspect = frame.suspect.or(Some(thrown));
            }
        }
    }

    pub fn replay_rest(&mut self, frame: &mut SourceFrame) {
        while !self.progress.is_cancelled() && {
            self.replay_leftovers(frame);
            self.cursor.advance()
        } {}
    }

    /// Replays the other threads that can have run by now, and returns a node for their results.
    pub fn await_threads(&mut self) -> Option<NodeId> {
        let mut results = Vec::new();
        for call in std::mem::take(&mut self.waiting) {
            if self.has_started(call) {
                let control = self.control.take();
                results.push(
                    self.replay_call(call, Tracked::default(), None)
                        .map_or_else(|thrown| thrown.exception.node, |value| value.node),
                );
                self.control = control;
            } else {
                self.waiting.push(call);
            }
        }
        self.merge(results)
    }

    /// A thread can start once the object that it runs has been handed to a library.
    fn has_started(&mut self, call: CallId) -> bool {
        let (call, _, method) = self.target_of(call);
        let object = match method {
            Some(lambda) if lambda.kind == MethodKind::Lambda => {
                self.closures.get(&Rc::as_ptr(&lambda)).copied()
            }
            _ => {
                let mut reads = self
                    .calls
                    .steps(call)
                    .iter()
                    .flat_map(|&step| self.trace.step(step).reads.clone());
                let this =
                    reads.find(|&read| self.text(self.trace.accesses.get(read).name) == "this");
                let Some(identity) =
                    this.and_then(|read| self.trace.identities[read as usize].object)
                else {
                    return true;
                };
                self.heap.with_identity(identity)
            }
        };
        object.is_some_and(|id| self.heap[id].is_handed_over)
    }
}
