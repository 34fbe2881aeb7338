//! Joins a recording with the sources of its project.

use std::path::Path;

use anyhow::Result;

use super::tracked_though_ignored;
use crate::base::progress::Progress;
use crate::base::text::Encoding;
use crate::sources::project::SourceTree;
use crate::traces::recording::Recording;
use crate::traces::replay::replay;
use crate::traces::trace::Run;

/// Replays a recording, and finds its sources under `root`.
pub fn load(
    recording: &Recording,
    root: &Path,
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<Run> {
    Ok(Run::with_sources_in(replay(recording, progress)?, tree_at(root, encoding)?))
}

/// With the files that Git tracks though it has a rule to ignore them.
pub fn tree_at(root: &Path, encoding: Option<Encoding>) -> Result<SourceTree> {
    let mut tree = SourceTree::open(root, encoding)?;
    tree.tracked = tracked_though_ignored(root);
    Ok(tree)
}
