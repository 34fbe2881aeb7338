//! Files and folders that only their owner can read.
//!
//! On Windows, the cache and the temporary folder lie in the user's profile, which is private as a
//! whole. So these functions set nothing there.

use std::fs::{DirBuilder, Metadata, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Makes a folder and those above it. One that exists stays as it is.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Options that make any file which they create private.
pub fn file_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.write(true);
    options
}

/// Takes all rights from the group and from others. Says whether they had any.
#[cfg(unix)]
pub fn close(path: &Path) -> io::Result<bool> {
    let mode = path.metadata()?.mode();
    let is_open = mode & 0o077 != 0;
    if is_open {
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !0o077))?;
    }
    Ok(is_open)
}

#[cfg(not(unix))]
pub fn close(_: &Path) -> io::Result<bool> {
    Ok(false)
}

#[cfg(unix)]
pub fn same_owner(a: &Metadata, b: &Metadata) -> bool {
    a.uid() == b.uid()
}

#[cfg(not(unix))]
pub fn same_owner(_: &Metadata, _: &Metadata) -> bool {
    true
}
