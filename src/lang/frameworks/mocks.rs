//! Mocks and proxies: classes that a library makes while the test runs.

use crate::lang::jvm::Member;
/// What Mockito, EasyMock, jMock and PowerMock put into the names of their classes.
const MOCK_MARKS: &[&str] = &["$MockitoMock$", "ByMockito", "$EasyMock", "JMock$"];

/// What code generators such as CGLIB put into the names of their classes.
const GENERATED_MARKS: &[&str] = &["$$"];

/// The part that a call of a mocking library plays.
#[derive(Clone, Copy, PartialEq)]
pub enum MockCall {
    /// The call before it was only there to name the method to stub, as in `when(mock.get())`.
    When,
    /// Tells a mock what to return.
    Returns,
    /// Returns a mock, whose next call is the one to stub, as in `doReturn(1).when(mock)`.
    StubsNext,
    /// Returns a mock, whose next call is the one to verify.
    VerifiesNext,
    /// Verifies all calls of the mocks that it is given.
    VerifiesAll,
    /// Returns an argument that a mock was passed.
    Captured,
}

/// These exceptions of Mockito's say that a call is missing.
const MISSING_CALLS: &[&str] = &[
    "WantedButNotInvoked",
    "TooFewActualInvocations",
    "TooLittleActualInvocations",
    "VerificationInOrderFailure",
];

pub fn part_of(method: Member<'_>) -> Option<MockCall> {
    let packages = ["org/mockito/", "org/easymock/", "org/powermock/"];
    if !packages.iter().any(|package| method.owner.starts_with(package)) {
        return None;
    }
    let returns_a_mock = method.descriptor.ends_with(")Ljava/lang/Object;");
    Some(match method.name {
        "when" | "given" if returns_a_mock => MockCall::StubsNext,
        "when" | "given" | "expect" => MockCall::When,
        "thenReturn" | "willReturn" | "doReturn" | "andReturn" | "andStubReturn" => {
            MockCall::Returns
        }
        "verify" | "should" if returns_a_mock => MockCall::VerifiesNext,
        name if name.starts_with("verify") || name.starts_with("shouldHave") => {
            MockCall::VerifiesAll
        }
        "getValue" | "getAllValues" if method.owner.ends_with("Captor") => MockCall::Captured,
        _ => return None,
    })
}

pub fn is_missing_call(exception: &str) -> bool {
    MISSING_CALLS.iter().any(|name| exception.ends_with(name))
}

pub fn is_mock(class: &str) -> bool {
    MOCK_MARKS.iter().any(|mark| class.contains(mark))
}

/// Whether a class was made at run time, and so has no source to point at.
pub fn is_generated(class: &str) -> bool {
    is_mock(class) || GENERATED_MARKS.iter().any(|mark| class.contains(mark))
}
