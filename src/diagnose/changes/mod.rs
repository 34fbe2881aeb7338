//! The changes between two versions of a project, each as small as can be undone by itself.
//!
//! `files` pairs the files, `members` the members of their classes, and `statements` the code in
//! those. Formatting, comments, the order of methods and the names of locals are no change.

mod errors;
mod files;
mod imports;
mod java;
mod members;
mod pairing;
mod resources;
mod side;
mod statements;
#[cfg(test)]
mod tests;
mod undo;

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::Range;
use std::path::{Path, PathBuf};

use oxc_index::{IndexVec, define_nonmax_u32_index_type};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::display::shorten;
use crate::base::place::Place;
use crate::base::progress::{Cancelled, Progress};
use crate::lang::java::layout::Lines;
use crate::sources::project::SourceTree;

pub use files::{FilePair, FileVersion};
pub use pairing::by_key as pair_by_key;
pub use side::Side;
pub use undo::{Undone, UndoneFile};

define_nonmax_u32_index_type! { pub struct ChangeId; }
define_nonmax_u32_index_type! { pub struct FileId; }

pub type ChangeSet = BTreeSet<ChangeId>;
/// A line, from 1, of one version of a changed file.
pub type LineOf = (FileId, u32);

#[derive(Default)]
pub struct Changes {
    /// Those whose bytes or paths differ.
    pub files: IndexVec<FileId, FilePair>,
    pub all: IndexVec<ChangeId, Change>,
    /// Whether some files, members or statements were too many to pair, and so count as replaced.
    pub is_coarse: bool,
    renames: files::Renames,
    by_path: [FxHashMap<PathBuf, FileId>; 2],
    twins: [FxHashMap<LineOf, LineOf>; 2],
}

/// Each is named for what happened on the way from the fixed version to the buggy one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// In the body of a method or an initialiser.
    Statement,
    /// In the type or value of a field, or among the constants of an enum.
    Field,
    /// In the value of a field that the compiler may copy to where it is used.
    Constant,
    /// In the annotations, modifiers or signature of a member, or an import.
    Header,
    /// A whole member or Java file.
    Added,
    Removed,
    /// A field or an initialiser stands elsewhere, and so runs at another time.
    Reordered,
    /// A top-level class has another name.
    Renamed,
    /// Only a `final` on a local, or a wildcard in an import. It may have to go with another change.
    Cosmetic,
    Resource,
    Build,
}

#[derive(Clone)]
pub struct Change {
    pub kind: ChangeKind,
    /// The file that undoing it rewrites, and the one that the fixed text comes from.
    pub files: [FileId; 2],
    /// Where to point in each version. In the buggy one there is always a place.
    pub place: Place,
    pub fixed: Option<Place>,
    /// The lines of its code in each version.
    pub lines: [Vec<Lines>; 2],
    /// The lines of the member that holds it, and that member's names.
    pub member: [Option<Lines>; 2],
    pub names: Vec<String>,
    /// Such as `this was a + b`.
    pub summary: String,
    /// The members and locals that its code declares, in either version.
    pub declares: Vec<String>,
    /// The bytes of its member in the buggy text.
    scope: Range<usize>,
    pieces: Vec<Undoing>,
}

/// One replacement that undoes a part of a change.
#[derive(Clone)]
enum Undoing {
    /// Bytes of the buggy text, and what the fixed one has there. The number orders those at one offset.
    Text(Range<usize>, String, usize),
    /// The change's member belongs at this offset.
    MoveTo(usize, usize),
    /// Lines of a resource in each version, from 0.
    Lines([Range<usize>; 2]),
    /// The file is as the fixed version has it, or is gone.
    File,
    /// The class has its fixed name, in every file.
    Name,
}

/// What comparing one pair of files finds.
#[derive(Default)]
struct FileDiff {
    changes: Vec<Change>,
    twins: Vec<[LineOf; 2]>,
    /// The methods that only one version of the file has.
    unpaired: [Vec<(FileId, members::ClassMember)>; 2],
    is_coarse: bool,
}

