//! Recording a test: to a file, or straight into a trace.

use std::path::Path;

use anyhow::{Context, Result};

use crate::agent::{ClassOwner, record};
use crate::base::progress::Progress;
use crate::base::text;
use crate::project::{CompileError, SourceTree, TestName};
use crate::replay::replay;
use crate::trace::{Run, Verdict};

pub use crate::agent::Options;
pub use crate::project::{Checkout, project_root};

/// What a user should hear about a recording.
pub struct RecordingSummary {
    pub verdict: Verdict,
    pub notes: Vec<String>,
}

/// An older file at `output` stays whole unless this succeeds.
pub fn to_file(
    root: &Path,
    test: &TestName,
    options: &Options,
    output: &Path,
    progress: &dyn Progress,
) -> Result<RecordingSummary> {
    let recording = record(root, test, options, ClassOwner::ThisRoot, progress)?;
    text::save(output, &recording.to_bytes()?)?;
    Ok(RecordingSummary { verdict: recording.verdict, notes: recording.notes })
}

/// Records a test, and loads the recording with its sources.
pub fn run(
    root: &Path,
    test: &TestName,
    options: &Options,
    owner: ClassOwner,
    progress: &dyn Progress,
) -> Result<Run> {
    let trace = replay(&record(root, test, options, owner, progress)?, progress)?;
    Ok(Run::with_sources_in(trace, SourceTree::open(root)?))
}

/// Records today's test on the program of a Git revision.
pub fn against(
    root: &Path,
    revision: &str,
    test: &TestName,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Run> {
    let attempt = |take_tests: fn(&Checkout, &TestName) -> Result<()>| {
        let checkout = Checkout::new(root, revision, progress)?;
        take_tests(&checkout, test)?;
        run(checkout.root(), test, options, ClassOwner::OtherVersion, progress)
            .with_context(|| format!("cannot run today's test on {revision}"))
    };
    match attempt(Checkout::take_test_tree) {
        // Today's other tests may use code that the revision lacks.
        Err(error) if error.is::<CompileError>() => attempt(Checkout::take_test_file),
        outcome => outcome,
    }
}
