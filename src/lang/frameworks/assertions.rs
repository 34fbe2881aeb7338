//! Assertion methods that take all their operands at once, such as `assertEquals(expected, actual)`.

use serde::Serialize;

/// A call that may be an assertion.
pub struct AssertionCall<'a> {
    /// The qualified class, such as `org.junit.Assert`.
    pub owner: &'a str,
    pub method: &'a str,
    /// Not counting a receiver.
    pub arguments: usize,
    pub first_is_string: bool,
}

/// What an assertion demands of its actual value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Relation {
    Equal,
    NotEqual,
    Same,
    NotSame,
    True,
    False,
    Null,
    NotNull,
    Throws,
    DoesNotThrow,
    /// `fail()`, which only demands that it is not reached.
    Unreachable,
    /// A mock was to be called more often than it was.
    Called,
    /// Any other. A failure is reported in the library's own words.
    Other,
}

/// Argument positions. `fail` has neither an actual nor an expected value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operands {
    pub relation: Relation,
    pub actual: Option<usize>,
    pub expected: Option<usize>,
    /// Where the test's own description of the check stands, if it gives one.
    pub description: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Library {
    JUnit4,
    Jupiter,
    TestNg,
    Hamcrest,
    /// `assertThat(actual).isEqualTo(expected)`: AssertJ and Truth.
    Fluent,
}

impl Relation {
    /// Whether only the reference matters, and not what the object holds.
    pub fn is_about_identity(self) -> bool {
        matches!(self, Self::Same | Self::NotSame | Self::Null | Self::NotNull)
    }

    /// Whether a failure means that something did not happen, so that no value leads to it.
    pub fn awaits_an_event(self) -> bool {
        matches!(self, Self::Throws | Self::Unreachable | Self::Called)
    }

    fn of_pair(method: &str) -> Option<Self> {
        Some(match method {
            "assertEquals" | "assertArrayEquals" | "assertIterableEquals" | "assertEqualsDeep" => {
                Self::Equal
            }
            // A test's own helper calls these of JUnit 3 once it has found the two values to differ.
            "failNotEquals" => Self::Equal,
            "failNotSame" => Self::Same,
            "assertNotEquals" | "assertNotEqualsDeep" => Self::NotEqual,
            "assertSame" => Self::Same,
            "assertNotSame" => Self::NotSame,
            "assertLinesMatch" | "assertInstanceOf" | "assertEqualsNoOrder" => Self::Other,
            _ => return None,
        })
    }

    fn of_single(method: &str) -> Option<Self> {
        Some(match method {
            "assertTrue" => Self::True,
            "assertFalse" => Self::False,
            "assertNull" => Self::Null,
            "assertNotNull" => Self::NotNull,
            "assertDoesNotThrow" | "checkSucceeds" => Self::DoesNotThrow,
            _ => return None,
        })
    }
}

impl Operands {
    /// The same positions in a list of arguments that starts with the receiver.
    pub fn after_receiver(self) -> Self {
        let [actual, expected, description] =
            [self.actual, self.expected, self.description].map(|at| Some(at? + 1));
        Self { actual, expected, description, ..self }
    }
}

