//! Files that took long to make and can be made again.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::base::text;

/// Beyond this, the entries that have gone unused for longest are deleted.
const MAX_BYTES: u64 = 256 << 20;

pub fn cache_folder() -> Result<PathBuf> {
    let folder = dirs::cache_dir().context("there is no cache folder; set HOME")?.join("jglean");
    fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make the cache {}", folder.display()))?;
    Ok(folder)
}

/// A folder for each key, with a few files in it.
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    pub fn open() -> Result<Self> {
        Ok(Self { folder: cache_folder()?.join("revisions"), max_bytes: MAX_BYTES })
    }

    pub fn get(&self, key: u128, name: &str) -> Option<Vec<u8>> {
        let path = self.path(key, name);
        File::options().append(true).open(&path).ok()?.set_modified(SystemTime::now()).ok()?;
        fs::read(path).ok()
    }

    pub fn put(&self, key: u128, name: &str, contents: &[u8]) -> Result<PathBuf> {
        let path = self.path(key, name);
        text::save(&path, contents)?;
        self.evict();
        Ok(path)
    }

    fn path(&self, key: u128, name: &str) -> PathBuf {
        self.folder.join(format!("{key:032x}")).join(name)
    }

    fn evict(&self) {
        let files = walkdir::WalkDir::new(&self.folder).min_depth(2).into_iter().flatten();
        let files = files.filter_map(|file| {
            let facts = file.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), file.into_path()))
        });
        let mut files: Vec<_> = files.collect();
        files.sort();
        let mut total = 0;
        for (_, bytes, path) in files.iter().rev() {
            total += bytes;
            if let Some(entry) = path.parent().filter(|_| total > self.max_bytes) {
                // Another jglean may have been quicker.
                let _ = fs::remove_dir_all(entry);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_that_went_unused_longest_makes_room() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), max_bytes: 25 };
        for key in [1, 2] {
            let file = File::options().append(true).open(cache.put(key, "run", &[0; 10]).unwrap());
            file.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        cache.get(1, "run").unwrap();
        cache.put(3, "run", &[0; 10]).unwrap();
        assert_eq!([1, 2, 3].map(|key| cache.get(key, "run").is_some()), [true, false, true]);
    }
}
