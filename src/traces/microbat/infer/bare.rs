//! Dependences for a call that has no source: each write of a step depends on all its reads.

use rustc_hash::FxHashMap;

use super::cursor::Recorded;
use super::heap::Tracked;
use super::interpreter::{Eval, Interpreter};
use crate::traces::trace::known::Known;
use crate::traces::trace::{CallId, Location, NodeId, Role, Symbol, Value};

impl Interpreter<'_> {
    /// `passed` stands for the arguments.
    pub fn replay_without_source(&mut self, call: CallId, passed: Option<NodeId>) -> Eval {
        let mut locals = FxHashMap::default();
        let (mut result, mut from_callee) = (Tracked::default(), Ok(Tracked::default()));
        loop {
            let step = self.trace.step(self.cursor.step());
            let mut read: Vec<_> = step
                .reads
                .clone()
                .map(|read| self.bare_read(self.access(read), &locals, passed))
                .collect();
            read.push(from_callee.unwrap_or_default());
            let seen = self.merge_contents(&read);
            let mut arguments = vec![Tracked::unknown(seen)];
            for write in step.writes.clone() {
                let (access, identity) = self.access(write);
                let value = self.bare_write((access, identity), seen);
                match access.location {
                    Location::Returned => result = value,
                    Location::Parameter { .. } if self.cursor.call_of_this_step().is_some() => {
                        arguments.push(value)
                    }
                    Location::Field { .. } | Location::Element { .. } => {
                        let owner = identity.owner.map(|owner| self.heap.identify(owner, None));
                        owner.into_iter().for_each(|owner| {
                            _ = self.heap[owner].fields.insert(access.name, value)
                        });
                    }
                    _ => _ = locals.insert(access.name, value),
                }
            }
            from_callee = Ok(Tracked::default());
            while self.cursor.call_of_this_step().is_some()
                && let Some(callee) = self.cursor.take_call()
            {
                let given = self.merge_contents(&arguments);
                from_callee = self
                    .replay_call(callee, Tracked::unknown(given), None)
                    .map(|value| self.also(value, [given]));
            }
            if !self.cursor.advance() {
                self.note_bare_ending(call, read);
                return from_callee.map(|_| result);
            }
        }
    }

    fn access(&self, index: u32) -> Recorded {
        (self.trace.accesses.get(index), self.trace.identities[index as usize])
    }

    fn bare_read(
        &mut self,
        recorded: Recorded,
        locals: &FxHashMap<Symbol, Tracked>,
        passed: Option<NodeId>,
    ) -> Tracked {
        let (access, identity) = recorded;
        let owner = identity.owner.and_then(|owner| self.heap.with_identity(owner));
        let stored = match (access.location, owner) {
            (Location::Field { .. } | Location::Element { .. }, Some(owner)) => {
                self.heap[owner].fields.get(&access.name)
            }
            _ => locals.get(&access.name),
        };
        let is_parameter = access.location == Location::Local;
        let node = stored.map_or(passed.filter(|_| is_parameter), |value| value.node);
        Tracked { node, known: self.recall(recorded, Known::Unknown) }
    }

    /// A plain value that was made from nothing recorded can only be a literal.
    fn bare_write(&mut self, recorded: Recorded, seen: Option<NodeId>) -> Tracked {
        let (access, identity) = recorded;
        let value = access.typed_value(self.program.symbols);
        let is_literal = seen.is_none() && identity.object.is_none() && value != Value::Unknown;
        let node =
            if is_literal { Some(self.add(Role::Constant { nth: 0 }, value, None)) } else { seen };
        let role = match access.location {
            Location::Returned => Role::Returned,
            Location::Element { .. } => Role::StoredElement,
            _ => Role::Stored(access.name),
        };
        self.stored_as(role, Tracked::unknown(node), Some(recorded))
    }
}
