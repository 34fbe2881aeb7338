//! Keeps a program that nobody wrote from doing harm. It guards against accidents, and is no sandbox.
//!
//! `exits` lists where the JDK changes the world, and `gates` puts probes there. The search stops
//! every call that reaches one. A recorded run leaves a [`Footprint`], and a [`Confinement`] holds
//! each trial to those of the two real runs.

mod exits;
mod footprint;
pub mod gates;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

pub use exits::exits;
use footprint::FileChange;
pub use footprint::{Act, Footprint, resolved};

pub const FILE_SYSTEMS: [&str; 2] =
    ["sun/nio/fs/UnixFileSystemProvider;", "sun/nio/fs/WindowsFileSystemProvider;"];

/// What trials may do outside their own folders.
#[derive(Clone, Debug)]
pub struct Allowance {
    /// Of today's run and of the good one.
    pub real: [Footprint; 2],
    /// Whether the user allows what either run did, processes and servers included.
    pub is_wide: bool,
}

/// The limits of one trial, and whether it kept to them.
#[derive(Debug)]
pub struct Confinement {
    allowance: Allowance,
    own_folders: Vec<PathBuf>,
    /// Where the real runs made files with names of their own, as for temporary ones.
    open_folders: BTreeSet<PathBuf>,
    /// What it has made outside its own folders, and where it listens.
    made: Mutex<Footprint>,
    breach: OnceLock<Act>,
}

impl Allowance {
    /// What a real run did that rules out trials.
    pub fn obstacle(&self) -> Option<&Act> {
        self.real.iter().flat_map(Footprint::escapes).next().filter(|_| !self.is_wide)
    }

    /// Whether one run may find what another has left on disk. `root` is that of today's run.
    pub fn leaves_files(&self, root: &Path) -> bool {
        let [today, good] = &self.real;
        today.written().any(|it| it.starts_with(root) || good.has(FileChange::Create, it))
    }

    fn agrees(&self, did: impl Fn(&Footprint) -> bool) -> bool {
        if self.is_wide { self.real.iter().any(did) } else { self.real.iter().all(did) }
    }

    fn open_folders(&self) -> BTreeSet<PathBuf> {
        let [today, good] = [(0, 1), (1, 0)].map(|(one, other)| {
            let is_own = |path: &&Path| !self.real[other].has(FileChange::Create, path);
            let own = self.real[one].written().filter(is_own);
            BTreeSet::from_iter(own.filter_map(|path| Some(path.parent()?.to_owned())))
        });
        &today & &good
    }
}

impl Confinement {
    /// In its `own_folders` a trial may do anything.
    pub fn new(allowance: &Allowance, own_folders: &[&Path]) -> Self {
        Self {
            allowance: allowance.clone(),
            own_folders: own_folders.iter().map(|it| resolved(it)).collect(),
            open_folders: allowance.open_folders(),
            made: Mutex::default(),
            breach: OnceLock::new(),
        }
    }

    /// The first act that was refused.
    pub fn breach(&self) -> Option<&Act> {
        self.breach.get()
    }

    /// `temporary` is the folder in which the trial's JVM makes its temporary files.
    pub(super) fn admit(&self, act: &Act, temporary: &Path) -> bool {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let is_admitted = match act {
            Act::File(change, path) => self.admits_change(&mut made, *change, path, temporary),
            Act::Listen(_) => {
                made.add(act.clone());
                true
            }
            _ if !made.would_escape(act) => true,
            _ => {
                // Ports and the names of scripts differ from run to run.
                let is_alike = |it: &Act| std::mem::discriminant(it) == std::mem::discriminant(act);
                self.allowance.is_wide && self.allowance.agrees(|it| it.escapes().any(is_alike))
            }
        };
        if !is_admitted {
            let _ = self.breach.set(act.clone());
        }
        is_admitted
    }

