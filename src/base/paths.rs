//! One spelling for each file.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Follows links. Windows writes `\\?\` before a result of over 260 characters, which would then
/// not start with its own folder. Rust and Java add that by themselves where it is needed.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    let plain = real.to_str().and_then(|it| it.strip_prefix(r"\\?\")).map(Path::new);
    Ok(plain.filter(|it| it.is_absolute()).map_or(real.clone(), Path::to_owned))
}

/// On Windows and macOS, a file that was renamed in case alone also answers to its old name.
pub fn exists_as_spelt(path: &Path) -> bool {
    let mut beside = path.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    beside.any(|it| Some(&*it.file_name()) == path.file_name())
}
