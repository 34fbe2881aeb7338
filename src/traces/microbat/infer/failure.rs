//! Exceptions, and what the one that ended the test means for its outputs.

use super::heap::Tracked;
use super::interpreter::{Eval, Interpreter, SourceFrame, ThrowCause, Thrown};
use super::ir::Expr;
use crate::lang::frameworks::Relation;
use crate::traces::trace::known::Known;
use crate::traces::trace::{Assertion, CallId, Crash, Failure, NodeId, Role, Value, Verdict};

impl Interpreter<'_> {
    pub fn thrown(&mut self, origin: ThrowCause, operand: Option<NodeId>) -> Thrown {
        let node = self.add(Role::Derived, Value::Unknown, operand);
        Thrown { exception: Tracked::unknown(Some(node)), origin }
    }

    pub fn throw(&mut self, frame: &mut SourceFrame, exception: &Expr) -> Eval<Thrown> {
        let value = self.eval(frame, exception)?;
        let message = value.object().and_then(|id| self.heap[id].message);
        let class =
            if let Expr::New { type_name, .. } = exception { Some(*type_name) } else { None };
        let seen = self.merge_contents(&[value]);
        let mut thrown = self.thrown(ThrowCause::Throw { message, class }, seen);
        thrown.exception.known = value.known;
        Ok(thrown)
    }

    /// Marks the assertion that failed, or records the crash.
    pub fn conclude(&mut self, failure: Option<Thrown>) {
        let message = match &self.trace.verdict {
            Verdict::Failed(failure) => Some(failure.message.as_str()),
            Verdict::Passed => None,
            Verdict::Skipped(_) | Verdict::CutShort(_) => return,
        };
        let Some(Thrown { exception, origin }) = failure else {
            return self.conclude_without_source(message);
        };
        // Inside `try` with `finally`, a failing assertion does not end its method's steps.
        let unnoticed = self
            .flow
            .assertions
            .len()
            .checked_sub(1)
            .filter(|_| message.and_then(compared_values).is_some());
        let (value, class) = match (origin, unnoticed) {
            (ThrowCause::Assertion(index), _) | (ThrowCause::Library, Some(index)) => {
                return self.mark_failed(index, message);
            }
            (ThrowCause::NullReference, _) => {
                (Some("null".into()), Some("NullPointerException".into()))
            }
            (ThrowCause::BadIndex(index), _) => {
                (Some(index.to_string()), Some("ArrayIndexOutOfBoundsException".into()))
            }
            (ThrowCause::Throw { message: written, class }, _) => {
                // The recorded message has lost all but Latin-1.
                let written = written
                    .map(|text| self.text(text))
                    .filter(|text| !text.is_ascii() || message.is_none());
                (written.or(message).map(Into::into), class.map(|class| self.text(class).into()))
            }
            (ThrowCause::Library, None) => {
                (message.map(|message| bad_index(message).unwrap_or(message).into()), None)
            }
        };
        self.flow.crash = exception.node.map(|node| Crash { node, value, exception: class });
    }

    fn mark_failed(&mut self, index: usize, message: Option<&str>) {
        let assertion = &mut self.flow.assertions[index];
        assertion.failed = true;
        assertion.complaint = message.filter(|&message| message != "null").map(Into::into);
        match assertion.method.as_str() {
            "assertTrue" => assertion.actual = Some("false".into()),
            "assertFalse" => assertion.actual = Some("true".into()),
            "assertNotNull" => assertion.actual = Some("null".into()),
            "fail" => assertion.actual = assertion.actual.take().or(message.map(Into::into)),
            "assertArrayEquals" => {}
            _ => {
                let Some((expected, actual)) = message.and_then(compared_values) else { return };
                // The message has numbers exactly, but shortens and mangles text.
                let is_number = |text: &str| text.parse::<f64>().is_ok();
                if assertion.actual.as_deref().is_none_or(|computed| {
                    is_number(computed)
                        && is_number(&actual)
                        && computed.parse::<f64>() != actual.parse()
                }) {
                    assertion.actual = Some(actual);
                }
                assertion.expected = assertion.expected.take().or(expected);
            }
        }
    }

    /// For a test without source, takes what its last step read as the output. The value that the
    /// failure's message gives as expected is left out.
    pub fn note_bare_ending(&mut self, call: CallId, mut read: Vec<Tracked>) {
        let is_on_main = self.trace.is_on_main(self.cursor.step());
        if !is_on_main || self.trace.calls[call].caller.is_some() {
            return;
        }
        if let Verdict::Failed(Failure { message, .. }) = &self.trace.verdict
            && let Some((expected @ Some(_), _)) = compared_values(message)
        {
            read.retain(|&value| self.print(value, 0) != expected);
        }
        if let Some(seen) = self.merge_contents(&read) {
            self.bare_ending = Some(self.add(Role::Derived, Value::Unknown, [seen]));
        }
    }

    /// Without its source, only the message tells a failed assertion from a crash.
    fn conclude_without_source(&mut self, message: Option<&str>) {
        let (Some(node), Some(message)) = (self.bare_ending, message) else { return };
        let step = self.flow.node(node).step;
        match compared_values(message) {
            Some((expected, actual)) => {
                let assertion = Assertion::new(step, "assertEquals", Relation::Equal, node);
                self.flow.assertions.push(Assertion {
                    actual: Some(actual),
                    expected,
                    failed: true,
                    ..assertion
                });
            }
            None => {
                self.flow.crash = Some(Crash { node, value: Some(message.into()), exception: None })
            }
        }
    }

    /// Whether the test's message could be that of an assertion with these arguments.
    pub fn sounds_like_assertion(&self, arguments: &[Tracked]) -> bool {
        let Verdict::Failed(Failure { message, .. }) = &self.trace.verdict else { return true };
        let is_quoted = |argument: &Tracked| matches!(argument.known, Known::String(text) if message.starts_with(self.text(text)));
        let words = message.to_lowercase();
        message == "null"
            || arguments.iter().any(is_quoted)
            || ["expect", "differ", "should"].iter().any(|word| words.contains(word))
    }
}

