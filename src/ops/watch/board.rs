//! What live tests show at one moment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use roaring::RoaringBitmap;

use crate::lang::java::CompileError;
use crate::run::live::{FactTable, Program, Standing};

pub struct Board {
    pub root: PathBuf,
    /// Whether this round's verdicts are all in.
    pub is_complete: bool,
    /// The files that have changed since the last complete one, by their paths from the root.
    pub changed: BTreeSet<PathBuf>,
    /// Since the save.
    pub elapsed: Duration,
    pub tests: Vec<TestRow>,
    /// Why tests could not be compiled or run. An error that is about no file has an empty path.
    pub errors: Vec<CompileError>,
    pub(super) program: Option<Arc<Program>>,
    pub(super) facts: FactTable,
}

pub struct TestRow {
    pub name: String,
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
    /// From its latest run, as the next three are.
    pub standing: Standing,
    pub message: Option<String>,
    pub failed_at: Option<u32>,
    pub duration: Duration,
    /// Whether it has run in this round.
    pub has_run: bool,
    /// Whether something that it reaches has changed since it ran.
    pub is_out_of_date: bool,
    /// Whether it has both passed and failed with no edit.
    pub is_flaky: bool,
    /// What it would do outside its JVM, if that keeps it from running again by itself.
    pub escape: Option<String>,
    pub(super) lines: RoaringBitmap,
}

/// How the tests of a board stand.
#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub out_of_date: usize,
}

impl TestRow {
    pub fn fails(&self) -> bool {
        self.standing.is_bad() && !self.is_out_of_date
    }
}

impl Board {
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for test in &self.tests {
            *match test.standing {
                _ if test.is_out_of_date => &mut tally.out_of_date,
                Standing::Passed => &mut tally.passed,
                Standing::Skipped => &mut tally.skipped,
                Standing::Failed | Standing::Unfinished => &mut tally.failed,
            } += 1;
        }
        tally
    }

    /// The sources that have been compiled.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        self.program.iter().flat_map(|it| it.sources()).map(|it| self.root.join(it))
    }

    /// Each line of a source that has code, counted from 1, with the tests that ran it.
    pub fn coverage(&self, source: &Path) -> Vec<(u32, Vec<&TestRow>)> {
        let (Some(program), Ok(source)) = (&self.program, source.strip_prefix(&self.root)) else {
            return Vec::new();
        };
        let numbered = |(line, hashes): (u32, Vec<u64>)| {
            (line, Vec::from_iter(hashes.into_iter().filter_map(|it| self.facts.number_of(it))))
        };
        let lines: Vec<_> = program.lines_of(source).into_iter().map(numbered).collect();
        let all: RoaringBitmap = lines.iter().flat_map(|(_, numbers)| numbers).collect();
        let near: Vec<_> = self.tests.iter().filter(|it| !it.lines.is_disjoint(&all)).collect();
        let with_tests = |(line, numbers): (u32, Vec<u32>)| {
            let ran_it = |test: &&TestRow| numbers.iter().any(|&it| test.lines.contains(it));
            (line, near.iter().copied().filter(ran_it).collect())
        };
        lines.into_iter().map(with_tests).collect()
    }
}
