//! Tests whose verdict is not that of the last build, or that the user has asked to have repeated.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::record;
use super::runs::{Runs, Settled};
use super::select::TestSelection;
use crate::base::progress::{Cancelled, Progress};
use crate::base::setting::Setting;
use crate::base::text::Encoding;
use crate::diagnose::compare::{Flakiness, Proof};
use crate::diagnose::explain::BuildFailure;
use crate::prove::flaky::{Reruns, Turn};
use crate::prove::{Confirmation, DEFAULT_BUDGET};
use crate::run::Cache;
use crate::run::build::reports::Reported;
use crate::run::recorder::Outcome;
use crate::run::workbench::Runner;
use crate::sources::project::{SourceTree, TestTarget, all_files, is_build_file, is_source};
use crate::traces::recording::Recording;
use crate::traces::trace::{SourceStamp, Verdict};

const CAUGHT: &str = "caught";
/// Each costs a run of every later test that it does not explain.
const MAX_HINTS: usize = 2;

pub struct Hunter<'a> {
    pub selection: &'a TestSelection,
    /// `None` unless the user allows further runs that nobody asked for.
    pub confirmation: Option<Confirmation>,
    /// How often the user wants a test to run at most, and for how long.
    pub repeat: Option<(usize, Confirmation)>,
    /// The sets of tests that have turned an earlier test.
    pub hints: Vec<Vec<TestTarget>>,
}

/// What is known of a test beyond its first run.
#[derive(Default)]
pub struct Hunt {
    pub build_failure: Option<BuildFailure>,
    pub notes: Vec<String>,
    turn: Option<Turn>,
}

impl Hunter<'_> {
    pub fn hunt(
        &mut self,
        runner: &Runner,
        first: &Outcome,
        progress: &dyn Progress,
    ) -> Result<Hunt> {
        let reported = self.selection.reports.of(&first.target);
        let mut hunt =
            Hunt { build_failure: reported.as_ref().and_then(build_failure), ..Hunt::default() };
        let differs = |it: &Reported| match first.verdict {
            Verdict::Passed => it.failure.is_some(),
            Verdict::Skipped(_) => false,
            _ => it.has_passed,
        };
        let mut reported = reported.filter(differs);
        let obstacle = reported
            .as_ref()
            .map(|it| self.obstacle(&runner.root, first, it))
            .transpose()?
            .flatten();
        if let Some(obstacle) = obstacle {
            let is_news = first.verdict == Verdict::Passed && self.repeat.is_none();
            hunt.notes.extend(is_news.then(|| format!("it passes when run alone; {obstacle}")));
            reported = None;
        }
        let confirmation = self.repeat.map(|it| it.1).or(self.confirmation);
        let is_wanted = (reported.is_some() || self.repeat.is_some())
            && !matches!(first.verdict, Verdict::Skipped(_));
        let Some(confirmation) = confirmation.filter(|_| is_wanted) else { return Ok(hunt) };

        let mut reruns = Reruns::new(runner, first, confirmation, progress);
        let earlier = reported.as_ref().map(|it| self.selection.ran_before(it, &first.target));
        match self.find_turn(&mut reruns, &earlier.unwrap_or_default()) {
            Ok(Some(turn)) => return Ok(Hunt { turn: Some(turn), ..hunt }),
            Ok(None) => {}
            Err(error) if error.is::<Cancelled>() => return Err(error),
            // The first run still stands.
            Err(error) => reruns.tried.push(format!("it could not be run again: {error:#}")),
        }
        if reported.is_some() && first.verdict.is_bad() {
            hunt.notes.push("it passed in the last build, and no source is newer than that".into());
        }
        hunt.notes.append(&mut reruns.tried);
        Ok(hunt)
    }

    fn find_turn(&mut self, reruns: &mut Reruns, earlier: &[TestTarget]) -> Result<Option<Turn>> {
        let by_order =
            if earlier.is_empty() { None } else { reruns.by_order(earlier, &self.hints)? };
        let Some((turn, tests)) = by_order else {
            return reruns.by_chance(self.repeat.map(|it| it.0));
        };
        let names = |tests: &[TestTarget]| Vec::from_iter(tests.iter().map(|it| it.name.clone()));
        self.hints.retain(|known| names(known) != names(&tests));
        self.hints.insert(0, tests);
        self.hints.truncate(MAX_HINTS);
        Ok(Some(turn))
    }

    /// Why a verdict that differs from the build's is not looked into.
    fn obstacle(
        &self,
        root: &Path,
        first: &Outcome,
        reported: &Reported,
    ) -> Result<Option<String>> {
        let mut edited = edited_since(root, reported.written);
        // An edit anywhere can break a test. One that passes has most likely been mended in what it runs.
        if first.verdict == Verdict::Passed {
            let stamps = first.recording()?.sources;
            edited.retain(|file| stamps.iter().any(|it| root.join(&it.path) == *file));
        }
        let footprint = first.footprint();
        let escape = footprint.escapes().next();
        Ok(match (edited.first().and_then(|it| it.file_name()), self.confirmation, escape) {
            (Some(name), ..) => Some(format!("{} has changed since that build", name.display())),
            (_, None, _) => Some("it may depend on the order of the tests, or on chance".into()),
            (_, Some(confirmation), Some(act)) if !confirmation.reaches_outside => Some(format!(
                "it may depend on the order of the tests, or on chance. It would {act}, so {} to have it run again and again",
                Setting::ConfirmOutside.advice()
            )),
            _ => None,
        })
    }
}