/// The expected and the actual value in the message of JUnit, TestNG, Hamcrest or AssertJ.
fn compared_values(message: &str) -> Option<(Option<String>, String)> {
    const FORMS: [(&str, &str, &str); 8] = [
        ("expected:<", "> but was:<", ">"),
        ("expected: <", "> but was: <", ">"),
        ("expected [", "] but found [", "]"),
        ("expected null", ", but was:<", ">"),
        ("Expected: ", "\n     but: was <", ">"),
        ("Expected: ", "\n     but: was \"", "\""),
        ("expected: \"", "\"\n but was: \"", "\""),
        ("expected: ", "\n but was: ", ""),
    ];
    let (expected, actual) = FORMS.iter().find_map(|(before, between, after)| {
        let (expected, actual) = message.split_once(before)?.1.split_once(between)?;
        Some((expected, actual.trim_end_matches('\n').strip_suffix(after)?))
    })?;
    let [expected, actual] =
        without_brackets(expected, actual).unwrap_or([expected.into(), actual.into()]);
    Some(((!expected.is_empty()).then_some(expected), actual))
}

/// JUnit 4 shows two strings as `same[this]same` and `same[that]same`. A list's own brackets
/// around the whole text look the same, and are kept if there is a comma between them.
fn without_brackets(expected: &str, actual: &str) -> Option<[String; 2]> {
    let prefix = expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count();
    let suffix =
        expected.bytes().rev().zip(actual.bytes().rev()).take_while(|(a, b)| a == b).count();
    let open = expected.as_bytes()[..prefix].iter().rposition(|&byte| byte == b'[')?;
    let from_end = expected.as_bytes()[expected.len() - suffix..]
        .iter()
        .rev()
        .rposition(|&byte| byte == b']')?;
    let strip = |text: &str| {
        let close = text.len() - 1 - from_end;
        Some([text.get(..open)?, text.get(open + 1..close)?, text.get(close + 1..)?].concat())
    };
    let is_list = open == 0 && from_end == 0 && (expected.contains(", ") || actual.contains(", "));
    // JUnit opens the bracket exactly where the strings begin to differ.
    (open + 1 == prefix && !is_list).then_some([strip(expected)?, strip(actual)?])
}

/// The index in the message of an `IndexOutOfBoundsException` of the JDK.
fn bad_index(message: &str) -> Option<&str> {
    let starts = ["Index: ", "Index ", "String index out of range: ", "Array index out of range: "];
    let rest = starts.iter().find_map(|start| message.strip_prefix(start))?;
    rest.split([',', ' ']).next().filter(|index| index.parse::<i64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_actual_value_from_messages() {
        let actual =
            |message| compared_values(message).map(|(_, actual)| actual).unwrap_or_default();
        assert_eq!(actual("why expected:<22> but was:<56>"), "56");
        assert_eq!(actual("expected:<To: [A]; x> but was:<To: []; x>"), "To: ; x");
        assert_eq!(actual("expected:<[a, b]> but was:<[a]>"), "[a]");
        assert_eq!(actual("expected: <6> but was: <7>"), "7");
        assert_eq!(actual("expected [5] but found [4]"), "4");
        assert_eq!(actual("\nExpected: is \"a\"\n     but: was \"b\""), "b");
        assert_eq!(actual("\nexpected: 2\n but was: -2"), "-2");
        assert_eq!(actual("tank would run dry"), "");
    }

    #[test]
    fn reads_a_bad_index_from_messages() {
        assert_eq!(bad_index("Index: 5, Size: 3"), Some("5"));
        assert_eq!(bad_index("String index out of range: -1"), Some("-1"));
        assert_eq!(bad_index("Index is missing"), None);
    }
}
