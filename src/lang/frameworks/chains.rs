//! Assertions that are a chain of calls, such as `assertThat(total).as("sum").isEqualTo(5)`.
//!
//! Classes are named with slashes here.

use super::{Relation, Verbs};
use crate::lang::jvm::Member;

const PACKAGES: &[&str] = &["org/assertj/", "com/google/common/truth/"];

/// These change neither what is checked nor how.
const DESCRIPTIONS: Verbs =
    Verbs(&["as", "describedAs", "withFailMessage", "overridingErrorMessage", "named"]);

const CHECKS: Verbs = Verbs(&[
    "accepts",
    "all",
    "any",
    "are",
    "can",
    "contains",
    "do",
    "does",
    "ends",
    "exists",
    "has",
    "have",
    "is",
    "matches",
    "none",
    "rejects",
    "returns",
    "satisfies",
    "starts",
    "withMessage",
    "withCause",
    "withNoCause",
    "withRootCause",
    "withStackTrace",
]);

/// These replace each element, or the subject, by what a function gives for it.
pub const PROJECTIONS: Verbs = Verbs(&["extracting", "flatExtracting", "map", "flatMap"]);

/// These look only at how many elements there are.
pub const SIZE_CHECKS: Verbs = Verbs(&["hasSize", "isEmpty", "isNotEmpty", "hasSameSizeAs"]);

/// These pass when the assertions in their function fail.
pub const INVERTED_CHECKS: Verbs = Verbs(&["none", "doesNot"]);

/// The first call of a chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChainStart<'a> {
    /// Its first argument is the subject.
    Value,
    /// It runs its first argument, and the subject is what that throws.
    Code { must_throw: bool },
    /// `isThrownBy` follows with the code. The exception is named by the argument, or else here.
    Awaits(Option<&'a str>),
    /// `isThrownBy` follows, with code that must not throw.
    AwaitsNothing,
}

/// A later call of a chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChainLink {
    Description,
    /// Moves to a part of the subject, or changes how it is compared.
    Navigation,
    Check(Relation),
}

pub fn is_fluent(class: &str) -> bool {
    PACKAGES.iter().any(|package| class.starts_with(package))
}

/// The class that a method returns; empty for a primitive or nothing.
pub fn result_class<'a>(method: Member<'a>) -> &'a str {
    method.descriptor.rsplit_once(")L").map_or("", |(_, class)| class.trim_end_matches(';'))
}

pub fn start(method: Member<'_>) -> Option<ChainStart<'_>> {
    // A test that implements `WithAssertions` names itself as the owner.
    if !is_fluent(method.owner) && !is_fluent(result_class(method)) {
        return None;
    }
    let rest =
        ["assertThat", "then", "that"].iter().find_map(|verb| method.name.strip_prefix(verb))?;
    Some(match rest {
        "Softly" => return None,
        "ThrownBy" => ChainStart::Code { must_throw: true },
        "Code" => ChainStart::Code { must_throw: false },
        "NoException" => ChainStart::AwaitsNothing,
        "ExceptionOfType" => ChainStart::Awaits(None),
        _ if rest.ends_with("Exception") => ChainStart::Awaits(Some(rest)),
        _ => ChainStart::Value,
    })
}

pub fn link(method: Member<'_>) -> ChainLink {
    ChainLink::Check(match method.name {
        "isEqualTo" => Relation::Equal,
        "isNotEqualTo" => Relation::NotEqual,
        "isSameAs" | "isSameInstanceAs" => Relation::Same,
        "isNotSameAs" | "isNotSameInstanceAs" => Relation::NotSame,
        "isTrue" => Relation::True,
        "isFalse" => Relation::False,
        "isNull" => Relation::Null,
        "isNotNull" => Relation::NotNull,
        "isThrownBy" => Relation::Throws,
        "doesNotThrowAnyException" => Relation::DoesNotThrow,
        // `asString` and `asList` are no descriptions.
        name if DESCRIPTIONS.matches(name) && (name == "as" || !name.starts_with("as")) => {
            return ChainLink::Description;
        }
        name if name.ends_with("That") || name.ends_with("Within") => return ChainLink::Navigation,
        name if CHECKS.matches(name) || method.descriptor.ends_with(")V") => Relation::Other,
        _ => return ChainLink::Navigation,
    })
}

/// Whether a call checks the response that is its receiver, as MockMvc's `andExpect` does.
pub fn checks_response(method: Member<'_>) -> bool {
    method.owner.starts_with("org/springframework/test/") && method.name.starts_with("andExpect")
}

/// Whether a call sends a request to the program, which answers through the objects that it is
/// passed as well as by its result.
pub fn sends_request(method: Member<'_>) -> bool {
    method.owner.starts_with("org/springframework/test/") && method.name == "perform"
}
