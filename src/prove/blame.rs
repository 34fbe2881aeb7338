//! Which commit brought a change in. Unlike `git blame`, it sees deletions and passes over formatting.

use std::path::Path;

use crate::base::progress::Unwatched;
use crate::base::text::decode;
use crate::diagnose::changes::{Change, ChangeId, ChangeKind, Changes, Side};
use crate::lang::java::layout::Lines;
use crate::run::Repository;
use crate::sources::project::SourceTree;

/// The last of the commits in `good..bad` that made this code what it is today.
pub fn commit_of(
    changes: &Changes,
    id: ChangeId,
    repository: &Repository,
    [good, bad]: [&str; 2],
) -> Option<String> {
    let (change, range) = (&changes.all[id], format!("{good}..{bad}"));
    let span = change.place.span.as_ref()?;
    let today = span.path().strip_prefix(&repository.top).ok()?.to_str()?.replace('\\', "/");
    let versions = &changes.files[change.files[Side::Buggy]].versions;
    let exists = versions[Side::Buggy].is_some();
    let encoding = versions.iter().flatten().next().map(|it| it.encoding);
    let own = SourceTree::in_memory(&Vec::from_iter(
        exists.then(|| (today.clone(), span.file.text.as_str().into())),
    ));
    // `None` if the clone lacks the commit or the file, so that nothing can be said.
    let has_it = |commit: &str, path: &str| {
        let text = repository.file_at(commit, path).ok()?.and_then(|it| decode(&it, encoding).ok());
        // A resource that moved would hide the edits in it.
        let name = if crate::sources::project::is_java(Path::new(path)) { path } else { &today };
        let then = SourceTree::in_memory(&Vec::from_iter(text.map(|it| (name.into(), it.text))));
        let since = Changes::between([&own, &then], &Unwatched).ok()?;
        Some(!since.all.iter().any(|it| meet(it, change)))
    };
    if !has_it("HEAD", &today)? {
        return None;
    }
    let log = [
        "-c",
        "core.quotePath=false",
        "log",
        "--follow",
        "--no-show-signature",
        "--name-status",
        "--format=%H",
        &range,
        "--",
        &today,
    ];
    let log = repository.git(&log).ok()?;
    let mut commit = "";
    for line in log.lines().filter(|line| !line.is_empty()) {
        match line.split('\t').collect::<Vec<_>>()[..] {
            [hash] => commit = hash,
            [_, before, ..]
                if has_it(commit, line.rsplit('\t').next()?)?
                    && !has_it(&format!("{commit}^"), before)? =>
            {
                return Some(commit.into());
            }
            _ => {}
        }
    }
    None
}

/// Whether two changes that lead to one text are about the same code.
fn meet(one: &Change, other: &Change) -> bool {
    let lines =
        |it: &Change| [&it.lines[Side::Buggy][..], &[Lines::single(it.place.line)]].concat();
    match [one.kind, other.kind] {
        [ChangeKind::Removed, ChangeKind::Removed] => one.names == other.names,
        [ChangeKind::Removed | ChangeKind::Cosmetic, _] | [_, ChangeKind::Removed] => false,
        [own, ChangeKind::Added | ChangeKind::Renamed] if own != other.kind => false,
        _ => lines(one).iter().any(|own| lines(other).iter().any(|it| it.overlaps(*own))),
    }
}
