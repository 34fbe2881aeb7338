//! How a test ended, in its framework's own words.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    #[default]
    Passed,
    Failed(Failure),
    /// The test is disabled, or an assumption did not hold. The reason may be empty.
    Skipped(String),
    /// The recording ended before the test did, for this reason.
    CutShort(String),
}

/// The exception with which a test failed. Microbat and version 1 traces have no stack.
#[derive(Clone, Debug, Default, Eq)]
pub struct Failure {
    /// The binary name of its class. Empty if the recorder did not store it.
    pub exception: String,
    pub message: String,
    /// Innermost first, with the frames of libraries.
    pub stack: Vec<StackFrame>,
    pub cause: Option<Box<Failure>>,
    /// Its suppressed exceptions, then the further failures of the same test.
    pub suppressed: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    pub class: String,
    pub method: String,
    /// 0 where it is not known.
    pub line: u32,
}

impl Verdict {
    /// `None` if the test did not come to either end.
    pub fn passed(&self) -> Option<bool> {
        match self {
            Self::Passed => Some(true),
            Self::Failed(_) => Some(false),
            Self::Skipped(_) | Self::CutShort(_) => None,
        }
    }

    /// Its word in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed(_) => "failed",
            Self::Skipped(_) => "skipped",
            Self::CutShort(_) => "unfinished",
        }
    }

    /// The failure or the reason.
    pub fn message(&self) -> Option<String> {
        match self {
            Self::Passed => None,
            Self::Failed(failure) => Some(failure.to_string()),
            Self::Skipped(reason) | Self::CutShort(reason) => Some(reason.clone()),
        }
    }

    /// Whether there is something wrong to explain.
    pub fn is_bad(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::CutShort(_))
    }

    /// Whether two runs ended in the same way, if perhaps with other values.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Failed(one), Self::Failed(other)) => one.exception == other.exception,
            _ => self.name() == other.name(),
        }
    }
}

impl Failure {
    pub fn with_message(message: &str) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Reads what `Throwable.toString` printed.
    pub fn from_printed(text: &str) -> Self {
        let (name, message) = text.split_once(": ").unwrap_or((text, ""));
        let is_class = name.contains('.')
            && name.chars().all(|c| crate::lang::java::is_name_part(c) || c == '.');
        if !is_class {
            return Self::with_message(text);
        }
        Self { exception: name.into(), ..Self::with_message(message) }
    }

    /// Itself, its cause, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |failure| failure.cause.as_deref())
    }
}

/// The stack is left out, as its lines move from one version of a program to the next.
impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        self.exception == other.exception && self.message == other.message
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator =
            if self.exception.is_empty() || self.message.is_empty() { "" } else { ": " };
        write!(out, "{}{separator}{}", self.exception, self.message)
    }
}
