//! Assertions: what each checked, what that depends on, and which of them failed the test.

mod chains;
mod operands;
mod statements;

use rustc_hash::FxHashMap;

use super::Replay;
use super::frame::ShadowFrame;
use super::journal::Provenance;
use super::library::{Model, PendingCall};
use super::value::{JvmValue, ShadowValue};
use crate::lang::frameworks::chains::{self as fluent, INVERTED_CHECKS};
use crate::lang::frameworks::{Operands, Relation, mocks, reports_collected};
use crate::traces::trace::{Assertion, Failure, ObjectId, ObjectKind};
use operands::Awaiting;

pub use statements::AssertStatement;

/// Assertions are named by their index in the flow.
#[derive(Default)]
pub struct Assertions {
    /// For each thread, who gets the texts that the runtime prints late.
    awaiting: FxHashMap<usize, Awaiting>,
    /// The assertions whose failure each exception reports.
    reported_by: FxHashMap<ObjectId, Vec<usize>>,
    /// The soft assertions that failed.
    collected: Vec<usize>,
    /// The latest time that a property returned false.
    last_falsehood: Option<usize>,
}

/// A library call that has ended.
#[derive(Clone, Copy)]
pub struct EndedCall<'a, 'p> {
    pub frame: &'a ShadowFrame<'p>,
    pub call: &'a PendingCall<'p>,
    pub result: JvmValue,
    pub thrown: Option<ObjectId>,
}

/// What a call that belongs to an assertion did.
#[derive(Default)]
struct Checked {
    /// `None` if it only prepared a check.
    assertion: Option<Assertion>,
    /// Where the texts of its actual and expected value stand among its arguments.
    positions: [Option<usize>; 2],
    /// Where its result came from.
    result: Provenance,
}

impl Checked {
    fn of(assertion: Option<Assertion>) -> Self {
        Self { assertion, ..Self::default() }
    }
}

impl<'p> Replay<'p> {
    /// If a call is an assertion or part of one, logs it and returns where its result came from.
    pub(super) fn check_assertion(&mut self, ended: EndedCall<'_, 'p>) -> Option<Provenance> {
        let EndedCall { call, thrown, .. } = ended;
        let failure = thrown.filter(|&it| self.is_assertion_error(it));
        let has_failed = call.collected.is_some() || failure.is_some();
        if has_failed && self.pass_on_failures(call, failure) {
            return Some(None);
        }
        let checked = self.known_assertion(ended).or_else(|| {
            // An error that the program threw in a callback is the program's.
            let is_own = !call.threw() || call.collected.is_some();
            (has_failed && is_own).then(|| Checked::of(self.unknown_assertion(ended)))
        })?;
        if let Some(mut assertion) = checked.assertion {
            let message = failure.and_then(|it| self.exceptions.messages.get(&it));
            assertion.complaint =
                call.collected.as_ref().or(message).filter(|it| !it.is_empty()).cloned();
            let index = self.log_assertion(assertion, failure);
            self.assertions.collected.extend(call.collected.as_ref().map(|_| index));
            self.await_texts(call, index, checked.positions);
        }
        Some(checked.result)
    }

    fn known_assertion(&mut self, ended: EndedCall<'_, 'p>) -> Option<Checked> {
        let call = ended.call;
        if let Model::Subject(subject) = self.shadow.heap.model(call.receiver().val) {
            Some(self.continue_chain((**subject).clone(), ended))
        } else if let Some(start) = fluent::start(call.member) {
            Some(self.start_chain(start, ended))
        } else if let Some(operands) = call.assertion {
            self.whole_assertion(operands, ended)
        } else if fluent::checks_response(call.member) {
            let sources = self.shadow.everything_in(call.receiver());
            let assertion = self.assertion_on(ended, Relation::Other, JvmValue::Unknown, sources);
            Some(Checked { result: call.receiver().node, ..Checked::of(assertion) })
        } else {
            let calls = self.shadow.verified_calls(call)?;
            let thrown = ended.thrown.map_or(JvmValue::Unknown, JvmValue::Object);
            let exception = self.shadow.heap.class_name(thrown, &self.shadow.journal.symbols);
            let relation =
                if mocks::is_missing_call(exception) { Relation::Called } else { Relation::Other };
            let assertion = self.assertion_on(ended, relation, JvmValue::Unknown, calls);
            Some(Checked::of(assertion.map(|it| Assertion { method: "verify".into(), ..it })))
        }
    }

