//! Files that took long to make and can be made again. Only the user can read them.
//!
//! The cache may be damaged, full, read-only or missing. That costs time, and never an answer.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_128;

use super::temporary::{temporary_folder, temporary_folder_in};
use crate::base::private;

/// Beyond this, the entries that have gone unused for longest are deleted.
const MAX_BYTES: u64 = 256 << 20;
/// A recording serves for a day. Its values should not lie about for ever.
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// The folder of the entries, which have a folder each.
const ENTRIES: &str = "revisions";

/// Holds the files that the cache did not take, for as long as this process runs.
static STAND_IN: Mutex<Option<TempDir>> = Mutex::new(None);

/// Each holds one copy of a jar, for as long as this process runs.
static OUTSIDE_PROFILE: Mutex<BTreeMap<PathBuf, TempDir>> = Mutex::new(BTreeMap::new());

pub struct Cache {
    /// `None` if there is no folder, or it cannot be made private.
    folder: Option<PathBuf>,
    max_bytes: u64,
}

impl Cache {
    pub fn open() -> Self {
        Self::in_folder(dirs::cache_dir().map(|it| it.join("jglean")))
    }

    fn in_folder(folder: Option<PathBuf>) -> Self {
        Self { folder: folder.filter(|it| make_private(it).is_ok()), max_bytes: MAX_BYTES }
    }

    /// What was put under this key and name, unless it has been damaged since.
    pub fn get(&self, key: u128, name: &str) -> Option<Vec<u8>> {
        let path = self.folder.as_ref()?.join(entry(key, name));
        let contents = fs::read(&path).ok()?;
        let sum_file = path.with_added_extension("sum");
        if fs::read(&sum_file).ok()? != checksum(name, &contents).as_bytes() {
            return None;
        }
        for used in [path, sum_file] {
            // This only decides which entry makes room first.
            let file = File::options().append(true).open(used);
            let _ = file.and_then(|it| it.set_modified(SystemTime::now()));
        }
        Some(contents)
    }

    /// Keeps `contents` if the cache takes them.
    pub fn put(&self, key: u128, name: &str, contents: &[u8]) {
        let Some(folder) = &self.folder else { return };
        let (path, sum) = (folder.join(entry(key, name)), checksum(name, contents));
        let written = write(&path, contents)
            .and_then(|()| write(&path.with_added_extension("sum"), sum.as_bytes()));
        if let Err(error) = written {
            tracing::debug!("cannot keep {}: {error}", path.display());
        }
        self.make_room_for(contents);
    }

    /// A file of this name with these contents, for an answer to point at.
    pub fn copy_of(&self, name: &str, contents: &[u8]) -> Result<PathBuf> {
        self.make_room_for(contents);
        self.keep_file(&entry(xxh3_128(contents), name), contents)
    }

    /// Where [`Self::keep_file`] may have put a file.
    pub fn places_of(&self, relative: &Path) -> Vec<PathBuf> {
        let stand_in = stand_in().as_ref().map(|it| it.path().to_owned());
        self.folder.iter().chain(&stand_in).map(|folder| folder.join(relative)).collect()
    }

    /// Writes a file that must exist somewhere: in the cache, or else until this process ends.
    pub fn keep_file(&self, relative: &Path, contents: &[u8]) -> Result<PathBuf> {
        if let Some(path) = self.folder.as_ref().map(|it| it.join(relative))
            && write(&path, contents).is_ok()
        {
            return Ok(path);
        }
        let mut stand_in = stand_in();
        let folder = stand_in.take().map_or_else(temporary_folder, Ok)?;
        let path = stand_in.insert(folder).path().join(relative);
        write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// On Windows, a copy whose path lacks the user's name. Others can read it, but not change it.
    pub fn copy_outside_profile(jar: &Path) -> Result<PathBuf> {
        let mut copies = OUTSIDE_PROFILE.lock().unwrap_or_else(PoisonError::into_inner);
        let name = jar.file_name().unwrap_or_default();
        if !copies.contains_key(jar) {
            let shared = env::var_os("ProgramData").context("ProgramData is not set")?;
            let folder = temporary_folder_in(Path::new(&shared))?;
            let copy = folder.path().join(name);
            // Other users may add files there, so one that exists is not ours.
            File::create_new(&copy)
                .and_then(|mut it| it.write_all(&fs::read(jar)?))
                .with_context(|| format!("cannot write {}", copy.display()))?;
            copies.insert(jar.into(), folder);
        }
        Ok(copies[jar].path().join(name))
    }

    /// Deletes the files that lie outside the cache. For the end of the process.
    pub fn close() {
        stand_in().take();
        OUTSIDE_PROFILE.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Evicting reads the whole cache, which is too slow to do for each of many small entries.
    fn make_room_for(&self, contents: &[u8]) {
        const PAUSE: Duration = Duration::from_secs(600);
        static LATEST: Mutex<Option<(Instant, u64)>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((time, bytes_since)) = &mut *latest {
            *bytes_since += contents.len() as u64;
            if time.elapsed() < PAUSE && *bytes_since < self.max_bytes / 16 {
                return;
            }
        }
        *latest = Some((Instant::now(), 0));
        self.evict();
    }

    fn evict(&self) {
        let Some(folder) = &self.folder else { return };
        let files = WalkDir::new(folder.join(ENTRIES)).min_depth(2).into_iter().flatten();
        let files = files.filter_map(|file| {
            let facts = file.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), file.into_path()))
        });
        let mut files: Vec<_> = files.collect();
        files.sort();
        let mut total = 0;
        for (used, bytes, path) in files.iter().rev() {
            total += bytes;
            let is_old = used.elapsed().is_ok_and(|it| it > MAX_AGE);
            if let Some(entry) = path.parent().filter(|_| is_old || total > self.max_bytes) {
                // Another jglean may have been quicker.
                let _ = fs::remove_dir_all(entry);
            }
        }
    }
}

