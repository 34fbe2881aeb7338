//! jglean replaces a file only if it wrote it, and nobody has changed it since.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::setting::Setting;

/// The refusal, which the user may overrule.
#[derive(Debug, thiserror::Error)]
#[error("{}; {}", reason(.0), remedy())]
pub struct WouldOverwrite(pub PathBuf);

/// Fails with [`WouldOverwrite`] if there is a file whose bytes `is_ours` does not know.
pub fn ensure_ours(path: &Path, is_ours: impl FnOnce(&[u8]) -> bool) -> Result<()> {
    if path.is_file() {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(is_ours(&bytes), WouldOverwrite(path.into()));
    }
    Ok(())
}

pub fn reason(path: &Path) -> String {
    format!("{} was changed by hand, or not written by jglean", path.display())
}

pub fn remedy() -> String {
    format!("{} to overwrite it", Setting::Force.advice())
}
