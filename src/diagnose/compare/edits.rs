//! The sites of two runs, seen through the changes between their sources.

use std::sync::Arc;

use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::Side;
use crate::diagnose::changes::{Change, ChangeId, ChangeKind, Changes, FileId};
use crate::lang::java::layout::Lines;
use crate::lang::java::words;
use crate::sources::project::SourceFile;
use crate::traces::trace::{Run, SiteId, key_of};

#[derive(Default)]
pub struct SiteFacts {
    /// Equal for two sites, one of each run, that are the same line.
    pub shared_line: Option<u32>,
    /// The changes that decide what this site does: in its statement, or in a constant that it uses.
    pub edits: Vec<ChangeId>,
    /// The other changes of its method.
    pub nearby: Vec<ChangeId>,
}

pub struct Edits {
    pub changes: Arc<Changes>,
    pub sites: [IndexVec<SiteId, SiteFacts>; 2],
    /// For each shared line, whether each run came to it.
    pub ran: Vec<[bool; 2]>,
}

/// The changes of one version, by where they can be met.
struct ChangeIndex<'c> {
    side: Side,
    changes: &'c Changes,
    by_file: FxHashMap<FileId, Vec<ChangeId>>,
    by_constant: FxHashMap<&'c str, Vec<ChangeId>>,
}

impl Edits {
    pub fn new(runs: [&Run; 2], changes: Arc<Changes>) -> Self {
        let mut line_ids = FxHashMap::default();
        let sites = Side::BOTH.map(|side| {
            let (run, index) = (runs[side], ChangeIndex::new(&changes, side));
            let facts = run.trace.sites.iter_enumerated().map(|(id, site)| {
                let file = run.sources.of_site(id);
                let in_buggy = match file.and_then(|it| changes.file_at(side, it.path())) {
                    None => Some((key_of(&run.trace, id), site.line)),
                    Some(file) => changes.twin(side, (file, site.line)).and_then(|twin| {
                        let (file, line) = [(file, site.line), twin][side];
                        Some((changes.files[file].versions[Side::Buggy].as_ref()?.key(), line))
                    }),
                };
                let fresh = line_ids.len() as u32;
                let shared_line = in_buggy.map(|line| *line_ids.entry(line).or_insert(fresh));
                SiteFacts {
                    shared_line,
                    ..file.map(|it| index.at(it, site.line)).unwrap_or_default()
                }
            });
            facts.collect::<IndexVec<SiteId, _>>()
        });
        let mut ran = vec![[false; 2]; line_ids.len()];
        for side in Side::BOTH {
            let lines =
                runs[side].trace.steps.iter().filter_map(|step| sites[side][step.site].shared_line);
            lines.for_each(|line| ran[line as usize][side] = true);
        }
        Self { changes, sites, ran }
    }

    /// The same line in the other version of a file.
    pub fn twin(&self, side: Side, file: &SourceFile, line: u32) -> Option<u32> {
        let Some(file) = self.changes.file_at(side, file.path()) else { return Some(line) };
        self.changes.twin(side, (file, line)).filter(|twin| twin.0 == file).map(|twin| twin.1)
    }
}

impl<'c> ChangeIndex<'c> {
    fn new(changes: &'c Changes, side: Side) -> Self {
        let mut index = Self {
            side,
            changes,
            by_file: FxHashMap::default(),
            by_constant: FxHashMap::default(),
        };
        for (id, change) in
            changes.all.iter_enumerated().filter(|(_, it)| it.kind != ChangeKind::Cosmetic)
        {
            index.by_file.entry(change.files[side]).or_default().push(id);
            if change.kind == ChangeKind::Constant {
                index.by_constant.entry(&change.names[0]).or_default().push(id);
            }
        }
        index
    }

    fn at(&self, file: &SourceFile, line: u32) -> SiteFacts {
        let (side, statement) = (self.side, file.layout.statement_at(line));
        let lines = statement.map_or(Lines::single(line), |statement| statement.lines);
        // The compiler files a long statement's code under just a few of its lines.
        let is_own = |&other: &u32| {
            file.layout.statement_at(other).is_some_and(|found| found.lines == lines)
        };
        let labels = statement.into_iter().flat_map(|statement| statement.labels.iter().copied());
        let deciding: Vec<u32> = std::iter::once(line)
            .chain((lines.first..=lines.last).filter(is_own))
            .chain(labels)
            .collect();
        let file_id = self.changes.file_at(side, file.path());
        let in_file = file_id.and_then(|it| self.by_file.get(&it)).into_iter().flatten().copied();
        let (mut edits, mut nearby): (Vec<_>, Vec<_>) = in_file.partition(|&id| {
            let Change { kind, lines, .. } = &self.changes.all[id];
            *kind != ChangeKind::Header
                && lines[side].iter().any(|it| deciding.iter().any(|&line| it.contains(line)))
        });
        edits.sort_by_key(|&id| {
            !self.changes.all[id].lines[side].iter().any(|it| it.contains(line))
        });
        nearby.retain(|&id| self.changes.all[id].member[side].is_some_and(|it| it.contains(line)));

        let code = file.document.source().tokens().code();
        let own = statement.and_then(|it| code.get(it.code.clone())).unwrap_or_default();
        for &id in words(own).filter_map(|word| self.by_constant.get(word)).flatten() {
            let holder = self.changes.all[id].files[side];
            let is_named = self.changes.files[holder].versions[side]
                .as_ref()
                .is_some_and(|it| code.contains(it.stem()));
            if is_named && !edits.contains(&id) {
                edits.push(id);
            }
        }
        SiteFacts { shared_line: None, edits, nearby }
    }
}
