//! Recording a test: to a file, or straight into a trace.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::select::TestRequest;
use crate::base::progress::Progress;
use crate::base::text::{self, Encoding};
use crate::run::recorder::Outcome;
use crate::sources::project::{SourceTree, is_java};
use crate::traces::recording::Recording;
use crate::traces::replay::replay;
use crate::traces::trace::Run;

pub use crate::lang::java::{CompileError, CompileErrors};
pub use crate::run::recorder::Options;
pub use crate::sources::project::{BuildOptions, BuildTool, TestName, TestQuery};
pub use crate::traces::trace::Verdict;

/// Records one test. Of a class, that is the first one to fail.
pub fn record(request: &TestRequest, progress: &dyn Progress) -> Result<Recording> {
    outcome(request, progress)?.recording()
}

pub(super) fn outcome(request: &TestRequest, progress: &dyn Progress) -> Result<Outcome> {
    let mut selection = request.select()?;
    let (_, chosen) = selection.run(progress)?;
    Ok(chosen.into_iter().next().with_context(|| selection.notes.join("\n"))?.outcome)
}

/// An older file at `output` stays whole unless this succeeds.
pub fn to_file(request: &TestRequest, output: &Path, progress: &dyn Progress) -> Result<Recording> {
    ensure_replaceable(output, &[])?;
    let recording = record(request, progress)?;
    text::save_private(output, &recording.to_bytes()?)?;
    Ok(recording)
}

/// Replays a recording, and finds its sources under `root`.
pub fn load(
    recording: &Recording,
    root: &Path,
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<Run> {
    let mut tree = SourceTree::open(root, encoding)?;
    tree.tracked = crate::run::tracked_though_ignored(root);
    Ok(Run::with_sources_in(replay(recording, progress)?, tree))
}

/// A slip of the hand must not cost a source, a build file or one of the `inputs`.
pub fn ensure_replaceable(output: &Path, inputs: &[&Path]) -> Result<()> {
    let Ok(target) = dunce::canonicalize(output) else { return Ok(()) };
    let is_input =
        inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false));
    ensure!(!is_input, "{} is the trace to explain; name another output", output.display());
    let is_build_file = ["pom.xml", ".gradle", ".kts", "jglean.toml"]
        .iter()
        .any(|end| target.to_string_lossy().ends_with(end));
    ensure!(
        !is_java(&target) && !is_build_file,
        "{} is a source file; name another output",
        output.display()
    );
    Ok(())
}
