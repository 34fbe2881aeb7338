//! Sets of values for each class, and the policies that grow them.
//!
//! Each file gives its [`FileFacts`] once. A [`Project`] joins the facts of all files, and
//! [`grow`] makes [`Record`]s from it on demand. Nothing here does I/O.

mod classic;
mod facts;
pub mod line;
mod pool;
mod project;
mod records;
mod rich;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lang::java::LiteralValue;

pub use facts::FileFacts;
pub use pool::Curation;
pub use project::Project;
pub use records::{Grown, Request, derived_from, grow};
pub use rich::regex_examples;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// Each literal as the compiler reads it
    Written,
    /// Also its negation, neighbours or reciprocal, in every type that holds them
    Classic,
    /// Also values from tests, Javadoc, constants, regular expressions and traces
    #[default]
    Rich,
}

/// Why a value is in a record. A value with several origins has the first of them, and a cap on
/// the number of values cuts from the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Added,
    Written,
    Constant,
    Trace,
    Test,
    Javadoc,
    Boundary,
    Widened,
    Nearby,
    Retyped,
    Regex,
    Probe,
    Composed,
    Collaborator,
}

impl Origin {
    /// A short title for the values of this origin.
    pub fn title(self) -> &'static str {
        match self {
            Self::Added => "added in jglean.toml",
            Self::Written => "written in the class",
            Self::Constant => "folded constants",
            Self::Trace => "received in a trace",
            Self::Test => "from tests",
            Self::Javadoc => "examples in Javadoc",
            Self::Boundary => "boundaries of comparisons",
            Self::Widened => "the same number in other types",
            Self::Nearby => "negations, neighbours and reciprocals",
            Self::Retyped => "retyped for the parameters",
            Self::Regex => "matches and near misses of regular expressions",
            Self::Probe => "special cases that the class asks about",
            Self::Composed => "composed from fragments",
            Self::Collaborator => "for the classes that take or extend this one",
        }
    }
}

/// Where a value, or what it derives from, is written.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceLine {
    pub file: Arc<Path>,
    /// From 1.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExportedValue {
    pub value: LiteralValue,
    pub origin: Origin,
    pub place: SourceLine,
}

/// The values for one class, sorted by origin, type and value.
#[derive(Debug, PartialEq)]
pub struct Record {
    /// The binary name.
    pub class: String,
    pub entries: Vec<ExportedValue>,
}

/// A value that a method of a class received in a traced run.
#[derive(Clone, Debug)]
pub struct Traced {
    /// The binary name.
    pub class: String,
    pub line: u32,
    pub value: LiteralValue,
}
