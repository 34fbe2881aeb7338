//! A folder in which a snapshot's outputs are laid out as its build would lay them out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::snapshot::Snapshot;
use crate::run::recorder::Jvm;
use crate::run::{resolved, spellable};

pub struct ClassStage {
    /// The version of the project whose classes these are.
    pub root: PathBuf,
    /// The same as `root` in a copy of ours. The user's own build folders are never written.
    pub folder: PathBuf,
    /// The hash of each file that is there.
    laid: BTreeMap<PathBuf, u64>,
}

impl ClassStage {
    pub fn new(root: &Path, folder: &Path) -> Self {
        Self { root: root.into(), folder: resolved(folder), laid: BTreeMap::new() }
    }

    /// Writes only what differs from the snapshot before.
    pub fn lay(&mut self, snapshot: &Snapshot) -> Result<()> {
        for (path, _) in self.laid.extract_if(.., |path, _| !snapshot.outputs.contains_key(path)) {
            // A test may have deleted it.
            let _ = fs::remove_file(self.folder.join(path));
        }
        for place in snapshot.places.iter().map(|it| snapshot.relative(it)) {
            self.make_room(place, snapshot)?;
        }
        let due =
            snapshot.outputs.iter().filter(|(path, it)| self.laid.get(*path) != Some(&it.hash));
        let due: Vec<_> = due.collect();
        for folder in BTreeSet::from_iter(due.iter().filter_map(|(path, _)| path.parent())) {
            let folder = self.folder.join(folder);
            ensure!(resolved(&folder) == folder, "{} links into the project", folder.display());
            fs::create_dir_all(folder)?;
        }
        due.par_iter().try_for_each(|(path, output)| {
            let file = self.folder.join(path);
            let write = || {
                // An earlier copy may be read-only.
                let _ = fs::remove_file(&file);
                match &output.source {
                    Some(source) => fs::copy(source, &file).map(drop),
                    None => fs::write(&file, &output.bytes),
                }
            };
            write().with_context(|| format!("cannot write {}", file.display()))
        })?;
        self.laid.extend(due.into_iter().map(|(path, it)| (path.clone(), it.hash)));
        Ok(())
    }

    /// Makes the folders on the way to a place. Beside them go links to the project's other files,
    /// since tests often find those by going up from a class or a resource.
    fn make_room(&self, place: &Path, snapshot: &Snapshot) -> Result<()> {
        let is_file = snapshot.outputs.contains_key(place);
        let mut way = PathBuf::new();
        for part in place {
            let folder = self.folder.join(&way);
            let is_output = snapshot.places.iter().any(|it| way.starts_with(snapshot.relative(it)));
            if self.folder != self.root && !is_output && !snapshot.is_loose {
                link_all(&self.root.join(&way), &folder);
            }
            way.push(part);
            let next = folder.join(part);
            if next.is_symlink() {
                ensure!(self.folder != self.root, "{} is a link", way.display());
                fs::remove_file(&next)?;
            }
            if !(is_file && way == place) {
                fs::create_dir_all(next)?;
            }
        }
        Ok(())
    }

    /// Takes away all that was laid, which a build might take for its own work.
    pub fn clear(&mut self) {
        for path in std::mem::take(&mut self.laid).keys() {
            let _ = fs::remove_file(self.folder.join(path));
        }
    }

    /// Where a path of the model is now. What Git ignores is only in the original project.
    pub fn find(&self, snapshot: &Snapshot, path: &Path) -> PathBuf {
        let Ok(relative) = path.strip_prefix(&snapshot.model.root) else { return path.into() };
        if snapshot.places.contains(path) {
            return self.folder.join(relative);
        }
        let counterpart = self.root.join(relative);
        if counterpart.exists() { counterpart } else { path.into() }
    }

    /// Moves the paths in an option.
    pub fn translate(&self, snapshot: &Snapshot, option: &str) -> String {
        let original = snapshot.model.root.to_string_lossy();
        // A build that was started under a folder's short name passes that on.
        let option = option.replace(&*spellable(&*original).to_string_lossy(), &original);
        let mut parts = option.split(&*original);
        let mut text = parts.next().unwrap_or_default().to_owned();
        for rest in parts {
            let is_output = snapshot
                .places
                .iter()
                .any(|place| rest.starts_with(&place.to_string_lossy()[original.len()..]));
            let is_whole =
                rest.chars().next().is_none_or(|it| !it.is_alphanumeric() && !"-_.".contains(it));
            let top = if is_output {
                &self.folder
            } else if is_whole {
                &self.root
            } else {
                &snapshot.model.root
            };
            text += &format!("{}{rest}", top.display());
        }
        text
    }

    /// One of the snapshot's JVMs, on the classes that are here.
    pub fn jvm(&self, snapshot: &Snapshot, jvm: &Jvm) -> Result<Jvm> {
        let folder = self.root.join(snapshot.relative(&jvm.folder));
        let folder = if folder.starts_with(&self.root) { folder } else { self.root.clone() };
        if self.folder == self.root {
            fs::create_dir_all(&folder)?;
        }
        let translate =
            |all: &[String]| all.iter().map(|it| self.translate(snapshot, it)).collect();
        Ok(Jvm {
            folder,
            classpath: jvm.classpath.iter().map(|it| self.find(snapshot, it)).collect(),
            options: translate(&jvm.options),
            variables: translate(&jvm.variables),
            ..jvm.clone()
        })
    }
}

/// Windows lets only some users make links. There `doubt.rs` leaves the tests that may need them
/// to the build.
pub const HAS_LINKS: bool = cfg!(unix);

#[cfg(unix)]
fn link_all(originals: &Path, folder: &Path) {
    for original in fs::read_dir(originals).into_iter().flatten().flatten() {
        // It may be there from an earlier snapshot.
        let _ = std::os::unix::fs::symlink(original.path(), folder.join(original.file_name()));
    }
}

#[cfg(not(unix))]
fn link_all(_: &Path, _: &Path) {}
