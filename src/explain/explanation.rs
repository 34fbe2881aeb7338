//! What the analysis of a test found. Its JSON form is that of `jglean explain`.

use std::sync::Arc;

use serde::Serialize;

use super::story::Story;
use super::values::LineValues;
use crate::base::display::abbreviate;
use crate::base::place::Place;
use crate::compare::Cause;
use crate::project::SourceFile;

#[derive(Default, Serialize)]
pub struct Explanation {
    pub test: Option<String>,
    pub verdict: &'static str,
    /// `None` if the test was skipped, or the recording ended before it did.
    pub passed: Option<bool>,
    pub output: Option<Output>,
    pub outputs: Vec<Output>,
    pub inputs: Vec<Input>,
    pub cause: Option<Cause>,
    /// Why the answer is less than it could be.
    pub notes: Vec<String>,
    /// The class of the exception behind a crash, and the project's line that threw it.
    #[serde(skip)]
    pub thrown_at: Option<String>,
    /// The test method, where its source was found.
    #[serde(skip)]
    pub method: Option<Place>,
    /// The sources of the buggy run, as they were when it was analysed.
    #[serde(skip)]
    pub files: Vec<Arc<SourceFile>>,
    #[serde(skip)]
    pub values: Vec<LineValues>,
    #[serde(skip)]
    pub story: Story,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OutputKind {
    Assertion,
    Crash,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub kind: OutputKind,
    #[serde(flatten)]
    pub place: Place,
    pub value: Option<String>,
    pub expected: Option<String>,
    pub fixed_value: Option<String>,
    pub failed: bool,
    /// One line for people, such as `expected 22 but was 56`.
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FlowsIn {
    Buggy,
    Fixed,
    Both,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    #[serde(flatten)]
    pub place: Place,
    pub name: Option<String>,
    pub value: String,
    pub flows_in: FlowsIn,
}

impl Input {
    /// One line for people, such as `input width = 7`.
    pub fn message(&self) -> String {
        let name = self.name.as_ref().map_or(String::new(), |name| format!("{name} = "));
        let only = match self.flows_in {
            FlowsIn::Both | FlowsIn::Buggy => "",
            FlowsIn::Fixed => " (reaches the output only in the fixed run)",
        };
        format!("input {name}{}{only}", abbreviate(&self.value))
    }
}
