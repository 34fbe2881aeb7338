//! The sites of two runs, seen through the diff of their sources.

use std::sync::Arc;

use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::Side;
use super::diff::LineMap;
use crate::java::layout::Lines;
use crate::project::SourceFile;
use crate::trace::{Run, SiteId, key_of};

/// A line of a source file.
#[derive(Clone)]
pub struct FileLine {
    pub file: Arc<SourceFile>,
    pub line: u32,
}

pub struct SiteFacts {
    /// Equal for two sites, one of each run, that are the same line.
    pub shared_line: Option<u32>,
    /// A changed line that decides what this site does: its own, or a constant's that it uses.
    pub edit: Option<FileLine>,
}

pub struct Edits {
    diffs: FxHashMap<String, [LineMap; 2]>,
    pub sites: [IndexVec<SiteId, SiteFacts>; 2],
    /// For each shared line, whether each run came to it.
    pub ran: Vec<[bool; 2]>,
}

impl Edits {
    pub fn new(runs: [&Run; 2]) -> Self {
        let diffs = runs[Side::Buggy].sources.all().into_iter().filter_map(|buggy| {
            let fixed = runs[Side::Fixed].sources.of_class(&buggy.key)?;
            Some((buggy.key.clone(), LineMap::between(&buggy, fixed)))
        });
        let mut edits = Self { diffs: diffs.collect(), sites: Default::default(), ran: Vec::new() };
        let mut line_ids = FxHashMap::default();
        edits.sites = Side::BOTH.map(|side| {
            let run = runs[side];
            let constants = edits.edited_constants(run, side);
            let facts = run.trace.sites.iter_enumerated().map(|(id, site)| {
                let key = key_of(&run.trace, id);
                let buggy_line = match edits.diffs.get(&key) {
                    Some(diff) => diff[side].twin(site.line).map(|twin| [site.line, twin][side]),
                    None => Some(site.line),
                };
                let fresh = line_ids.len() as u32;
                SiteFacts {
                    shared_line: buggy_line
                        .map(|line| *line_ids.entry((key, line)).or_insert(fresh)),
                    edit: run
                        .sources
                        .of_site(id)
                        .and_then(|file| edits.edit_at(side, file, site.line, &constants)),
                }
            });
            facts.collect()
        });
        edits.ran = vec![[false; 2]; line_ids.len()];
        for (side, run) in Side::BOTH.into_iter().zip(runs) {
            for line in
                run.trace.steps.iter().filter_map(|step| edits.sites[side][step.site].shared_line)
            {
                edits.ran[line as usize][side] = true;
            }
        }
        edits
    }

    /// The diff of a file, from the given side.
    pub fn map(&self, side: Side, file: &SourceFile) -> Option<&LineMap> {
        Some(&self.diffs.get(&file.key)?[side])
    }

    fn edited_constants(&self, run: &Run, side: Side) -> Vec<(String, FileLine)> {
        let mut edited = Vec::new();
        for file in run.sources.all() {
            for (name, lines) in &file.layout.constants {
                let line = self.map(side, &file).and_then(|map| map.first_edit(*lines));
                edited
                    .extend(line.map(|line| (name.clone(), FileLine { file: file.clone(), line })));
            }
        }
        edited
    }

    fn edit_at(
        &self,
        side: Side,
        file: &Arc<SourceFile>,
        line: u32,
        constants: &[(String, FileLine)],
    ) -> Option<FileLine> {
        let statement = file.layout.statement_at(line);
        let lines =
            statement.map_or(Lines { first: line, last: line }, |statement| statement.lines);
        let own = self.map(side, file).and_then(|map| {
            // The compiler files a long statement's code under just a few of its lines.
            let is_own = |&other: &u32| {
                file.layout.statement_at(other).is_some_and(|found| found.lines == lines)
            };
            let others = (lines.first..=lines.last).filter(is_own);
            let labels =
                statement.into_iter().flat_map(|statement| statement.labels.iter().copied());
            std::iter::once(line).chain(others).chain(labels).find(|&line| map.is_edited(line))
        });
        own.map(|line| FileLine { file: file.clone(), line }).or_else(|| {
            let code = file.document.source().tokens().code().get(statement?.code.clone())?;
            let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.find_map(|word| Some(constants.iter().find(|(name, _)| name == word)?.1.clone()))
        })
    }
}
