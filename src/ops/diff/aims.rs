//! Turns changes into the lines that a search should run, and says which changes it did not.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::SearchedClass;
use crate::base::progress::Progress;
use crate::diagnose::changes::{Change, ChangeId, ChangeKind, Changes, FileVersion, Side};
use crate::diagnose::compare::ChangedPlace;
use crate::lang::java::Source;
use crate::lang::jvm::top_level;
use crate::sources::config::ClassGlob;
use crate::sources::workspace::Workspace;
use crate::testgen::generate::{ChangedLines, OLD, TODAY};

const VERSIONS: [(usize, Side); 2] = [(TODAY, Side::Buggy), (OLD, Side::Fixed)];

pub struct Aims<'a> {
    changes: &'a Changes,
    /// None means all.
    globs: &'a [ClassGlob],
}

impl<'a> Aims<'a> {
    pub fn new(changes: &'a Changes, globs: &'a [ClassGlob]) -> Self {
        Self { changes, globs }
    }

    fn is_wanted(&self, class: &str) -> bool {
        self.globs.is_empty() || self.globs.iter().any(|it| it.matches(top_level(class)))
    }

    /// Those of the program, in the classes that were asked for.
    fn wanted(&self) -> impl Iterator<Item = (ChangeId, &'a Change)> {
        self.changes.all.iter_enumerated().filter(|&(id, change)| {
            let file = &self.changes.files[change.files[Side::Buggy]];
            let version = file.versions.iter().flatten().next();
            let class = Some(change.place.class.clone()).filter(|it| !it.is_empty());
            change.kind != ChangeKind::Cosmetic
                && !self.changes.is_in_tests(id)
                && version.is_some_and(FileVersion::may_be_read)
                && self.is_wanted(&class.or(version.map(FileVersion::key)).unwrap_or_default())
        })
    }

    /// The top-level classes of the changed files of the program.
    fn declared(&self, side: Side) -> BTreeSet<&'a str> {
        let files = self.changes.files.iter().filter(|it| !it.is_test);
        let sources = files.filter_map(|it| it.versions[side].as_ref()?.source.as_ref());
        sources.flat_map(Source::classes).map(|it| it.name.as_str()).collect()
    }

    /// The classes that only one version has.
    pub fn lone_classes(&self, side: Side) -> Vec<String> {
        let lone = &self.declared(side) - &self.declared(side.other());
        lone.into_iter().filter(|it| self.is_wanted(it)).map(String::from).collect()
    }

    /// The changed classes that both versions have. A glob that matches none of them means the
    /// classes that it does match, as they may use a changed one. Adds to `notes`.
    pub fn classes(
        &self,
        workspace: &Workspace,
        notes: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<Vec<String>> {
        let in_both = &self.declared(Side::Buggy) & &self.declared(Side::Fixed);
        let changed = self.wanted().map(|(_, it)| top_level(&it.place.class));
        let mut classes =
            BTreeSet::from_iter(changed.filter(|it| in_both.contains(it)).map(String::from));
        notes.extend(workspace.scan(progress)?);
        let (files, added) = (workspace.files(None), self.lone_classes(Side::Buggy));
        let all = files.iter().filter(|it| !it.is_test).flat_map(|it| &it.classes);
        let all = Vec::from_iter(all.map(|it| it.name.clone()));
        for glob in self.globs {
            let is_gone = self.declared(Side::Fixed).iter().any(|it| glob.matches(it));
            ensure!(
                is_gone || all.iter().any(|it| glob.matches(it)),
                "no class matches `{}`; names include the package",
                glob.pattern()
            );
            if !classes.iter().any(|it| glob.matches(it)) && !self.changes.all.is_empty() {
                classes.extend(
                    all.iter().filter(|it| glob.matches(it) && !added.contains(it)).cloned(),
                );
            }
        }
        Ok(classes.into_iter().collect())
    }

    /// The source that holds a change in one version, if that declares the class.
    fn source_of(&self, change: &Change, side: Side, class: &str) -> Option<&'a Source> {
        let source =
            self.changes.files[change.files[side]].versions[side].as_ref()?.source.as_ref()?;
        source.classes().iter().any(|it| it.name == class).then_some(source)
    }

    /// For a class, the changed lines of each version.
    pub fn lines_of(&self, class: &str) -> [ChangedLines; 2] {
        let mut all = <[ChangedLines; 2]>::default();
        for (id, change) in self.wanted().filter(|it| it.1.kind != ChangeKind::Header) {
            for (version, side) in VERSIONS {
                let source = self.source_of(change, side, class);
                for line in source.map(|it| lines_to_run(change, side, it)).unwrap_or_default() {
                    // A line that only uses a changed field goes to its own edit, if it has one.
                    if change.is_code() || !all[version].contains_key(&line) {
                        all[version].insert(line, id.index());
                    }
                }
            }
        }
        all
    }

    /// A whole class that came or went is not among them, as no search has probes in it.
    pub fn unreached(&self, searched: &[SearchedClass]) -> Vec<ChangedPlace> {
        let is_reached = |change: &Change, class: &SearchedClass| {
            VERSIONS.iter().any(|&(version, side)| {
                self.source_of(change, side, &class.name).is_some_and(|source| {
                    !lines_to_run(change, side, source).is_disjoint(&class.seen.reached[version])
                })
            })
        };
        let has_code = |change: &Change| {
            let file = &self.changes.files[change.files[Side::Buggy]];
            !file.is_java()
                || file.versions.iter().all(Option::is_some) && change.member != [None; 2]
        };
        let unreached = self.wanted().map(|it| it.1).filter(|change| {
            has_code(change) && !searched.iter().any(|class| is_reached(change, class))
        });
        let listed = |change: &Change| ChangedPlace {
            place: change.place.clone(),
            message: change.summary.clone(),
            goes_along: false,
        };
        unreached.map(listed).collect()
    }
}

/// The lines whose running counts as running a change. A field takes effect where it is used, and a
/// signature in its member. A class file may give a whole statement the number of its first line.
fn lines_to_run(change: &Change, side: Side, source: &Source) -> BTreeSet<u32> {
    if change.kind == ChangeKind::Header {
        return change.member[side].iter().flat_map(|it| it.first..=it.last).collect();
    }
    let is_used =
        matches!(change.kind, ChangeKind::Field | ChangeKind::Constant | ChangeKind::Reordered);
    let (tokens, mut lines) = (source.tokens(), BTreeSet::new());
    let (mut start, mut is_changed) = (0, false);
    for index in 0..tokens.count() {
        let (text, line) = (tokens.text(index), source.line_of_token(index));
        let ends_statement = matches!(text, ";" | "{" | "}");
        is_changed |= match is_used {
            true => change.names.iter().any(|it| it == text),
            false => !ends_statement && change.lines[side].iter().any(|it| it.contains(line)),
        };
        if ends_statement {
            lines.extend((source.line_of_token(start)..=line).filter(|_| is_changed));
            (start, is_changed) = (index + 1, false);
        }
    }
    lines
}
