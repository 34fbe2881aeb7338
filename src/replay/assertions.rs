//! Calls of assertion methods: what each checked, and what that depends on.

use rustc_hash::FxHashMap;

use super::Replay;
use super::frame::ShadowFrame;
use super::journal::{Provenance, typed};
use super::library::{Model, PendingCall};
use super::value::{JvmValue, ShadowValue};
use crate::frameworks::{FLUENT_SETTINGS, Operands};
use crate::trace::{Assertion, ObjectId, ObjectKind};

#[derive(Default)]
pub struct Assertions {
    /// The latest of each thread.
    latest: FxHashMap<usize, (usize, Operands)>,
    /// Those that threw, with their exceptions.
    threw: Vec<(usize, ObjectId)>,
}

impl<'p> Replay<'p> {
    /// Takes in the text of an operand, which may come before or after its assertion ran.
    pub(super) fn learn_operand(&mut self, position: usize, text: String) {
        let call = self.thread().frames.last_mut().and_then(|frame| frame.call.as_mut());
        if let Some(call) = call.filter(|call| call.assertion.is_some()) {
            call.printed.push((position, text));
        } else if let Some(&(index, operands)) = self.assertions.latest.get(&self.current) {
            let assertion = &mut self.shadow.journal.flow.assertions[index];
            if operands.actual == Some(position) {
                assertion.actual = Some(text);
            } else if operands.expected == Some(position) {
                assertion.expected = Some(text);
            }
        }
    }

    /// If a library call that has ended is an assertion or part of one, logs it and returns where
    /// its result came from.
    pub(super) fn check_assertion(
        &mut self,
        frame: &ShadowFrame<'p>,
        call: &PendingCall<'p>,
        result: JvmValue,
        thrown: Option<ObjectId>,
    ) -> Option<Provenance> {
        let index = match (call.assertion, self.shadow.heap.model(call.receiver().val)) {
            (Some(operands), _) => self.add_assertion(frame, call, operands, result)?,
            (None, &Model::Assertion(index)) => self.continue_assertion(index, call, result)?,
            _ => return None,
        };
        self.assertions.threw.extend(thrown.map(|exception| (index, exception)));
        if self.shadow.heap.class_name(result, &self.shadow.journal.symbols).ends_with("Assert")
            || call.member.owner.starts_with("com/google/common/truth")
        {
            self.shadow.heap.set_model(result, Model::Assertion(index));
        }
        // `assertThrows` and `assertInstanceOf` hand on what they checked.
        let callbacks = call.callbacks.iter().map(|callback| callback.result);
        let mut passed_on = call.arguments.iter().copied().chain(callbacks);
        Some(passed_on.find(|slot| slot.val == result).and_then(|slot| slot.node))
    }

    fn add_assertion(
        &mut self,
        frame: &ShadowFrame<'p>,
        call: &PendingCall<'p>,
        operands: Operands,
        result: JvmValue,
    ) -> Option<usize> {
        let method = call.member.name;
        let (actual, sources) = match operands.actual {
            _ if method.contains("Throw") => self.exception_checked(call, result),
            Some(position) => {
                let actual = *call.arguments.get(position)?;
                (self.operand_text(call, position), self.shadow.everything_in(actual))
            }
            // What `fail` shows is its message. In a `try` it says that a guard should have thrown.
            None if frame.plan.code.handlers.iter().any(|row| row.covers.contains(&frame.at)) => {
                (self.operand_text(call, 0), self.guards[frame.guards_before_try..].to_vec())
            }
            None => (self.operand_text(call, 0), Vec::new()),
        };
        let val = operands.actual.and_then(|at| call.arguments.get(at)).map(|slot| slot.val);
        let node = self.shadow.derive(val.unwrap_or_default(), sources).node?;
        let expected = operands.expected.and_then(|position| self.operand_text(call, position));
        let (step, method) = (frame.step, method.to_owned());
        let all = &mut self.shadow.journal.flow.assertions;
        all.push(Assertion { step, method, node, actual, expected, failed: false });
        self.assertions.latest.insert(self.current, (all.len() - 1, operands));
        Some(all.len() - 1)
    }

    /// A call in a chain such as `assertThat(total).isEqualTo(5)`.
    fn continue_assertion(
        &mut self,
        index: usize,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> Option<usize> {
        let name = call.member.name;
        if name == "isThrownBy" {
            let (actual, sources) = self.exception_checked(call, result);
            let node = self.shadow.journal.merge(sources)?;
            let assertion = &mut self.shadow.journal.flow.assertions[index];
            assertion.expected = std::mem::replace(&mut assertion.actual, actual);
            (assertion.node, assertion.step) = (node, self.shadow.journal.step);
        } else if !FLUENT_SETTINGS.matches(name) {
            let expected = self.operand_text(call, 1);
            self.shadow.journal.flow.assertions[index].expected = expected;
        }
        Some(index)
    }

    fn exception_checked(
        &mut self,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> (Option<String>, Vec<Provenance>) {
        let thrown = call.callbacks.iter().rfind(|callback| callback.threw).map(|it| it.result);
        // The code under test may be a reference to a library's method.
        let returned = Some(ShadowValue { val: result, node: None })
            .filter(|_| call.signature.result == "Ljava/lang/Throwable;");
        match thrown.or(returned).and_then(|slot| Some((slot, slot.object()?))) {
            Some((slot, id)) => (Some(self.describe_exception(id)), self.shadow.contents(slot)),
            None => (Some("nothing thrown".into()), self.guards[call.guards_before..].to_vec()),
        }
    }

    fn operand_text(&self, call: &PendingCall<'p>, position: usize) -> Option<String> {
        if let Some((_, text)) = call.printed.iter().rfind(|(at, _)| *at == position) {
            return Some(text.clone());
        }
        let (heap, symbols) = (&self.shadow.heap, &self.shadow.journal.symbols);
        let val = call.arguments.get(position)?.val;
        if let (JvmValue::Object(id), ObjectKind::Array) = (val, heap.kind(val)) {
            let elements = heap.parts(id).elements.values();
            let shown: Vec<_> =
                elements.filter_map(|it| heap.value(it.val).show(symbols)).collect();
            if shown.len() == heap.object(id).detail {
                return Some(format!("[{}]", shown.join(", ")));
            }
        }
        let declared = call.signature.parameters.get(position - usize::from(call.has_receiver))?;
        typed(heap.value(val), declared.as_bytes()[0]).show(symbols).map(String::from)
    }

    /// Marks the assertions whose failure ended the test, and says whether `first` was one.
    pub(super) fn mark_failures(
        &mut self,
        escaped: &[ObjectId],
        first: Option<ObjectId>,
        is_assertion_error: bool,
    ) -> bool {
        let threw = &self.assertions.threw;
        let is_direct = threw.iter().any(|(_, exception)| Some(*exception) == first);
        // `assertAll` and error collectors throw a failure of their own, or none that we see.
        let is_gathered = !is_direct && (is_assertion_error || first.is_none());
        let mut any = false;
        for &(index, exception) in threw {
            let is_failure = self.shadow.heap.object(exception).kind == ObjectKind::AssertionError;
            if is_failure && (is_gathered || (is_direct && escaped.contains(&exception))) {
                self.shadow.journal.flow.assertions[index].failed = true;
                any = true;
            }
        }
        any
    }
}
