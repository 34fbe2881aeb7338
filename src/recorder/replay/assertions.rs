//! Calls of assertion methods: what each checked, and what that depends on.

use rustc_hash::FxHashMap;

use super::Machine;
use super::frame::Frame;
use super::journal::{Source, typed};
use super::library::{Call, Model, starts_with_any};
use super::value::{ObjectId, Slot, Val};
use crate::recorder::events::Kind;
use crate::trace::{Assertion, Operands};

/// Chained calls that start so set a fluent assertion up, and state nothing that is expected.
const FLUENT_SETTINGS: &str = "as describedAs with using overriding ignoring extracting filteredOn";

#[derive(Default)]
pub struct Assertions {
    /// The latest of each thread.
    latest: FxHashMap<usize, (usize, Operands)>,
    /// Those that threw, with their exceptions.
    threw: Vec<(usize, ObjectId)>,
}

impl<'p> Machine<'p> {
    /// Takes in the text of an operand, which may come before or after its assertion ran.
    pub(super) fn learn_operand(&mut self, position: usize, text: String) {
        let call = self.thread().frames.last_mut().and_then(|frame| frame.call.as_mut());
        if let Some(call) = call.filter(|call| call.assertion.is_some()) {
            call.printed.push((position, text));
        } else if let Some(&(index, operands)) = self.assertions.latest.get(&self.current) {
            let assertion = &mut self.world.journal.flow.assertions[index];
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
        frame: &Frame<'p>,
        call: &Call<'p>,
        result: Val,
        thrown: Option<ObjectId>,
    ) -> Option<Source> {
        let index = match (call.assertion, self.world.heap.model(call.receiver().val)) {
            (Some(operands), _) => self.add_assertion(frame, call, operands, result)?,
            (None, &Model::Assertion(index)) => self.continue_assertion(index, call, result)?,
            _ => return None,
        };
        self.assertions.threw.extend(thrown.map(|exception| (index, exception)));
        if self.world.heap.class_name(result, &self.world.journal.texts).ends_with("Assert")
            || call.member.owner.starts_with("com/google/common/truth")
        {
            self.world.heap.set_model(result, Model::Assertion(index));
        }
        // `assertThrows` and `assertInstanceOf` hand on what they checked.
        let callbacks = call.callbacks.iter().map(|callback| callback.result);
        let mut passed_on = call.arguments.iter().copied().chain(callbacks);
        Some(passed_on.find(|slot| slot.val == result).and_then(|slot| slot.node))
    }

    fn add_assertion(
        &mut self,
        frame: &Frame<'p>,
        call: &Call<'p>,
        operands: Operands,
        result: Val,
    ) -> Option<usize> {
        let method = call.member.name;
        let (actual, sources) = match operands.actual {
            _ if method.contains("Throw") => self.exception_checked(call, result),
            Some(position) => {
                let actual = *call.arguments.get(position)?;
                (self.operand_text(call, position), self.world.everything_in(actual))
            }
            // What `fail` shows is its message. In a `try` it says that a guard should have thrown.
            None if frame.plan.code.handlers.iter().any(|row| row.covers.contains(&frame.at)) => {
                (self.operand_text(call, 0), self.guards[frame.guards_before_try..].to_vec())
            }
            None => (self.operand_text(call, 0), Vec::new()),
        };
        let val = operands.actual.and_then(|at| call.arguments.get(at)).map(|slot| slot.val);
        let node = self.world.derive(val.unwrap_or_default(), sources).node?;
        let expected = operands.expected.and_then(|position| self.operand_text(call, position));
        let (step, method) = (frame.step, method.to_owned());
        let all = &mut self.world.journal.flow.assertions;
        all.push(Assertion { step, method, node, actual, expected, failed: false });
        self.assertions.latest.insert(self.current, (all.len() - 1, operands));
        Some(all.len() - 1)
    }

    /// A call in a chain such as `assertThat(total).isEqualTo(5)`.
    fn continue_assertion(&mut self, index: usize, call: &Call<'p>, result: Val) -> Option<usize> {
        let name = call.member.name;
        if name == "isThrownBy" {
            let (actual, sources) = self.exception_checked(call, result);
            let node = self.world.journal.merge(sources)?;
            let assertion = &mut self.world.journal.flow.assertions[index];
            assertion.expected = std::mem::replace(&mut assertion.actual, actual);
            (assertion.node, assertion.step) = (node, self.world.journal.step);
        } else if !starts_with_any(name, FLUENT_SETTINGS) {
            let expected = self.operand_text(call, 1);
            self.world.journal.flow.assertions[index].expected = expected;
        }
        Some(index)
    }

    fn exception_checked(&mut self, call: &Call<'p>, result: Val) -> (Option<String>, Vec<Source>) {
        let thrown = call.callbacks.iter().rfind(|callback| callback.threw).map(|it| it.result);
        // The code under test may be a reference to a library's method.
        let returned = Some(Slot { val: result, node: None })
            .filter(|_| call.signature.result == "Ljava/lang/Throwable;");
        match thrown.or(returned).and_then(|slot| Some((slot, slot.object()?))) {
            Some((slot, id)) => (Some(self.describe_exception(id)), self.world.contents(slot)),
            None => (Some("nothing thrown".into()), self.guards[call.guards_before..].to_vec()),
        }
    }

    fn operand_text(&self, call: &Call<'p>, position: usize) -> Option<String> {
        if let Some((_, text)) = call.printed.iter().rfind(|(at, _)| *at == position) {
            return Some(text.clone());
        }
        let (heap, texts) = (&self.world.heap, &self.world.journal.texts);
        let val = call.arguments.get(position)?.val;
        if let (Val::Object(id), Kind::Array) = (val, heap.kind(val)) {
            let elements = heap.parts(id).elements.values();
            let shown: Vec<_> = elements.filter_map(|it| heap.value(it.val).show(texts)).collect();
            if shown.len() == heap.object(id).detail {
                return Some(format!("[{}]", shown.join(", ")));
            }
        }
        let declared = call.signature.parameters.get(position - usize::from(call.has_receiver))?;
        typed(heap.value(val), declared.as_bytes()[0]).show(texts).map(String::from)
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
            let is_failure = self.world.heap.object(exception).kind == Kind::AssertionError;
            if is_failure && (is_gathered || (is_direct && escaped.contains(&exception))) {
                self.world.journal.flow.assertions[index].failed = true;
                any = true;
            }
        }
        any
    }
}
