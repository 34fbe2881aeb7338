//! One run of one test, whatever recorded it.

mod assertion;
mod flow;
mod value;

use std::fmt;
use std::num::NonZeroU32;
use std::ops::Range;
use std::str::FromStr;

pub use assertion::{AssertionCall, Operands};
pub use flow::{Assertion, Crash, Flow, NodeId, Role};
pub use value::{Text, Texts, Value};

/// An index into [`Trace::steps`].
pub type StepId = u32;
/// An index into [`Trace::calls`].
pub type CallId = u32;
/// An index into [`Trace::sites`].
pub type SiteId = u32;

#[derive(Default)]
pub struct Trace {
    /// Known only if the recorder stored it.
    pub test: Option<TestName>,
    pub verdict: Verdict,
    pub texts: Texts,
    pub sites: Vec<Site>,
    pub threads: Vec<Thread>,
    /// The steps of the first thread in the order they ran, then those of the second, and so on.
    pub steps: Vec<Step>,
    pub calls: Vec<Call>,
    pub accesses: Vec<Access>,
    /// One for each access, from a recorder that leaves `flow` to be inferred. Else empty.
    pub identities: Vec<Identity>,
    /// Exact dependences, from a recorder that knows them. Otherwise `analysis` infers them.
    pub flow: Option<Flow>,
    /// What a reader should know about the recording, such as a method left untraced.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    #[default]
    Passed,
    /// An assertion failed or an exception escaped, with this message.
    Failed(String),
    /// The recording ended before the test did, for this reason.
    CutShort(String),
}

/// A line of one method.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The binary name, such as `demo.Outer$Inner`.
    pub class: Text,
    /// The JVM's name, such as `length`, `<init>` or `lambda$main$0`.
    pub method: Text,
    /// The JVM's descriptor, such as `(II)I`.
    pub descriptor: Text,
    /// The source file's name without folders, if recorded.
    pub file: Option<Text>,
    pub line: u32,
}

pub struct Thread {
    pub name: String,
    /// Whether the test method ran here. True of at most one thread.
    pub is_main: bool,
    pub steps: Range<StepId>,
}

/// A stay on one line. A line that calls traced code has one step before the callee's and one after.
#[derive(Clone, Debug)]
pub struct Step {
    pub site: SiteId,
    pub call: CallId,
    /// Indexes into [`Trace::accesses`].
    pub reads: Range<u32>,
    pub writes: Range<u32>,
}

/// One activation of a traced method.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// The nearest traced step that was running on this thread, even with library code between.
    pub caller: Option<StepId>,
}

/// A read or a write of a variable. Arguments are writes of the calling step.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub variable: Variable,
    pub name: Text,
    /// A primitive's keyword, `String`, or a class name.
    pub type_name: Text,
    pub value: Value,
}

/// The objects that an access involves. Equal numbers mean the same object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identity {
    /// The object that was read or written.
    pub object: Option<NonZeroU32>,
    /// The object or array that holds the field or element.
    pub owner: Option<NonZeroU32>,
    /// An array's elements at that moment, as `Arrays.deepToString` prints them.
    pub elements: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Local,
    /// A parameter of a method of this class.
    Parameter(Text),
    Field,
    Static,
    Element,
    Returned,
}

impl Trace {
    pub fn step(&self, id: StepId) -> &Step {
        &self.steps[id as usize]
    }

    pub fn site_of(&self, step: StepId) -> &Site {
        &self.sites[self.step(step).site as usize]
    }

    /// The step that called the method in which `step` ran.
    pub fn caller_of(&self, step: StepId) -> Option<StepId> {
        self.calls[self.step(step).call as usize].caller
    }

    pub fn reads(&self, step: StepId) -> &[Access] {
        let Range { start, end } = self.step(step).reads;
        &self.accesses[start as usize..end as usize]
    }

    pub fn writes(&self, step: StepId) -> &[Access] {
        let Range { start, end } = self.step(step).writes;
        &self.accesses[start as usize..end as usize]
    }

    pub fn main_thread(&self) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.is_main).or(self.threads.first())
    }
}

impl Access {
    /// The value as Java would show it, where the recorder saw a boolean or a char as a number.
    pub fn typed_value(&self, texts: &Texts) -> Value {
        match (self.value, &texts[self.type_name]) {
            (Value::Int(number), "boolean") => Value::Bool(number != 0),
            (Value::Int(number), "char") => Value::Char(number as u16),
            (value, _) => value,
        }
    }
}

impl Verdict {
    /// `None` if the recording does not tell.
    pub fn passed(&self) -> Option<bool> {
        match self {
            Self::Passed => Some(true),
            Self::Failed(_) => Some(false),
            Self::CutShort(_) => None,
        }
    }
}

/// A test method, written `demo.FenceTest#measuresPerimeter`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestName {
    pub class: String,
    pub method: String,
}

impl FromStr for TestName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Names reach build tools as arguments, so nothing but identifiers gets through.
        let is_identifier = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
        };
        match text.trim().split_once('#') {
            Some((class, method))
                if class.split('.').all(is_identifier) && is_identifier(method) =>
            {
                Ok(Self { class: class.into(), method: method.into() })
            }
            _ => {
                Err(format!("`{text}` is not CLASS#METHOD, as in demo.FenceTest#measuresPerimeter"))
            }
        }
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}", self.class, self.method)
    }
}