    /// A call such as `assertEquals(expected, actual)`.
    fn whole_assertion(
        &mut self,
        mut operands: Operands,
        ended: EndedCall<'_, 'p>,
    ) -> Option<Checked> {
        let EndedCall { frame, call, result, .. } = ended;
        let first = usize::from(call.has_receiver);
        // Hamcrest's `assertThat(reason, condition)` has no matcher.
        if operands.relation == Relation::Other && call.signature.parameters.last() == Some(&"Z") {
            let (actual, description) = (operands.expected, operands.actual);
            operands = Operands { relation: Relation::True, actual, expected: None, description };
        }
        let is_swapped = self.is_swapped(frame, call, operands);
        let (relation, mut positions) = (operands.relation, [operands.actual, operands.expected]);
        if is_swapped {
            positions.reverse();
        }
        let [actual, expected] = positions.map(|at| call.arguments.get(at?).copied());
        let mut assertion = match relation {
            Relation::Throws | Relation::DoesNotThrow => {
                positions[0] = None;
                let outcome = self.outcome_of_code(ended);
                self.assertion_on_code(ended, relation, &outcome)?
            }
            // In a `try`, `fail` says that a guard should have thrown.
            Relation::Unreachable => {
                let is_in_try =
                    frame.plan.code.handlers.iter().any(|row| row.covers.contains(&frame.at));
                let guards = if is_in_try { &self.guards[frame.guards_before_try..] } else { &[] };
                let assertion =
                    self.assertion_on(ended, relation, JvmValue::Unknown, guards.to_vec())?;
                Assertion { actual: self.operand_text(call, first), ..assertion }
            }
            _ => {
                let actual = actual?;
                let comparison = self.comparison(ended, relation, expected);
                let sources = self.checked_parts(actual, relation);
                let assertion = self.assertion_on(ended, relation, actual.val, sources)?;
                let is_text =
                    [Some(actual), expected].iter().flatten().any(|it| self.is_string(it.val));
                Assertion {
                    actual: self.operand_text(call, positions[0]?),
                    comparison,
                    is_text,
                    has_null: [Some(actual), expected]
                        .iter()
                        .flatten()
                        .any(|it| it.val == JvmValue::Null),
                    is_swapped,
                    ..assertion
                }
            }
        };
        assertion.expected = positions[1].and_then(|at| self.operand_text(call, at));
        let description = operands.description.filter(|&at| self.is_string(call.arguments[at].val));
        assertion.description = description.and_then(|at| self.operand_text(call, at));
        // `assertThrows` and `assertInstanceOf` hand on what they checked.
        let callbacks = call.callbacks.iter().map(|callback| callback.result);
        let passed_on = call.arguments.iter().copied().chain(callbacks).find(|it| it.val == result);
        Some(Checked {
            assertion: Some(assertion),
            positions,
            result: passed_on.and_then(|it| it.node),
        })
    }

    /// A call of a library that we do not know has failed. What it checked is taken to be its
    /// receiver, or else those arguments that the test does not spell out.
    fn unknown_assertion(&mut self, ended: EndedCall<'_, 'p>) -> Option<Assertion> {
        let EndedCall { frame, call, .. } = ended;
        let computed = call.arguments.iter().filter(|it| !self.is_spelled_out(frame, it.node));
        // Below the test, the receiver is a mock that did not expect these arguments.
        let only_receiver = call.has_receiver && !self.shadow.is_mock(call);
        let checked: Vec<ShadowValue> =
            if only_receiver { vec![call.receiver()] } else { computed.copied().collect() };
        let mut sources: Vec<_> =
            checked.into_iter().flat_map(|it| self.shadow.everything_in(it)).collect();
        sources.extend(call.callback_results());
        self.assertion_on(ended, Relation::Other, JvmValue::Unknown, sources)
    }

    fn assertion_on(
        &mut self,
        ended: EndedCall<'_, 'p>,
        relation: Relation,
        val: JvmValue,
        sources: Vec<Provenance>,
    ) -> Option<Assertion> {
        let node = self.shadow.derive(val, sources).node?;
        Some(Assertion::new(ended.frame.step, ended.call.member.name, relation, node))
    }

    fn log_assertion(&mut self, assertion: Assertion, failure: Option<ObjectId>) -> usize {
        let all = &mut self.shadow.journal.flow.assertions;
        all.push(assertion);
        self.assertions.reported_by.extend(failure.map(|it| (it, vec![all.len() - 1])));
        all.len() - 1
    }

    /// Whether a call failed only because other assertions did, as `assertAll` and `satisfies` do.
    /// Then its failure stands for theirs.
    fn pass_on_failures(&mut self, call: &PendingCall<'p>, failure: Option<ObjectId>) -> bool {
        let Assertions { reported_by, collected, .. } = &mut self.assertions;
        if failure.is_some_and(|it| reported_by.contains_key(&it)) {
            return true;
        }
        let thrown = call.callbacks.iter().filter(|it| it.threw).map(|it| it.result);
        let inner = thrown
            .chain(call.arguments.iter().copied())
            .filter_map(|it| reported_by.get(&it.object()?));
        let mut inner: Vec<usize> = inner.flatten().copied().collect();
        if reports_collected(call.member.name) {
            inner.extend(&*collected);
        }
        if inner.is_empty() || INVERTED_CHECKS.matches(call.member.name) {
            return false;
        }
        match failure {
            Some(failure) => drop(reported_by.insert(failure, inner)),
            None => collected.extend(inner),
        }
        true
    }

    /// The node of the first assertion whose failure an exception reports.
    pub(super) fn assertion_behind(&self, exception: ObjectId) -> Provenance {
        let &first = self.assertions.reported_by.get(&exception)?.first()?;
        Some(self.shadow.journal.flow.assertions[first].node)
    }

    /// The exception of the last assertion that a failure has as its cause, as when a poll gives up
    /// or a task that asserted is joined.
    pub(super) fn wrapped_assertion(&self, failure: &Failure) -> Option<ObjectId> {
        let (heap, symbols) = (&self.shadow.heap, &self.shadow.journal.symbols);
        let is_cause = |exception: ObjectId| {
            let class = heap.class_name(JvmValue::Object(exception), symbols);
            failure.chain().skip(1).any(|cause| cause.exception == class)
        };
        let causes =
            self.assertions.reported_by.iter().filter(|(exception, _)| is_cause(**exception));
        causes.max_by_key(|(_, assertions)| assertions.last()).map(|(exception, _)| *exception)
    }

    /// Marks the soft assertions that failed, and those that these exceptions report.
    pub(super) fn mark_failures(&mut self, escaped: &[ObjectId]) {
        let Assertions { reported_by, collected, .. } = &self.assertions;
        let reported = escaped.iter().filter_map(|exception| reported_by.get(exception)).flatten();
        for &index in reported.chain(collected) {
            self.shadow.journal.flow.assertions[index].failed = true;
        }
    }

    fn is_assertion_error(&self, exception: ObjectId) -> bool {
        self.shadow.heap.object(exception).kind == ObjectKind::AssertionError
    }
}
