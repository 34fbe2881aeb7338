//! Assertions that call no library: Java's `assert`, `throw new AssertionError()`, and the result
//! of a property.

use crate::lang::frameworks::Relation;
use crate::lang::jvm::Op;
use crate::traces::replay::Replay;
use crate::traces::replay::frame::ShadowFrame;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{Assertion, ObjectId, Value};

/// An `assert` whose condition is being evaluated.
pub struct AssertStatement {
    /// The instruction at which the method goes on if it holds.
    exit: usize,
    branches: Vec<Provenance>,
}

impl<'p> Replay<'p> {
    /// Follows a branch that goes to `next`, in case it is part of an `assert` of the test's.
    pub(in crate::traces::replay) fn follow_assert(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        branch: Provenance,
        next: usize,
    ) {
        if let Some(statement) = &mut frame.asserting {
            statement.branches.push(branch);
            if next == statement.exit {
                self.log_statement(frame, None);
            }
        } else if let (Op::GetStatic(field), &Op::If { target, .. }) =
            (frame.plan.op(frame.at.saturating_sub(1)), frame.op())
            && next != target
            && frame.plan.fields.get(field).is_some_and(|field| field.name == "$assertionsDisabled")
            && self.is_in_test_class(frame)
        {
            frame.asserting =
                Some(Box::new(AssertStatement { exit: target, branches: Vec::new() }));
        }
    }

    /// Logs an assertion if the test's own code throws a new `AssertionError`.
    pub(in crate::traces::replay) fn check_throw(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        exception: ObjectId,
    ) {
        let is_new = self.assertion_behind(exception).is_none() && frame.passing != Some(exception);
        if *frame.op() == Op::Throw
            && is_new
            && self.is_assertion_error(exception)
            && self.is_in_test_class(frame)
        {
            self.log_statement(frame, Some(exception));
        }
        frame.asserting = None;
    }

    /// Logs an assertion if a test that has returned to its framework is a property with a result.
    pub(in crate::traces::replay) fn check_property(
        &mut self,
        frame: &ShadowFrame<'p>,
        result: ShadowValue,
    ) {
        let is_test = self.is_property && frame.plan.method.name == self.test.method;
        if let Value::Bool(holds) = frame.plan.result.typed(self.shadow.heap.value(result.val))
            && is_test
            && let Some(node) = self.shadow.derive(result.val, [result.node]).node
        {
            let assertion = Assertion::new(frame.step, "return", Relation::True, node);
            let index = self
                .log_assertion(Assertion { actual: Some(holds.to_string()), ..assertion }, None);
            if !holds {
                self.assertions.last_falsehood = Some(index);
            }
        }
    }

    /// The last sample for which a property was false is the one that it was shrunk to.
    pub(in crate::traces::replay) fn mark_last_falsehood(&mut self) {
        if let Some(index) = self.assertions.last_falsehood {
            self.shadow.journal.flow.assertions[index].failed = true;
        }
    }

    fn log_statement(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        failure: Option<ObjectId>,
    ) -> Option<usize> {
        let message = failure.and_then(|it| self.exceptions.messages.get(&it)).cloned();
        let (method, relation, sources, actual, description) = match frame.asserting.take() {
            Some(it) => (
                "assert",
                Relation::True,
                it.branches,
                Some(failure.is_none().to_string()),
                message,
            ),
            None => ("throw", Relation::Unreachable, Vec::new(), message, None),
        };
        let node = self.shadow.derive(JvmValue::Unknown, sources).node?;
        let assertion =
            Assertion { actual, description, ..Assertion::new(frame.step, method, relation, node) };
        Some(self.log_assertion(assertion, failure))
    }

    /// The program's own `assert`s are guards, not outputs.
    pub(in crate::traces::replay) fn is_in_test_class(&self, frame: &ShadowFrame<'p>) -> bool {
        let top_level = |class: &str| class.split('$').next().map(|name| name.replace('/', "."));
        let own = top_level(&frame.plan.class.name);
        // An inherited test runs in another class than the one that it is named by.
        let root = self.threads[self.current].frames.first().unwrap_or(frame);
        own == top_level(&self.test.class)
            || (self.main_thread == Some(self.current) && own == top_level(&root.plan.class.name))
    }
}
