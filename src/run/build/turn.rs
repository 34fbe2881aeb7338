//! Lets one jglean at a time run a build, as two would write to the same folders and start the same
//! servers.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;
use std::{env, io, thread};

use xxhash_rust::xxh3::xxh3_64;

use crate::base::progress::{Cancelled, Progress};

const PAUSE: Duration = Duration::from_millis(100);

/// Ends when it is dropped, or when its process ends in any way.
pub struct BuildTurn {
    /// `None` on a file system without locks.
    _lock: Option<File>,
}

impl BuildTurn {
    /// Waits for the turn of the build whose top folder is `root`.
    pub fn wait(root: &Path, progress: &dyn Progress) -> Result<Self, Cancelled> {
        loop {
            if let Some(turn) = Self::if_free(root) {
                return Ok(turn);
            }
            progress.stage("Waiting for another run", None);
            progress.proceed()?;
            thread::sleep(PAUSE);
        }
    }

    pub fn if_free(root: &Path) -> Option<Self> {
        let Ok(file) = open_lock(root) else { return Some(Self { _lock: None }) };
        match file.try_lock() {
            Ok(()) => Some(Self { _lock: Some(file) }),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Error(_)) => Some(Self { _lock: None }),
        }
    }
}

/// Locking the folder itself leaves no file in the project. Windows cannot do that.
fn open_lock(root: &Path) -> io::Result<File> {
    if cfg!(windows) {
        let name = format!("jglean-{:016x}.lock", xxh3_64(root.as_os_str().as_encoded_bytes()));
        File::options().read(true).append(true).create(true).open(env::temp_dir().join(name))
    } else {
        File::open(root)
    }
}
