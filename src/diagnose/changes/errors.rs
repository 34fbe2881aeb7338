//! Which changes a compiler's error is about. That shows which of them compile only together.

use std::ops::Range;
use std::path::Path;

use super::undo::{TextOrigin, UndoneFile};
use super::{Change, ChangeId, ChangeKind, Changes, FileId, Side, Undone};
use crate::lang::java::{CompileError, words};

/// The name that javac did not find, and all other names in its message and in the line of code.
fn names_in(error: &CompileError) -> (Option<String>, Vec<String>) {
    let (mut symbol, mut others) = (None, Vec::new());
    for line in error.message.lines().chain([error.code.as_str()]) {
        let names: Vec<String> = words(line).map(String::from).collect();
        match names.first().map(String::as_str) {
            Some("symbol") => symbol = names.into_iter().skip(2).find(|it| it != "class"),
            Some("location") => {}
            _ => others.extend(names),
        }
    }
    (symbol, others)
}

type Guess<'a> = &'a dyn Fn(ChangeId, &Change) -> bool;

/// Where in the buggy version an error lies.
#[derive(Default)]
struct ErrorSite {
    file: Option<FileId>,
    /// The buggy text on its line.
    kept: Vec<Range<usize>>,
    /// The changes whose fixed text is on its line.
    undone: Vec<ChangeId>,
}

impl Changes {
    /// Those of the `pool` that are likeliest to be involved in an error.
    pub fn involved_in(
        &self,
        error: &CompileError,
        undone: &Undone,
        pool: &[ChangeId],
    ) -> Vec<ChangeId> {
        let (site, (symbol, others)) = (self.locate(error, undone), names_in(error));
        let text = site
            .file
            .and_then(|file| self.files[file].versions[Side::Buggy].as_ref())
            .map(|it| &it.plain.text);
        let in_file = |it: &Change| Some(it.files[Side::Buggy]) == site.file;
        let in_member = |it: &Change| {
            let scopes = site.undone.iter().map(|&id| &self.all[id].scope);
            let mut around = scopes.chain(&site.kept).filter(|bytes| !bytes.is_empty());
            in_file(it)
                && around.any(|bytes| it.scope.start < bytes.end && bytes.start < it.scope.end)
        };
        let on_line = |it: &Change| {
            let mut lines =
                site.kept.iter().filter_map(|bytes| Some(text?.line_of(bytes.start) + 1));
            in_file(it)
                && lines.any(|line| it.lines[Side::Buggy].iter().any(|it| it.contains(line)))
        };
        let is_whole = |it: &Change| it.kind == ChangeKind::Added;
        let declares_symbol =
            |it: &Change| symbol.as_ref().is_some_and(|name| it.declares.contains(name));
        let declares_word = |it: &Change| it.declares.iter().any(|name| others.contains(name));
        let names_symbol = |it: &Change| {
            it.shows_outside() && symbol.as_ref().is_some_and(|name| it.names.contains(name))
        };
        let names_word = |it: &Change| {
            it.shows_outside() && !is_whole(it) && it.names.iter().any(|name| others.contains(name))
        };
        let guesses: [Guess; 11] = [
            &|id, _| site.undone.contains(&id),
            &|_, it| on_line(it) && !is_whole(it),
            &|_, it| in_member(it) && declares_symbol(it),
            &|_, it| in_file(it) && names_symbol(it) && declares_symbol(it) && !is_whole(it),
            &|_, it| names_symbol(it) && declares_symbol(it) && !is_whole(it),
            &|_, it| in_member(it) && declares_word(it) && !is_whole(it),
            &|_, it| in_file(it) && names_word(it),
            &|_, it| in_member(it) || on_line(it),
            &|_, it| names_word(it) || names_symbol(it),
            &|_, it| in_file(it) && it.shows_outside(),
            &|_, it| in_file(it),
        ];
        let fitting = |fits: &Guess| {
            pool.iter().copied().filter(|&id| fits(id, &self.all[id])).collect::<Vec<_>>()
        };
        guesses.iter().map(fitting).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn locate(&self, error: &CompileError, undone: &Undone) -> ErrorSite {
        let is_it = |relative: &Path| error.path.ends_with(relative);
        let file = self.files.position(|it| is_it(&it.relative));
        let spliced = undone.files.iter().find_map(|(path, contents)| match contents {
            Some(UndoneFile::Java(spliced)) if is_it(path) => Some(spliced),
            _ => None,
        });
        let line = error.line.saturating_sub(1);
        let Some(spliced) = spliced else {
            let buggy = file.and_then(|it| self.files[it].versions[Side::Buggy].as_ref());
            return ErrorSite {
                file,
                kept: Vec::from_iter(buggy.map(|it| it.plain.text.line_range(line))),
                undone: Vec::new(),
            };
        };
        let (mut site, bytes) =
            (ErrorSite { file, ..ErrorSite::default() }, spliced.text.line_range(line));
        let ends = spliced.parts.iter().skip(1).map(|it| it.0).chain([usize::MAX]);
        for (&(start, origin), end) in spliced.parts.iter().zip(ends) {
            let shared = start.max(bytes.start)..end.min(bytes.end);
            let has_code =
                spliced.text.as_str().get(shared.clone()).is_some_and(|it| !it.trim().is_empty());
            match origin {
                TextOrigin::Kept(from) if has_code => {
                    site.kept.push(from + shared.start - start..from + shared.end - start)
                }
                TextOrigin::Change(id) if has_code => site.undone.push(id),
                _ => {}
            }
        }
        site
    }
}
