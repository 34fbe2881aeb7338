//! The operands of an assertion: their texts, their sources, and which is which.

use super::EndedCall;
use crate::lang::frameworks::{Operands, Relation};
use crate::traces::replay::Replay;
use crate::traces::replay::frame::ShadowFrame;
use crate::traces::replay::journal::{Provenance, typed};
use crate::traces::replay::library::PendingCall;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{Assertion, EdgeKind, ObjectKind, Role};

/// A value that takes more nodes than this to make is not just spelled out.
const MAX_SPELLED_NODES: usize = 16;

/// The runtime prints some operands only once an assertion has failed, or the test is over.
#[derive(Clone, Copy)]
pub enum Awaiting {
    /// They belong to the call that has not ended yet.
    Call,
    /// They belong to this assertion, whose actual and expected value had these positions.
    Logged(usize, [Option<usize>; 2]),
}

/// What came of the code that an assertion ran.
#[derive(Clone)]
pub struct CodeOutcome {
    pub exception: Option<ShadowValue>,
    pub text: String,
    pub sources: Vec<Provenance>,
}

impl<'p> Replay<'p> {
    pub(in crate::traces::replay) fn expect_operands(&mut self) {
        self.assertions.awaiting.insert(self.current, Awaiting::Call);
    }

    pub(super) fn await_texts(
        &mut self,
        call: &PendingCall<'p>,
        index: usize,
        positions: [Option<usize>; 2],
    ) {
        // An assertion in a callback has taken the place of this one.
        if let Some(awaiting @ Awaiting::Call) = self.assertions.awaiting.get_mut(&self.current)
            && call.shows_operands
        {
            *awaiting = Awaiting::Logged(index, positions);
        }
    }

    /// Takes in the text of an operand. A late one may come after its assertion has ended.
    pub(in crate::traces::replay) fn learn_operand(
        &mut self,
        position: usize,
        text: String,
        is_late: bool,
    ) {
        match self.assertions.awaiting.get(&self.current) {
            Some(&Awaiting::Logged(index, [actual, expected])) if is_late => {
                let assertion = &mut self.shadow.journal.flow.assertions[index];
                if actual == Some(position) {
                    assertion.actual = Some(text);
                } else if expected == Some(position) {
                    assertion.expected = Some(text);
                }
            }
            _ => {
                if let Some(call) = self.waiting_call() {
                    call.printed.push((position, text));
                }
            }
        }
    }

