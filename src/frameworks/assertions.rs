//! Which argument of an assertion method is the actual value.

/// A static call that may be an assertion.
pub struct AssertionCall<'a> {
    /// The qualified class, such as `org.junit.Assert`.
    pub owner: &'a str,
    pub method: &'a str,
    pub arguments: usize,
    pub first_is_string: bool,
}

/// Argument positions. `fail` has neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operands {
    pub actual: Option<usize>,
    pub expected: Option<usize>,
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

impl AssertionCall<'_> {
    /// `None` if this is no assertion.
    pub fn operands(&self) -> Option<Operands> {
        let library = library(self.owner)?;
        let count = self.arguments;
        // JUnit 4 puts its optional message first; the others put it last.
        let message = |required: usize| usize::from(library == Library::JUnit4 && count > required);
        let (actual, expected) = match self.method {
            "fail" => (None, None),
            "then" if library == Library::Fluent => (Some(0), None),
            name if library == Library::Fluent && name.starts_with("assertThat") => (Some(0), None),
            "assertThat" => (Some(count.checked_sub(2)?), Some(count - 1)),
            "assertTrue" | "assertFalse" | "assertNull" | "assertNotNull" => {
                (Some(message(1)), None)
            }
            "assertThrows" | "assertThrowsExactly" | "expectThrows" => match library {
                Library::Jupiter => (Some(1), Some(0)),
                _ => (Some(count.checked_sub(1)?), count.checked_sub(2)),
            },
            "assertDoesNotThrow" => (Some(0), None),
            "assertEquals"
            | "assertNotEquals"
            | "assertArrayEquals"
            | "assertSame"
            | "assertNotSame"
            | "assertIterableEquals"
            | "assertLinesMatch"
            | "assertInstanceOf"
            | "assertEqualsNoOrder"
            | "assertEqualsDeep"
            | "assertNotEqualsDeep" => {
                // Three arguments are a message and two values, or two numbers and a delta.
                let first = if self.first_is_string || count > 3 { message(2) } else { 0 };
                match library {
                    Library::TestNg => (Some(0), Some(1)),
                    _ => (Some(first + 1), Some(first)),
                }
            }
            _ => return None,
        };
        let all_present = actual.max(expected).is_none_or(|last| last < count);
        all_present.then_some(Operands { actual, expected })
    }
}

fn library(owner: &str) -> Option<Library> {
    Some(match owner {
        "org.junit.Assert"
        | "junit.framework.Assert"
        | "junit.framework.TestCase"
        | "org.testng.AssertJUnit" => Library::JUnit4,
        "org.junit.jupiter.api.Assertions" => Library::Jupiter,
        "org.testng.Assert" => Library::TestNg,
        "org.hamcrest.MatcherAssert" => Library::Hamcrest,
        "com.google.common.truth.Truth" => Library::Fluent,
        _ if owner.starts_with("org.assertj.") && owner.contains("Assertions") => Library::Fluent,
        _ => return None,
    })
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
        assert_eq!(actual(jupiter, "assertEquals", 3, true), Some(1));
        assert_eq!(actual(jupiter, "assertNull", 2, true), Some(0));
        assert_eq!(actual("org.testng.Assert", "assertEquals", 3, true), Some(0));
        assert_eq!(actual("org.assertj.core.api.Assertions", "assertThat", 1, false), Some(0));
        assert_eq!(actual("demo.Checks", "assertEquals", 2, false), None);
        assert_eq!(actual(junit4, "assertEquals", 1, false), None);
    }
}
