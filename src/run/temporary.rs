//! Temporary folders that only the user can read, and that a later run removes after a kill.
//!
//! A process holds a lock on each of its folders. The system releases the lock however the process
//! ends, so a folder that can be locked belongs to nobody.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::base::private;

/// Only folders with a name of exactly this shape are ever swept.
const PREFIX: &str = "jglean-run-";
const RANDOM_LETTERS: usize = 10;
const SUFFIX: &str = ".tmp";

/// The locks on this process's folders.
static HELD: Mutex<Vec<(PathBuf, File)>> = Mutex::new(Vec::new());

/// The one way to make a temporary folder. It is deleted when dropped.
pub fn temporary_folder() -> Result<TempDir> {
    temporary_folder_in(&env::temp_dir())
}

pub(super) fn temporary_folder_in(parent: &Path) -> Result<TempDir> {
    let (folder, lock) = locked_folder(parent)
        .with_context(|| format!("cannot make a folder in {}", parent.display()))?;
    let mut held = HELD.lock().unwrap_or_else(PoisonError::into_inner);
    held.retain(|(path, _)| path.exists());
    if !held.iter().any(|(path, _)| path.parent() == Some(parent)) {
        sweep_beside(folder.path());
    }
    held.push((folder.path().into(), lock));
    Ok(folder)
}

fn locked_folder(parent: &Path) -> io::Result<(TempDir, File)> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_LETTERS).suffix(SUFFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    // Another run may sweep the folder before we hold it. Then we make another.
    loop {
        let folder = builder.tempdir_in(parent)?;
        let lock = open_lock(folder.path());
        if let Ok(lock) = &lock {
            // On a file system without locks, nobody can lock it for sweeping either.
            let _ = lock.lock_shared();
        }
        if folder.path().exists() {
            return Ok((folder, lock?));
        }
    }
}

/// Windows cannot lock a folder, so there a file in it stands for it.
fn open_lock(folder: &Path) -> io::Result<File> {
    if cfg!(windows) {
        File::options().read(true).append(true).create(true).open(folder.join(".lock"))
    } else {
        File::open(folder)
    }
}

/// Removes the folders of dead runs that have the same parent and owner as `own`.
fn sweep_beside(own: &Path) {
    let (Some(parent), Ok(own_facts)) = (own.parent(), own.metadata()) else { return };
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        // This does not follow a link.
        let is_ours = has_our_name(&entry.file_name())
            && entry.metadata().is_ok_and(|it| it.is_dir() && private::same_owner(&it, &own_facts));
        if is_ours
            && let Ok(lock) = open_lock(&entry.path())
            && lock.try_lock().is_ok()
        {
            // What cannot be removed now is tried again by the next run.
            let _ = fs::remove_dir_all(entry.path());
            // Some file systems of Windows keep a folder for as long as its lock is open.
            drop(lock);
            let _ = fs::remove_dir(entry.path());
        }
    }
}

fn has_our_name(name: &OsStr) -> bool {
    let random = name.to_str().and_then(|it| it.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
    random.is_some_and(|it| {
        it.len() == RANDOM_LETTERS && it.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folders_of_dead_runs_are_swept() {
        let parent = tempfile::tempdir().unwrap();
        let [own, live, (dead, lock)] = [(); 3].map(|()| locked_folder(parent.path()).unwrap());
        // A child that another test is starting may hold a copy of the lock. Wine cannot unlock.
        if cfg!(unix) {
            lock.unlock().unwrap();
        }
        drop(lock);
        fs::write(dead.path().join("secret"), "").unwrap();
        let others = ["jglean-a1B2c3", "jglean-run-mine.tmp", "other"];
        let others = others.map(|name| parent.path().join(name));
        others.iter().for_each(|folder| fs::create_dir(folder).unwrap());
        sweep_beside(own.0.path());
        assert_eq!([&own.0, &live.0, &dead].map(|it| it.path().exists()), [true, true, false]);
        assert!(others.iter().all(|folder| folder.exists()));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_with_our_name_is_not_swept() {
        let (parent, target) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let link = parent.path().join("jglean-run-0123456789.tmp");
        fs::write(target.path().join("data"), "").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        sweep_beside(locked_folder(parent.path()).unwrap().0.path());
        assert!(link.join("data").exists());
    }
}