/// Tells whether a file of this name still has the contents that we gave it.
pub fn checksum(name: &str, contents: &[u8]) -> String {
    format!("{:032x}", xxh3_128(name.as_bytes()) ^ xxh3_128(contents))
}

fn stand_in() -> MutexGuard<'static, Option<TempDir>> {
    STAND_IN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn entry(key: u128, name: &str) -> PathBuf {
    Path::new(ENTRIES).join(format!("{key:032x}")).join(name)
}

/// An earlier release left the cache open, with the recordings in it.
fn make_private(folder: &Path) -> io::Result<()> {
    private::create_folder(folder)?;
    if private::close(folder)? {
        let inside = WalkDir::new(folder.join(ENTRIES)).follow_root_links(false);
        for entry in inside.into_iter().flatten().filter(|it| !it.path_is_symlink()) {
            // The closed folder above it hides it already.
            let _ = private::close(entry.path());
        }
    }
    Ok(())
}

/// Another process sees the old file or the new one, never a part.
fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    private::create_folder(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(contents)?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_entries_go_and_the_one_unused_longest_makes_room() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().into()), max_bytes: 2500 };
        for (key, age) in [(0, MAX_AGE * 2), (1, MAX_AGE / 2), (2, MAX_AGE / 3)] {
            cache.put(key, "run", &[0; 1000]);
            assert_eq!(folder.path().join(entry(0, "run")).exists(), key == 0);
            let file = File::options().append(true).open(folder.path().join(entry(key, "run")));
            file.unwrap().set_modified(SystemTime::now() - age).unwrap();
        }
        cache.get(1, "run").unwrap();
        cache.put(3, "run", &[0; 1000]);
        assert_eq!([1, 2, 3].map(|key| cache.get(key, "run").is_some()), [true, false, true]);
    }

    #[test]
    fn a_damaged_entry_is_missing_until_it_is_put_again() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::in_folder(Some(folder.path().into()));
        for damaged in ["", "[1", "[2]"] {
            cache.put(1, "proof", b"[1]");
            assert_eq!(cache.get(1, "proof").unwrap(), b"[1]");
            fs::write(folder.path().join(entry(1, "proof")), damaged).unwrap();
            assert_eq!(cache.get(1, "proof"), None);
        }
    }

    #[test]
    fn a_file_that_the_cache_cannot_take_is_kept_elsewhere() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(ENTRIES);
        fs::write(&file, "").unwrap();
        for place in [None, Some(file), Some(folder.path().into())] {
            let cache = Cache::in_folder(place);
            cache.put(1, "run", b"run");
            assert_eq!(cache.get(1, "run"), None);
            assert_eq!(fs::read(cache.copy_of("A.java", b"class").unwrap()).unwrap(), b"class");
        }
        Cache::close();
    }

    #[cfg(unix)]
    #[test]
    fn a_cache_that_was_left_open_is_closed() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let all = || WalkDir::new(&folder).into_iter().map(|it| it.unwrap().into_path());
        write(&folder.path().join(entry(1, "old")), b"").unwrap();
        all().for_each(|it| fs::set_permissions(it, PermissionsExt::from_mode(0o755)).unwrap());
        Cache::in_folder(Some(folder.path().into())).put(2, "new", b"");
        let modes = all().map(|it| it.metadata().unwrap().permissions().mode() & 0o077);
        assert_eq!(modes.collect::<Vec<_>>(), [0; 7]);
    }
}
