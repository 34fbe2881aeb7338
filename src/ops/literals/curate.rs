//! Drops a value from a class's export, or restores it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::text;
use crate::ops::files::has_unsaved_edits;
use crate::sources::config;
use crate::sources::literals::line;
use crate::sources::workspace::Workspace;

/// Changes the `jglean.toml` of `file` on disk, where the command line and every editor see it at
/// once, and gives its path. `literal` is a line of a literals file.
pub fn set_dropped(
    workspace: &Workspace,
    file: &Path,
    class: &str,
    literal: &str,
    is_dropped: bool,
) -> Result<PathBuf> {
    let value = line::read_line(literal).ok().flatten();
    let value = value.with_context(|| format!("`{literal}` is not TYPE:VALUE, as in int:42"))?;
    let path = workspace.config_path(file);
    let saved = if path.exists() { text::read(&path, None)?.text } else { String::new() };
    ensure!(
        !has_unsaved_edits(workspace, &path),
        "{} has unsaved changes; save it first",
        path.display()
    );
    let change = if is_dropped { config::drop_value } else { config::restore_value };
    let new = change(&saved, class, &value)
        .with_context(|| format!("cannot change {}", path.display()))?;
    text::save(&path, new.as_bytes())?;
    Ok(path)
}
