//! What can speak against a line, and how much. `docs/suspects.md` says how the weights were found.

/// Those that make the best reason come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    /// It made the library call or the access that threw. A `throw` statement only reports a fault.
    Threw,
    DecidedToThrow,
    /// These two only word [`Self::Computed`] for a `throw` statement and for a branch.
    Throws,
    Decided,
    /// It computed a value that went into the output, and did not just copy one.
    Computed,
    /// Something was to happen and did not, and this line ended its call.
    EndedWithoutIt,
    RanLast,
    InSlice,
    /// The output or its comparison depends on it, if only through a guard.
    Reaches,
    UsesInput,
    /// It did not run before the latest assertion that passed.
    Unproven,
    /// It is in a class that the test's class is named after.
    InTestedClass,
    ReturnsLiteral,
    /// Of the conditions that it joins.
    Junctions,
    CallsLibrary,
    CallsProject,
    HasLiteral,
    ContinuesStatement,
    InConstructor,
    BuildsException,
    /// From 1 at the output towards 0.
    Nearness,
    /// The logarithm of its length.
    Length,
    /// Where something failed to happen: the logarithm of how many lines ran after it.
    Earliness,
}

impl Clue {
    pub fn weight(self) -> f32 {
        match self {
            Self::Threw => 0.8,
            Self::DecidedToThrow => 0.7,
            Self::Throws | Self::Decided => 0.,
            Self::Computed => 1.1,
            Self::EndedWithoutIt => 0.8,
            Self::RanLast => 0.8,
            Self::InSlice => 0.9,
            Self::Reaches => 1.2,
            Self::UsesInput => 0.6,
            Self::Unproven => 0.8,
            Self::InTestedClass => 2.1,
            Self::ReturnsLiteral => 1.1,
            Self::Junctions => 0.6,
            Self::CallsLibrary => 0.7,
            Self::CallsProject => 0.6,
            Self::HasLiteral => 0.4,
            Self::ContinuesStatement => 0.8,
            Self::InConstructor => -0.7,
            Self::BuildsException => -1.0,
            Self::Nearness => 0.3,
            Self::Length => 0.6,
            Self::Earliness => -0.9,
        }
    }

    /// `None` for a clue that would tell the reader nothing.
    pub fn words(self) -> Option<&'static str> {
        Some(match self {
            Self::Threw => "the exception arose here",
            Self::DecidedToThrow => "it decided to throw",
            Self::Throws => "it threw the exception",
            Self::Decided => "it decided the way to the output",
            Self::Computed => "the output is computed from it",
            Self::EndedWithoutIt => "its call ended here, without what the test waited for",
            Self::RanLast => "it ran last",
            Self::InSlice => "the output depends on it",
            Self::Reaches => "it had a part in reaching the check",
            Self::UsesInput => "it works on the test's values",
            Self::Unproven => "it did not run for the assertions that passed",
            Self::InTestedClass => "it ran in the class under test",
            _ => return None,
        })
    }
}
