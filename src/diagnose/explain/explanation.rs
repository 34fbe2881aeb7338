//! What the analysis of a test found. Its JSON form is that of `jglean explain`.

use std::sync::Arc;

use serde::Serialize;

use super::difference::{MAX_WHOLE, shortened};
use super::expected::ExpectedEdit;
use super::failure::{BuildFailure, ReportedFailure};
use super::folded::FoldedSlice;
use super::story::StoryLine;
use super::suspects::Suspect;
use super::values::LineValues;

use crate::base::place::Place;
use crate::diagnose::compare::{Cause, ChangedPlace};
use crate::lang::frameworks::Relation;
use crate::sources::project::SourceFile;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub test: Option<String>,
    pub verdict: &'static str,
    /// `None` if the test was skipped, or the recording ended before it did.
    pub passed: Option<bool>,
    pub failure: Option<ReportedFailure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_failure: Option<BuildFailure>,
    pub output: Option<Output>,
    pub outputs: Vec<Output>,
    pub inputs: Vec<Input>,
    pub story: Vec<StoryLine>,
    pub suspects: Vec<Suspect>,
    pub cause: Option<Cause>,
    /// Unless the cause is confirmed, the other changes, likeliest first.
    pub candidates: Vec<ChangedPlace>,
    /// The revision that the test was held against, as the user named it or as we found it.
    pub good: Option<String>,
    /// What would make the test expect today's value.
    pub expected_edit: Option<ExpectedEdit>,
    /// The file that holds its recording, if that was kept.
    pub trace: Option<String>,
    /// What limits the answer, such as a missing source or a trace that was cut short.
    pub notes: Vec<String>,
    /// The class of the exception behind a crash, and the project's line that threw it.
    #[serde(skip)]
    pub thrown_at: Option<String>,
    /// The test method, where its source was found.
    #[serde(skip)]
    pub method: Option<Place>,
    /// The sources of today's run, as they were when it was analysed.
    #[serde(skip)]
    pub files: Vec<Arc<SourceFile>>,
    #[serde(skip)]
    pub values: Vec<LineValues>,
    #[serde(skip)]
    pub slice: FoldedSlice,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OutputKind {
    Assertion,
    Crash,
    Hang,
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
    /// What an assertion demanded.
    pub relation: Option<Relation>,
    /// From the expected to the actual value, where they have several lines.
    pub diff: Option<String>,
    /// The arguments of a parameterised test, such as `grams = 2000, price = 5`.
    pub row: Option<String>,
}

impl Output {
    /// Whether `other` is the entry in [`Explanation::outputs`] for this, the explained output.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.place.line, &self.row) == (other.place.line, &other.row)
            && self.message.starts_with(&other.message)
    }

    pub(super) fn new(kind: OutputKind, place: Place, message: String) -> Self {
        let (value, expected, fixed_value, relation, diff, row) = Default::default();
        Self {
            kind,
            place,
            value,
            expected,
            fixed_value,
            failed: true,
            message,
            relation,
            diff,
            row,
        }
    }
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
        format!("input {}", self.in_words())
    }

    /// Such as `width = 7`.
    pub fn in_words(&self) -> String {
        let name = self.name.as_ref().map_or(String::new(), |name| format!("{name} = "));
        let only = match self.flows_in {
            FlowsIn::Both | FlowsIn::Buggy => "",
            FlowsIn::Fixed => " (reaches the output only in the good run)",
        };
        format!("{name}{}{only}", self.spelling())
    }

    /// The value for a message: a string in quotes, and a constant such as `Locale.ENGLISH` by name.
    fn spelling(&self) -> String {
        let written = self.place.span.as_ref().map_or("", |span| span.text());
        let is_name =
            written.starts_with(char::is_alphabetic) && !written.contains([' ', '(', ',']);
        match written {
            _ if is_name && written.contains('.') => shortened(written, false, MAX_WHOLE),
            _ if written.starts_with('\'') && written.ends_with('\'') => {
                shortened(written, false, MAX_WHOLE)
            }
            _ => shortened(&self.value, written.starts_with('"'), MAX_WHOLE),
        }
    }
}