    pub(in crate::traces::replay) fn waiting_call(&mut self) -> Option<&mut PendingCall<'p>> {
        self.thread().frames.last_mut()?.call.as_deref_mut()
    }

    pub(super) fn operand_text(&self, call: &PendingCall<'p>, position: usize) -> Option<String> {
        if let Some(text) = call.printed_at(position) {
            return Some(text.into());
        }
        let (heap, symbols) = (&self.shadow.heap, &self.shadow.journal.symbols);
        let val = call.arguments.get(position)?.val;
        if let (JvmValue::Object(id), ObjectKind::Array) = (val, heap.kind(val))
            && heap.parts(id).elements.len() == heap.object(id).detail
            && heap.object(id).detail <= MAX_SPELLED_NODES
        {
            let elements = heap.parts(id).elements.values();
            let shown: Option<Vec<_>> =
                elements.map(|it| heap.value(it.val).show(symbols)).collect();
            return Some(format!("[{}]", shown?.join(", ")));
        }
        let declared =
            call.signature.parameters.get(position.checked_sub(call.has_receiver.into())?)?;
        typed(heap.value(val), declared.as_bytes()[0]).show(symbols).map(String::from)
    }

    pub(super) fn is_string(&self, val: JvmValue) -> bool {
        self.shadow.heap.class_name(val, &self.shadow.journal.symbols) == "java.lang.String"
    }

    /// The parts of a value that a relation looks at.
    pub(super) fn checked_parts(
        &mut self,
        value: ShadowValue,
        relation: Relation,
    ) -> Vec<Provenance> {
        if relation.is_about_identity() {
            vec![value.node]
        } else {
            self.shadow.everything_in(value)
        }
    }

    /// For a check that failed, a node for the expected value and for the project's `equals`.
    pub(super) fn comparison(
        &mut self,
        ended: EndedCall<'_, 'p>,
        relation: Relation,
        expected: Option<ShadowValue>,
    ) -> Provenance {
        let call = ended.call;
        if ended.thrown.is_none() && call.collected.is_none() {
            return None;
        }
        let mut sources = expected.map(|it| self.checked_parts(it, relation)).unwrap_or_default();
        // `toString` only served the library's message.
        let compared = call.callbacks.iter().filter(|callback| callback.name != "toString");
        sources.extend(compared.map(|callback| callback.result.node));
        self.shadow.journal.merge(sources)
    }

    pub(super) fn outcome_of_code(&mut self, ended: EndedCall<'_, 'p>) -> CodeOutcome {
        let call = ended.call;
        let thrown = call.callbacks.iter().rfind(|callback| callback.threw).map(|it| it.result);
        // The code under test may be a reference to a library's method.
        let returned = Some(ShadowValue { val: ended.result, node: None })
            .filter(|_| call.signature.result == "Ljava/lang/Throwable;");
        match thrown.or(returned).and_then(|it| Some((it, it.object()?))) {
            Some((exception, id)) => CodeOutcome {
                exception: Some(exception),
                text: self.describe_exception(id),
                sources: self.shadow.contents(exception),
            },
            None => CodeOutcome {
                exception: None,
                text: "nothing thrown".into(),
                sources: self.guards[call.guards_before..].to_vec(),
            },
        }
    }

    pub(super) fn assertion_on_code(
        &mut self,
        ended: EndedCall<'_, 'p>,
        relation: Relation,
        outcome: &CodeOutcome,
    ) -> Option<Assertion> {
        // Code that ran inside a library may have thrown unseen.
        let is_seen = outcome.exception.is_some() || !ended.call.callbacks.is_empty();
        let relation = if is_seen || ended.call.has_receiver { relation } else { Relation::Other };
        let assertion =
            self.assertion_on(ended, relation, JvmValue::Unknown, outcome.sources.clone())?;
        let (actual, thrown) =
            (Some(outcome.text.clone()), outcome.exception.and_then(|it| it.node));
        Some(Assertion { actual, thrown, ..assertion })
    }

    /// Whether the test wrote `assertEquals(computed, 5)` where the 5 should come first.
    pub(super) fn is_swapped(
        &self,
        frame: &ShadowFrame<'p>,
        call: &PendingCall<'p>,
        operands: Operands,
    ) -> bool {
        let is_symmetric = matches!(
            operands.relation,
            Relation::Equal | Relation::NotEqual | Relation::Same | Relation::NotSame
        );
        let is_spelled_out =
            |at: Option<usize>| Some(self.is_spelled_out(frame, call.arguments.get(at?)?.node));
        // The program may have changed an object or an array that the test made.
        let is_fixed = |at: usize| self.shadow.heap.mutable(call.arguments[at].val).is_none();
        is_symmetric
            && is_spelled_out(operands.actual) == Some(true)
            && is_spelled_out(operands.expected) == Some(false)
            && operands.actual.is_some_and(is_fixed)
    }

    /// Whether a value is a constant of the asserting class, which no decision had a part in.
    pub(super) fn is_spelled_out(&self, frame: &ShadowFrame<'p>, node: Provenance) -> bool {
        let journal = &self.shadow.journal;
        let callers = || self.threads[self.current].frames.iter().rev().take(MAX_SPELLED_NODES);
        let mut pending = vec![node];
        for _ in 0..MAX_SPELLED_NODES {
            let Some(next) = pending.pop() else { return true };
            let Some(id) = next else { return false };
            let node = journal.flow.node(id);
            let owner = std::iter::once(frame)
                .chain(callers())
                .find(|it| it.id == journal.call_of(node.step));
            let Some(owner) = owner.filter(|it| it.plan.class_name == frame.plan.class_name) else {
                return false;
            };
            let is_decided = node.control != owner.base_control && node.control != owner.control();
            let edges = journal
                .flow
                .edges(id)
                .filter(|it| !matches!(it.kind(), EdgeKind::Control | EdgeKind::Guard));
            let edges: Vec<_> = edges.take(MAX_SPELLED_NODES).collect();
            // A library's result with no operands, or a new object.
            let is_made = edges.is_empty() && node.role == Role::Derived;
            if is_decided
                || is_made
                || node.role == Role::Branch
                || edges.iter().any(|it| it.kind() != EdgeKind::Data)
            {
                return false;
            }
            pending.extend(edges.iter().map(|edge| Some(edge.target())));
        }
        false
    }
}