/// The limits for runs that the user has asked for.
pub fn repeat_limits(confirmation: Option<Confirmation>) -> Confirmation {
    confirmation.unwrap_or(Confirmation { budget: DEFAULT_BUDGET, reaches_outside: false })
}

fn build_failure(reported: &Reported) -> Option<BuildFailure> {
    let failure = reported.failure.clone()?;
    Some(BuildFailure {
        exception: failure.exception,
        message: failure.message,
        passed_on_retry: reported.has_passed,
    })
}

fn edited_since(root: &Path, time: SystemTime) -> Vec<PathBuf> {
    let is_input = |path: &Path| {
        is_source(path)
            || is_build_file(path)
            || path.strip_prefix(root).is_ok_and(|it| it.iter().any(|it| it == "src"))
    };
    let is_later =
        |path: &Path| path.metadata().and_then(|it| it.modified()).is_ok_and(|it| it > time);
    all_files(root).into_iter().filter(|it| is_input(it) && is_later(it)).collect()
}

impl Hunt {
    /// Whether another run of the test has given the other verdict.
    pub fn has_turned(&self) -> bool {
        self.turn.is_some()
    }

    pub(super) fn with_note(note: Option<&str>) -> Self {
        Self { notes: Vec::from_iter(note.map(String::from)), ..Self::default() }
    }

    /// The failing run, where a verdict has turned.
    pub fn failing<'o>(&'o self, first: &'o Outcome) -> &'o Outcome {
        self.turn.as_ref().map(|it| &it.outcome).filter(|it| it.verdict.is_bad()).unwrap_or(first)
    }

    /// Gives `runs`, which has the failing run, the passing one. Returns whether a verdict has turned.
    pub(super) fn add_passing_run(
        &self,
        runs: &mut Runs,
        first: &Outcome,
        root: &Path,
        progress: &dyn Progress,
    ) -> Result<bool> {
        let Some(Turn { outcome, flakiness }) = &self.turn else { return Ok(false) };
        let passing = if first.verdict.is_bad() { outcome } else { first };
        runs.fixed = Some(record::load(&passing.recording()?, root, first.encoding(), progress)?);
        runs.settled =
            Some(Settled { proof: Proof::Flaky(flakiness.clone()), ..Settled::default() });
        Ok(true)
    }

    /// A failure that a single run may not show again is kept for the debugger.
    pub(super) fn keep_caught(&self, failing: &Recording, root: &Path) -> Result<()> {
        let is_rare = |turn: &Turn| {
            turn.outcome.verdict.is_bad() || matches!(turn.flakiness, Flakiness::Chance(_))
        };
        if self.turn.as_ref().is_some_and(is_rare) && !failing.events.is_empty() {
            Cache::open().put(key(root, &failing.test.to_string()), CAUGHT, &failing.to_bytes()?);
        }
        Ok(())
    }
}

/// The failing run that was last caught of a test, if none of its sources has changed since.
pub(super) fn caught(
    root: &Path,
    encoding: Option<Encoding>,
    target: &TestTarget,
) -> Option<Recording> {
    let bytes = Cache::open().get(key(root, &target.name.to_string()), CAUGHT)?;
    let tree = SourceTree::open(root, encoding).ok()?;
    let is_current = |stamp: &SourceStamp| {
        let text = tree.encodings.read(&tree.root().join(&stamp.path));
        text.is_ok_and(|it| SourceStamp::hash_of(&it.text) == stamp.hash)
    };
    Recording::parse(&bytes).ok().filter(|it| it.sources.iter().all(is_current))
}

fn key(root: &Path, test: &str) -> u128 {
    xxhash_rust::xxh3::xxh3_128(format!("{root:?} {test}").as_bytes())
}
