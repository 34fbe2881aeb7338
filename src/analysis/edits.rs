//! The sites of two runs, seen through the diff of their sources.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diff::LineMap;
use super::run::Run;
use super::source::layout::Lines;
use super::source::{SourceFile, key_of};
use crate::trace::SiteId;

/// Things that exist once for each run are arrays, indexed by these.
pub const BUGGY: usize = 0;
pub const FIXED: usize = 1;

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
    pub sites: [Vec<SiteFacts>; 2],
    /// For each shared line, whether each run came to it.
    pub ran: Vec<[bool; 2]>,
}

impl Edits {
    pub fn new(runs: [&Run; 2]) -> Self {
        let diffs = runs[BUGGY].sources.all().into_iter().filter_map(|buggy| {
            let fixed = runs[FIXED].sources.of_class(&buggy.key)?;
            Some((buggy.key.clone(), LineMap::between(&buggy, fixed)))
        });
        let mut edits = Self { diffs: diffs.collect(), sites: Default::default(), ran: Vec::new() };
        let mut line_ids = FxHashMap::default();
        edits.sites = [BUGGY, FIXED].map(|side| {
            let run = runs[side];
            let constants = edits.edited_constants(run, side);
            let facts = (0..).zip(&run.trace.sites).map(|(id, site): (SiteId, _)| {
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
        for (side, run) in runs.iter().enumerate() {
            for line in run
                .trace
                .steps
                .iter()
                .filter_map(|step| edits.sites[side][step.site as usize].shared_line)
            {
                edits.ran[line as usize][side] = true;
            }
        }
        edits
    }

    /// The diff of a file, from the given side.
    pub fn map(&self, side: usize, file: &SourceFile) -> Option<&LineMap> {
        Some(&self.diffs.get(&file.key)?[side])
    }

    fn edited_constants(&self, run: &Run, side: usize) -> Vec<(String, FileLine)> {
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
        side: usize,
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