impl Changes {
    pub fn between(trees: [&SourceTree; 2], progress: &dyn Progress) -> Result<Self, Cancelled> {
        let files = files::pair(trees, progress)?;
        let mut changes = Self { renames: files::Renames::of(&files), files, ..Self::default() };
        let compare = |id: FileId| {
            progress.proceed()?;
            Ok(match changes.files[id].is_java() {
                true => java::compare(&changes, id),
                false => resources::compare(&changes.files[id], id),
            })
        };
        let ids: Vec<FileId> = changes.files.indices().collect();
        let mut diffs = ids.into_par_iter().map(compare).collect::<Result<Vec<_>, _>>()?;
        diffs.push(java::compare_moved_methods(&changes, &diffs));
        let lone = Side::BOTH.map(|side| {
            changes
                .files
                .iter()
                .filter(|it| it.is_java() && it.versions[side.other()].is_none())
                .count()
        });
        changes.is_coarse = pairing::are_too_many(lone) || diffs.iter().any(|it| it.is_coarse);
        for mut diff in diffs {
            word_moves(&mut diff.changes);
            changes.all.extend(diff.changes);
            for (side, twins) in diff.twins.iter().flat_map(|it| Side::BOTH.map(|side| (side, it)))
            {
                changes.twins[side].entry(twins[side]).or_insert(twins[side.other()]);
            }
        }
        for (id, file) in changes.files.iter_enumerated() {
            for side in Side::BOTH {
                let path = file.versions[side].as_ref().map(|it| it.plain.path.clone());
                changes.by_path[side].extend(path.map(|path| (path, id)));
            }
        }
        Ok(changes)
    }

    /// `None` for a file that is the same in both versions.
    pub fn file_at(&self, side: Side, path: &Path) -> Option<FileId> {
        self.by_path[side].get(path).copied()
    }

    /// The same line in the other version, changed or not.
    pub fn twin(&self, side: Side, line: LineOf) -> Option<LineOf> {
        self.twins[side].get(&line).copied()
    }

    /// Equal for two buggy versions that differ from one fixed version in the same way.
    pub fn fingerprint(&self) -> u128 {
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        for file in &self.files {
            let contents =
                file.versions[Side::Buggy].as_ref().map(|it| (it.plain.text.as_str(), &it.bytes));
            (&file.relative, contents).hash(&mut hash);
        }
        hash.digest128()
    }

    pub fn is_in_tests(&self, id: ChangeId) -> bool {
        self.files[self.all[id].files[Side::Buggy]].is_test
    }

    /// Equal for the changes of one member, or of one resource.
    pub fn member_of(&self, id: ChangeId) -> impl Hash + Eq + use<> {
        let Change { files, scope, .. } = &self.all[id];
        (files[Side::Buggy], scope.clone(), scope.is_empty().then_some(id))
    }
}

impl Change {
    fn new(kind: ChangeKind, file: FileId, place: Place, summary: String) -> Self {
        let (fixed, lines, member, names, declares, scope, pieces) = Default::default();
        let files = [file; 2];
        Self { kind, files, place, fixed, lines, member, names, summary, declares, scope, pieces }
    }

    /// Whether it is a member or a file that came or went.
    pub fn is_whole(&self) -> bool {
        matches!(self.kind, ChangeKind::Added | ChangeKind::Removed)
    }

    /// Whether a run steps through it.
    pub fn is_code(&self) -> bool {
        self.kind == ChangeKind::Statement
    }

    /// For two changes that lead from today's files to different versions.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let spot =
            |it: &Self| it.place.span.as_ref().map(|it| (it.path().to_owned(), it.bytes.clone()));
        (&self.summary, &self.scope) == (&other.summary, &other.scope) && spot(self) == spot(other)
    }

    /// Whether other files may compile differently without it.
    pub fn shows_outside(&self) -> bool {
        !matches!(self.kind, ChangeKind::Statement | ChangeKind::Cosmetic | ChangeKind::Reordered)
    }
}

/// Says what stood in place of some code. Either may be empty.
fn summary([buggy, fixed]: [&str; 2]) -> String {
    const MAX_CHARS: usize = 60;
    let brief = |code: &str| shorten(code.trim(), MAX_CHARS);
    match (buggy.is_empty(), fixed.is_empty()) {
        (_, true) => format!("`{}` is new", brief(buggy)),
        (true, _) => format!("`{}` is gone", brief(fixed)),
        _ => format!("`{}` was `{}`", brief(buggy), brief(fixed)),
    }
}

/// A statement that moved within its member is two changes. Neither may say that it came or went.
fn word_moves(changes: &mut [Change]) {
    let key = |change: &Change, ending: &str| {
        let code = change.summary.strip_suffix(ending).filter(|it| !it.ends_with("…`"))?;
        (change.kind == ChangeKind::Statement).then(|| (change.scope.clone(), code.to_owned()))
    };
    let mut new: FxHashMap<_, _> =
        (0..changes.len()).filter_map(|at| Some((key(&changes[at], " is new")?, at))).collect();
    for gone in 0..changes.len() {
        let moved = key(&changes[gone], " is gone").and_then(|it| new.remove_entry(&it));
        if let Some(((_, code), new)) = moved {
            let line = changes[new].place.line;
            changes[gone].summary = format!("{code} has moved from here to line {line}");
            changes[new].summary = format!("{code} has moved here");
        }
    }
}
