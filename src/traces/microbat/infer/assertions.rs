//! Recognises calls of assertion methods, and prints their operands.

use super::heap::{InferredKind, Order, Shape, Tracked};
use super::interpreter::{Eval, Interpreter, SourceFrame, ThrowCause, Thrown};
use super::ir::{CallExpr, Expr};
use crate::lang::frameworks::testing::is_framework;
use crate::lang::frameworks::{AssertionCall, Operands, Relation};
use crate::traces::trace::known::Known;
use crate::traces::trace::{Assertion, Location, Role, Value};

/// Larger arrays and collections are printed only as the trace has them.
const MAX_PRINTED: usize = 1000;
const MAX_NESTING: usize = 4;

impl Interpreter<'_> {
    /// `None` if the call is no assertion.
    pub fn assertion(
        &mut self,
        frame: &mut SourceFrame,
        call: &CallExpr,
        receiver: Option<Tracked>,
        arguments: &[Tracked],
    ) -> Option<Eval> {
        if let Some(subject) = receiver
            && let Some(id) = subject.object()
            && let InferredKind::Subject(index) = self.heap[id].kind
        {
            self.chain(frame, call, index, arguments);
            return Some(Ok(subject));
        }
        let operands = self.operands(frame, call, receiver, arguments)?;
        let method = self.text(call.name).to_owned();
        self.await_threads();
        let earlier_suspect = frame.suspect;
        let [mut actual, expected] =
            [operands.actual, operands.expected].map(|index| index.map(|index| arguments[index]));
        let mut printed =
            actual.or(arguments.first().copied()).and_then(|actual| self.print_actual(actual));
        if method.contains("Throw")
            && let Some(code) = actual
        {
            let (outcome, thrown) = self.run_given_code(frame, &[code], None);
            actual = Some(thrown.map_or(Tracked::unknown(outcome), |thrown| thrown.exception));
            printed = Some(self.print_outcome(thrown));
        }
        let only_needs_reference = ["Null", "Same"].iter().any(|word| method.ends_with(word));
        let nodes = match actual {
            Some(actual) if only_needs_reference => Vec::from_iter(actual.node),
            _ => self.heap.contents(actual.as_slice(), true, self.width()),
        };
        let node = self.add(Role::Derived, Value::Unknown, nodes);
        let is_matcher = method == "assertThat";
        let expected =
            expected.filter(|_| !is_matcher).and_then(|expected| self.print(expected, 0));
        let actual = printed.or_else(|| {
            implied_by_passing(&method, expected.as_deref()).filter(|_| !frame.will_throw)
        });
        let index = self.flow.assertions.len();
        let assertion = Assertion::new(self.cursor.step(), &method, operands.relation, node);
        self.flow.assertions.push(Assertion { actual, expected, ..assertion });
        // The assertion may have called `equals` and `toString` of its operands.
        self.replay_callbacks(frame, None);
        frame.suspect = match earlier_suspect {
            Some(earlier) if !self.sounds_like_assertion(arguments) => {
                self.flow.assertions.truncate(index);
                return Some(Err(earlier));
            }
            _ => Some(Thrown {
                exception: Tracked::unknown(Some(node)),
                origin: ThrowCause::Assertion(index),
            }),
        };
        Some(Ok(self.allocate(super::heap::InferredObject {
            kind: InferredKind::Subject(index),
            ..Default::default()
        })))
    }

    fn operands(
        &mut self,
        frame: &SourceFrame,
        call: &CallExpr,
        receiver: Option<Tracked>,
        arguments: &[Tracked],
    ) -> Option<Operands> {
        let (class, method) = (frame.method.class, self.text(call.name));
        if !["assert", "fail", "then", "expect"].iter().any(|start| method.starts_with(start)) {
            return None;
        }
        let owners = match receiver.map(|receiver| receiver.known) {
            Some(Known::Type(name)) => [
                vec![self.text(name).to_owned()],
                self.program.qualified_names(class, self.text(name)),
            ]
            .concat(),
            // What no import explains is inherited from JUnit 3's `TestCase`.
            None => [
                self.program.static_importers(class, method),
                vec!["junit.framework.TestCase".into()],
            ]
            .concat(),
            Some(_) => return None,
        };
        // An unknown value counts as a string: a concatenated message is often unknown, a number never.
        let is_string =
            |first: &Tracked| first.known.as_decimal().is_none() && first.object().is_none();
        let has_delta = arguments.len() == 3
            && matches!(arguments[2].known, Known::Double(_) | Known::Float(_));
        let first_is_string = arguments.first().is_some_and(|first| {
            is_string(first)
                && !(has_delta
                    && first.known == Known::Unknown
                    && !matches!(call.arguments[0], Expr::Binary(..)))
        });
        owners.iter().find_map(|owner| {
            AssertionCall { owner, method, arguments: arguments.len(), first_is_string }.operands()
        })
    }

    /// A call on the result of a fluent `assertThat`.
    fn chain(
        &mut self,
        frame: &mut SourceFrame,
        call: &CallExpr,
        index: usize,
        arguments: &[Tracked],
    ) {
        if let ("isEqualTo" | "isSameAs" | "isCloseTo", Some(&expected)) =
            (self.text(call.name), arguments.first())
        {
            self.flow.assertions[index].expected = self.print(expected, 0);
            if self.text(call.name) == "isEqualTo" {
                self.flow.assertions[index].relation = Relation::Equal;
            }
        }
        let suspect = frame.suspect;
        self.replay_callbacks(frame, None);
        frame.suspect = suspect;
    }

    fn print_actual(&mut self, actual: Tracked) -> Option<String> {
        // With the framework's own methods traced, its parameter says what it was given.
        let parameter = self.cursor.find_write(|write, _| {
            matches!(write.location, Location::Parameter { class, .. } if is_framework(self.text(class)))
                && matches!(self.text(write.name), "actual" | "condition")
        });
        let recorded = parameter
            .and_then(|(write, _)| {
                write.typed_value(self.program.symbols).show(self.program.symbols)
            })
            .map(Into::into);
        self.print(actual, 0).or(recorded)
    }

    fn print_outcome(&self, thrown: Option<Thrown>) -> String {
        match thrown.map(|thrown| thrown.origin) {
            None => "nothing thrown".into(),
            Some(ThrowCause::Throw { message, class }) => {
                let parts: Vec<_> =
                    [class, message].into_iter().flatten().map(|text| self.text(text)).collect();
                parts.join(": ")
            }
            Some(_) => "an exception".into(),
        }
    }

    /// As `String.valueOf` or `Arrays.deepToString` would print it now.
    pub fn print(&self, value: Tracked, nesting: usize) -> Option<String> {
        let Some(object) = value.object().map(|id| &self.heap[id]) else {
            return value.known.show(self.program.symbols);
        };
        let recorded = self.cursor.find_read(|_, identity| {
            identity.object.is_some() && identity.object == object.identity
        });
        let list = |items: &mut dyn Iterator<Item = Tracked>| {
            let printed =
                items.map(|item| self.print(item, nesting + 1)).collect::<Option<Vec<_>>>()?;
            Some(format!("[{}]", printed.join(", ")))
        };
        let text = match (&object.kind, recorded) {
            _ if object.is_enum_constant => object.text,
            _ if nesting > MAX_NESTING => None,
            (InferredKind::Array(_) | InferredKind::Plain, Some((_, identity)))
                if identity.elements.is_some() =>
            {
                identity.elements
            }
            (InferredKind::Array(array), _) => {
                let indexes = 0..array.length.filter(|&length| length <= MAX_PRINTED >> nesting)?;
                return list(
                    &mut indexes.map(|index| *array.elements.get(&index).unwrap_or(&array.rest)),
                );
            }
            (_, Some((read, _))) => return read.value.show(self.program.symbols).map(Into::into),
            (InferredKind::Collection(all), None)
                if all.is_exact && all.order == Order::Known && all.shape != Shape::Map =>
            {
                return list(&mut all.entries.iter().map(|entry| entry.key));
            }
            (InferredKind::Plain, None) if nesting > 0 || object.is_immutable => object.text,
            _ => None,
        };
        text.map(|text| self.text(text).into())
    }
}

/// What the actual value must have been for an assertion to pass.
fn implied_by_passing(method: &str, expected: Option<&str>) -> Option<String> {
    let value = match method {
        "assertTrue" => "true",
        "assertFalse" => "false",
        "assertNull" => "null",
        "assertEquals" | "assertArrayEquals" | "assertSame" => expected?,
        _ => return None,
    };
    Some(value.into())
}
