//! Writes a file so that it is always whole: the old one or the new one.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, PersistError};

use crate::base::private;

/// Replaces or creates `path`, and the folders above it. An error names it.
pub fn save(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents, OpenOptions::new().write(true))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// For the values of a run, which may be secrets. Only its owner can read a new file, and one
/// that is replaced keeps its permissions.
pub fn save_private(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents, &mut private::file_options())
        .with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, contents: &[u8], options: &mut OpenOptions) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe has nothing to keep whole, and must not be replaced by a file.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, contents);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // Write through a symbolic link, not over it.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    // Opened by hand, so that the options decide its permissions.
    let create = |path: &Path| options.create_new(true).open(path);
    let mut draft = tempfile::Builder::new().prefix(".jglean-").make_in(folder, create)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().sync_all()?;
    put_in_place(draft, &target)
}

/// Windows refuses while anyone reads the old file, as a virus scanner does for a moment.
fn put_in_place(mut draft: NamedTempFile, target: &Path) -> io::Result<()> {
    let deadline = Instant::now() + Duration::from_secs(2);
    while let Err(PersistError { error, file }) = draft.persist(target) {
        let may_be_open = cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied;
        if !may_be_open || Instant::now() > deadline {
            return Err(error);
        }
        draft = file;
        thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
