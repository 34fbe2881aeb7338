//! Recording a test: to a file, or straight into a trace.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::select::{TestRequest, TestSelection};
use crate::base::progress::Progress;
use crate::base::text;
use crate::run::recorder::Outcome;
use crate::sources::project::is_java;
use crate::traces::recording::{MAGIC, Recording};

pub use crate::lang::java::{CompileError, CompileErrors};
pub use crate::run::load;
pub use crate::run::recorder::Options;
pub use crate::sources::project::{BuildOptions, BuildTool, TestName, TestQuery};
pub use crate::traces::trace::Verdict;

/// Records one test. Of a class, that is the first one to fail.
pub fn record(request: &TestRequest, progress: &dyn Progress) -> Result<Recording> {
    outcome(request.select()?, progress)?.recording()
}

pub(super) fn outcome(mut selection: TestSelection, progress: &dyn Progress) -> Result<Outcome> {
    let (_, chosen) = selection.run(progress)?;
    chosen.into_iter().next().with_context(|| selection.notes.join("\n"))
}

/// An older file at `output` stays whole unless this succeeds.
pub fn to_file(request: &TestRequest, output: &Path, progress: &dyn Progress) -> Result<Recording> {
    ensure_replaceable(output, &[])?;
    let recording = record(request, progress)?;
    text::save_private(output, &recording.to_bytes()?)?;
    Ok(recording)
}

/// Saves a recording in a folder, under the name of its test. It replaces only another recording.
pub(super) fn keep(recording: &Recording, folder: &Path) -> Result<PathBuf> {
    const MAX_CHARS: usize = 150;
    let test = recording.test.to_string().replacen('#', ".", 1);
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "._".contains(*c);
    let mut name: String = test.chars().filter(is_plain).take(MAX_CHARS).collect();
    if name != test {
        name += &format!("-{:08x}", xxhash_rust::xxh3::xxh3_64(test.as_bytes()) as u32);
    }
    let path = std::path::absolute(folder.join(name + ".jgt"))?;
    let is_other = fs::read(&path).is_ok_and(|it| !it.starts_with(MAGIC));
    ensure!(!is_other, "{} is in the way, and is no trace", path.display());
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    text::save_private(&path, &recording.to_bytes()?)?;
    Ok(path)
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