    fn admits_change(
        &self,
        made: &mut Footprint,
        change: FileChange,
        path: &Path,
        temporary: &Path,
    ) -> bool {
        let is_own = self.own_folders.iter().any(|folder| path.starts_with(folder));
        if is_own || path.ancestors().any(|it| made.has(FileChange::Create, it)) {
            return true;
        }
        if path.symlink_metadata().is_err() {
            let is_open = |it: &Path| self.open_folders.contains(it) || it == resolved(temporary);
            let may_make = path.parent().is_some_and(is_open)
                || self.allowance.agrees(|it| it.has(FileChange::Create, path));
            if may_make && change != FileChange::Delete {
                made.add(Act::File(FileChange::Create, path.into()));
            }
            // Below a folder that is missing, the attempt fails by itself.
            return may_make
                || change == FileChange::Delete
                || !path.parent().is_some_and(Path::exists);
        }
        change == FileChange::Create
            || change != FileChange::Delete && path == Path::new("/dev/null")
            || self.allowance.agrees(|it| it.has(change, path))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::FileChange::{Append, Create, Delete, Write};
    use super::*;

    /// A folder with `data/ledger`, `data/log`, an empty `tmp`, and the trial's `copy`.
    struct World {
        _folder: tempfile::TempDir,
        top: PathBuf,
    }

    type Changes<'a> = &'a [(FileChange, &'a str)];

    impl World {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            let top = resolved(folder.path());
            for name in ["data", "tmp", "copy"] {
                fs::create_dir(top.join(name)).unwrap();
            }
            for name in ["data/ledger", "data/log", "tmp/other"] {
                fs::write(top.join(name), "").unwrap();
            }
            Self { _folder: folder, top }
        }

        fn act(&self, &(change, name): &(FileChange, &str)) -> Act {
            Act::File(change, resolved(&self.top.join(name)))
        }

        /// What a trial is refused first, after real runs that made these changes.
        fn refused(&self, real: [Changes; 2], is_wide: bool, trial: Changes) -> Option<usize> {
            let real = real.map(|changes| changes.iter().map(|it| self.act(it)).collect());
            let limits = Confinement::new(&Allowance { real, is_wide }, &[&self.top.join("copy")]);
            trial.iter().position(|it| !limits.admit(&self.act(it), &self.top.join("tmp")))
        }
    }

    #[test]
    fn a_trial_owns_its_copy_and_the_temporary_files_that_it_makes() {
        let refused = |trial| World::new().refused([&[], &[]], false, trial);
        assert_eq!(refused(&[(Write, "copy/a"), (Delete, "copy/b"), (Create, "data")]), None);
        assert_eq!(
            refused(&[(Create, "tmp/a"), (Write, "tmp/a/b"), (Delete, "tmp/other")]),
            Some(2)
        );
        assert_eq!(refused(&[(Delete, "data/missing"), (Write, "data/new")]), Some(1));
        assert_eq!(refused(&[(Write, "copy/../data/ledger")]), Some(0));
    }

    #[test]
    fn it_may_do_to_other_files_only_what_both_real_runs_did() {
        let (world, logs): (_, Changes) = (World::new(), &[(Append, "data/log")]);
        let trial = &[(Append, "data/log"), (Write, "data/log")];
        assert_eq!(world.refused([logs, logs], false, trial), Some(1));
        assert_eq!(world.refused([logs, &[]], false, trial), Some(0));
        assert_eq!(world.refused([logs, &[]], true, trial), Some(1));
        assert_eq!(world.refused([logs, logs], true, &[(Write, "data/new")]), Some(0));
    }

    #[test]
    fn where_the_real_runs_made_up_names_it_may_too() {
        let real: [Changes; 2] = [&[(Write, "data/1")], &[(Write, "data/2")]];
        let trial = &[(Write, "data/3"), (Delete, "data/3"), (Delete, "data/ledger")];
        assert_eq!(World::new().refused(real, false, trial), Some(2));
    }

    #[test]
    fn it_reaches_only_its_own_servers_unless_the_user_allows_more() {
        let [listen, connect] = [Act::Listen, Act::Connect].map(|it| it("localhost:1".into()));
        let allowance = |acts: &[&Act], is_wide| Allowance {
            real: [acts.iter().copied().cloned().collect(), Footprint::default()],
            is_wide,
        };
        assert_eq!(allowance(&[&listen, &connect], false).obstacle(), None);
        assert_eq!(allowance(&[&connect], false).obstacle(), Some(&connect));
        let breach = |allowance: Allowance, acts: &[&Act]| {
            let limits = Confinement::new(&allowance, &[]);
            acts.iter().for_each(|act| _ = limits.admit(act, Path::new("")));
            limits.breach().cloned()
        };
        let command = Act::Command("rm".into());
        assert_eq!(breach(allowance(&[], false), &[&listen, &connect]), None);
        assert_eq!(breach(allowance(&[], true), &[&connect]), Some(connect.clone()));
        assert_eq!(breach(allowance(&[&connect], true), &[&connect, &command]), Some(command));
    }
}
