//! Each test's latest verdict, and the facts on which that rests. The cache keeps it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{EditHistory, FactTable, Program};
use crate::run::Cache;
use crate::run::recorder::{Ending, Outcome};
use crate::run::workbench::{Workbench, surroundings};
use crate::sources::project::{TestQuery, TestTarget};
use crate::traces::trace::Verdict;

const ENTRY: &str = "live";

/// The file and the name of a class that a framework is given.
pub type ClassKey = (PathBuf, String);

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    #[serde(skip)]
    key: u128,
    pub facts: FactTable,
    pub history: EditHistory,
    /// The tests of each class, by their names.
    pub classes: BTreeMap<ClassKey, BTreeMap<String, TestRecord>>,
    /// The classes in which the framework has found no test, with the facts of that time.
    pub empty: BTreeMap<ClassKey, RoaringBitmap>,
    /// The files that tests write, by their paths from the root.
    pub products: BTreeSet<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Passed,
    Failed,
    Skipped,
    Unfinished,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TestRecord {
    pub target: TestTarget,
    pub standing: Standing,
    /// The failure, or the reason why it was skipped.
    pub message: Option<String>,
    /// The line of its own file at which it failed.
    pub failed_at: Option<u32>,
    pub facts: RoaringBitmap,
    /// The numbers of the lines that it ran.
    pub lines: RoaringBitmap,
    /// What it did outside its JVM and its folders, in words that follow "it would".
    pub escape: Option<String>,
    pub duration: Duration,
    /// The longest that its JVM went without a word on a test, when it last finished.
    pub longest_wait: Option<Duration>,
    pub has_timed_out: bool,
    /// Whether it has both passed and failed while nothing that it reaches changed.
    pub is_flaky: bool,
    /// The version of the history on which it last passed.
    pub passed_in: Option<u32>,
}

impl Standing {
    pub fn is_bad(self) -> bool {
        matches!(self, Self::Failed | Self::Unfinished)
    }
}

impl Memory {
    /// An empty one, unless the cache has that of the same project, tests and surroundings.
    pub fn recall(bench: &Workbench, tests: (&Path, &[TestQuery])) -> Result<Self> {
        let mut hash = Xxh3::new();
        (&bench.root, format!("{:?} {tests:?}", bench.options), surroundings()?).hash(&mut hash);
        let known = Cache::open().get(hash.digest128(), ENTRY);
        let known: Option<Self> = known.and_then(|it| postcard::from_bytes(&it).ok());
        Ok(Self { key: hash.digest128(), ..known.unwrap_or_default() })
    }

    /// Drops the facts and the versions that no test needs, and keeps the rest for the next process.
    pub fn save(&mut self, root: &Path) -> Result<()> {
        let mut used = RoaringBitmap::new();
        self.records().flat_map(|it| [&it.facts, &it.lines]).for_each(|it| used |= it);
        self.empty.values().for_each(|it| used |= it);
        self.facts.retain(&used);
        self.history.retain(&self.records().filter_map(|it| it.passed_in).collect());
        self.products.retain(|it| root.join(it).exists());
        Cache::open().put(self.key, ENTRY, &postcard::to_stdvec(self)?);
        Ok(())
    }

    pub fn is_for_same_runs(&self, other: &Self) -> bool {
        self.key == other.key
    }

    pub fn records(&self) -> impl Iterator<Item = &TestRecord> {
        self.classes.values().flat_map(BTreeMap::values)
    }

    pub fn record_of(&mut self, target: &TestTarget) -> Option<&mut TestRecord> {
        self.classes.get_mut(&target.class_key())?.get_mut(&target.name.to_string())
    }

    /// For an outcome on today's `program`, of which the facts in `holding` are true.
    pub fn add(
        &mut self,
        outcome: &Outcome,
        program: &Program,
        holding: &RoaringBitmap,
    ) -> &mut TestRecord {
        let (target, reach) = (&outcome.target, outcome.reach());
        let class = self.classes.entry(target.class_key()).or_default();
        let earlier = class.remove(&target.name.to_string());
        let (standing, failure) = match &outcome.verdict {
            Verdict::Passed => (Standing::Passed, None),
            Verdict::Failed(failure) => (Standing::Failed, Some(failure)),
            Verdict::Skipped(_) => (Standing::Skipped, None),
            Verdict::CutShort(_) => (Standing::Unfinished, None),
        };
        let frames = failure.iter().flat_map(|it| it.chain()).flat_map(|it| it.stack.iter().rev());
        let mut own = frames.filter(|it| it.line > 0 && it.class == target.name.class);
        let unchanged =
            earlier.as_ref().filter(|it| it.facts.is_subset(holding) && !it.has_timed_out);
        let has_flipped = |it: &TestRecord| {
            let both = [it.standing, standing];
            both.contains(&Standing::Passed) && both.contains(&Standing::Failed)
        };
        let mut record = TestRecord {
            is_flaky: unchanged.is_some_and(|it| it.is_flaky || has_flipped(it)),
            target: TestTarget { with_class: false, ..target.clone() },
            standing,
            message: outcome.verdict.message(),
            failed_at: own.next().map(|it| it.line),
            facts: RoaringBitmap::new(),
            lines: RoaringBitmap::new(),
            escape: None,
            duration: Duration::ZERO,
            longest_wait: earlier.as_ref().and_then(|it| it.longest_wait),
            has_timed_out: matches!(outcome.interruption(), Some(Ending::TimedOut)),
            passed_in: earlier.and_then(|it| it.passed_in),
        };
        match reach {
            Some(reach) => {
                record.facts = self.facts.add_reach(&reach, program);
                record.lines = reach.lines.iter().map(|&it| self.facts.add(it)).collect();
                record.escape = reach.escape.map(|it| it.to_string());
                (record.duration, record.longest_wait) = (reach.duration, Some(reach.longest_wait));
            }
            None => record.escape = outcome.footprint().escapes().next().map(ToString::to_string),
        }
        // What has ended its JVM, or has run in another process, may depend on anything.
        if record.facts.is_empty() || record.escape.is_some() {
            record.facts.insert(self.facts.add(program.everything));
        }
        class.entry(target.name.to_string()).or_insert(record)
    }

    /// Notes today's version for each test that is known to pass on it.
    pub fn note_passes(&mut self, holding: &RoaringBitmap) {
        let now = self.history.now();
        for record in self.classes.values_mut().flat_map(BTreeMap::values_mut) {
            if record.standing == Standing::Passed && record.facts.is_subset(holding) {
                record.passed_in = Some(now);
            }
        }
    }
}
