//! Recording a test: to a file, or straight into a trace.

use std::path::Path;

use anyhow::{Context, Result};

use crate::progress::Progress;
pub use crate::recorder::{Checkout, Options, project_root};
use crate::recorder::{CompileError, Origin, record, replay};
use crate::text;
use crate::trace::{TestName, Trace, Verdict};

/// What a user should hear about a recording.
pub struct Summary {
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
) -> Result<Summary> {
    let recording = record(root, test, options, Origin::ThisRoot, progress)?;
    text::save(output, &recording.to_bytes()?)?;
    Ok(Summary { verdict: recording.verdict, notes: recording.notes })
}

pub fn trace(
    root: &Path,
    test: &TestName,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Trace> {
    replay(&record(root, test, options, Origin::ThisRoot, progress)?, progress)
}

/// Records another version of the project. A class path then supplies only its libraries.
pub fn fixed_trace(
    root: &Path,
    test: &TestName,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Trace> {
    replay(&record(root, test, options, Origin::OtherVersion, progress)?, progress)
}

/// Records today's test on the program of a Git revision, whose sources the checkout holds.
pub fn against(
    root: &Path,
    revision: &str,
    test: &TestName,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Trace, Checkout)> {
    let attempt = |take_tests: fn(&Checkout, &TestName) -> Result<()>| {
        let checkout = Checkout::new(root, revision, progress)?;
        take_tests(&checkout, test)?;
        let trace = fixed_trace(checkout.root(), test, options, progress)
            .with_context(|| format!("cannot run today's test on {revision}"))?;
        anyhow::Ok((trace, checkout))
    };
    match attempt(Checkout::take_test_tree) {
        // Today's other tests may use code that the revision lacks.
        Err(error) if error.is::<CompileError>() => attempt(Checkout::take_test_file),
        outcome => outcome,
    }
}