impl AssertionCall<'_> {
    /// `None` if this is no assertion. For a fluent one, describes only the opening `assertThat`.
    pub fn operands(&self) -> Option<Operands> {
        let library = library(self.owner)?;
        let count = self.arguments;
        // The description is optional. It comes first in JUnit 4 and Hamcrest, and else last.
        let place = |relation, required: usize, actual: usize, expected: Option<usize>| {
            let comes_first = matches!(library, Library::JUnit4 | Library::Hamcrest);
            // A third argument of `assertEquals` may be a delta.
            let is_first = comes_first
                && count > required
                && (required == 1 || self.first_is_string || count > 3);
            let is_last = !comes_first && count > required;
            let shift = usize::from(is_first);
            Operands {
                relation,
                actual: Some(actual + shift),
                expected: expected.map(|at| at + shift),
                description: if is_first { Some(0) } else { is_last.then(|| count - 1) },
            }
        };
        let operands = match self.method {
            "fail" | "failBecauseExceptionWasNotThrown" | "shouldHaveThrown" => Operands {
                relation: Relation::Unreachable,
                actual: None,
                expected: None,
                description: None,
            },
            name if library == Library::Fluent => {
                let starts = name == "then" || name.starts_with("assertThat");
                starts.then(|| place(Relation::Other, count, 0, None))?
            }
            "assertThat" | "checkThat" => place(Relation::Other, 2, 0, Some(1)),
            "assertThrows" | "assertThrowsExactly" | "expectThrows" | "checkThrows" => {
                match library {
                    Library::Jupiter => place(Relation::Throws, 2, 1, Some(0)),
                    _ => Operands {
                        relation: Relation::Throws,
                        actual: Some(count.checked_sub(1)?),
                        expected: count.checked_sub(2),
                        description: (count > 2).then_some(0),
                    },
                }
            }
            name => match (Relation::of_single(name), Relation::of_pair(name)) {
                (Some(relation), _) => place(relation, 1, 0, None),
                (_, Some(relation)) if library == Library::TestNg => place(relation, 2, 0, Some(1)),
                (_, Some(relation)) => place(relation, 2, 1, Some(0)),
                (None, None) => return None,
            },
        };
        let last = operands.actual.max(operands.expected);
        last.is_none_or(|last| last < count).then_some(operands)
    }
}

/// Whether a qualified class has assertion methods that we know.
pub fn has_assertions(owner: &str) -> bool {
    library(owner).is_some()
}

fn library(owner: &str) -> Option<Library> {
    Some(match owner {
        "org.junit.Assert"
        | "org.junit.rules.ErrorCollector"
        | "junit.framework.Assert"
        | "junit.framework.TestCase"
        | "org.testng.AssertJUnit" => Library::JUnit4,
        "org.junit.jupiter.api.Assertions" => Library::Jupiter,
        "org.testng.Assert" | "org.testng.asserts.Assertion" | "org.testng.asserts.SoftAssert" => {
            Library::TestNg
        }
        "org.hamcrest.MatcherAssert" | "org.hamcrest.junit.MatcherAssert" => Library::Hamcrest,
        "com.google.common.truth.Truth" | "org.assertj.core.api.Fail" => Library::Fluent,
        _ if owner.starts_with("org.assertj.") && owner.contains("Assertions") => Library::Fluent,
        _ => return None,
    })
}

/// Whether a method throws the failures that soft assertions have collected.
pub fn reports_collected(method: &str) -> bool {
    matches!(method, "assertAll" | "assertSoftly" | "thenSoftly" | "close")
}

/// Whether an exception, by its qualified class, skips a test rather than fails it.
pub fn is_skip(exception: &str) -> bool {
    ["AssumptionViolatedException", "TestAbortedException", "testng.SkipException"]
        .iter()
        .any(|name| exception.ends_with(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn actual(owner: &str, method: &str, arguments: usize, first_is_string: bool) -> Option<usize> {
        AssertionCall { owner, method, arguments, first_is_string }.operands()?.actual
    }

    #[test]
    fn finds_the_actual_value_in_every_overload() {
        let (junit4, jupiter) = ("org.junit.Assert", "org.junit.jupiter.api.Assertions");
        assert_eq!(actual(junit4, "assertEquals", 2, true), Some(1));
        assert_eq!(actual(junit4, "assertEquals", 3, true), Some(2));
        assert_eq!(actual(junit4, "assertEquals", 3, false), Some(1));
        assert_eq!(actual(junit4, "assertArrayEquals", 4, true), Some(2));
        assert_eq!(actual(junit4, "assertTrue", 2, true), Some(1));
        assert_eq!(actual(junit4, "assertThat", 3, true), Some(1));
        assert_eq!(actual("junit.framework.Assert", "failNotSame", 3, true), Some(2));
        assert_eq!(actual(jupiter, "assertEquals", 3, true), Some(1));
        assert_eq!(actual(jupiter, "assertNull", 2, true), Some(0));
        assert_eq!(actual("org.testng.Assert", "assertEquals", 3, true), Some(0));
        assert_eq!(actual("org.assertj.core.api.Assertions", "assertThat", 1, false), Some(0));
        assert_eq!(actual("demo.Checks", "assertEquals", 2, false), None);
        assert_eq!(actual(junit4, "assertEquals", 1, false), None);
    }
}
