//! The runs of tests on a good version of the program.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::Quiet;
use super::control::says_the_same;
use super::graft::Graft;
use super::remembered::GoodRunKey;
use crate::base::display::short_hash;
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::base::text::Encoding;
use crate::diagnose::changes::Changes;
use crate::lang::java::CompileErrors;
use crate::run::live::Undo;
use crate::run::recorder::confinement::Footprint;
use crate::run::recorder::{Options, Outcome};
use crate::run::workbench::{Runner, Workbench};
use crate::run::{Checkout, Repository, tree_at};
use crate::sources::project::{SourceTree, TestIndex, TestQuery, TestTarget};
use crate::traces::recording::Recording;
use crate::traces::trace::Verdict;

const LAST_PASSING: &str = "the last passing version";

/// A commit that is known to exist.
#[derive(Clone)]
pub struct Revision {
    pub repository: Repository,
    /// As the user wrote it, or as we tell them.
    pub name: String,
    pub commit: String,
}

/// A good program with some tests.
pub struct GoodVersion {
    pub root: PathBuf,
    /// Between today's files and its own.
    pub changes: Arc<Changes>,
    /// What people are told it is, if it is neither a revision nor a folder of theirs.
    pub name: Option<&'static str>,
    _checkout: Option<Checkout>,
}

pub struct GoodRun {
    pub recording: Recording,
    pub footprint: Footprint,
    /// Set for a revision.
    pub key: Option<GoodRunKey>,
}

/// What a good version says about one test.
pub struct Good {
    pub version: Rc<GoodVersion>,
    /// The error says why the test, being new, has no run there.
    pub run: Result<GoodRun, String>,
    pub todays_test: TodaysTest,
}

/// How the test, as it is written today, fares on the good program.
#[derive(Clone, Copy, PartialEq)]
pub enum TodaysTest {
    /// At least without what cannot compile there.
    Passes,
    /// It fails as it does today, so the changes of the program make no difference to it.
    FailsAlike,
    /// It fails in another way, or does not run.
    NeedsChanges,
    /// A folder has only its own tests.
    Untried,
    /// So has an earlier version of today's folder, in which the test was seen to pass.
    PassedInPlace,
}

/// Today's tests, for which good runs are wanted.
pub struct Wanted<'a> {
    pub bench: &'a Arc<Workbench>,
    pub encoding: Option<Encoding>,
    pub tests: Vec<(&'a TestTarget, &'a Verdict)>,
}

impl Revision {
    pub fn find(root: &Path, name: &str) -> Result<Self> {
        let repository = Repository::around(root)?;
        Ok(Self { commit: repository.commit(name)?, name: name.into(), repository })
    }

    pub fn of_commit(repository: &Repository, commit: &str) -> Self {
        Self {
            repository: repository.clone(),
            name: short_hash(commit).into(),
            commit: commit.into(),
        }
    }
}

impl GoodRun {
    fn of(outcome: &Outcome) -> Result<Self> {
        let recording = contained(|| outcome.recording())?;
        Ok(Self { recording, footprint: outcome.footprint(), key: None })
    }

    fn passes(&self) -> bool {
        self.recording.verdict == Verdict::Passed
    }
}

impl Good {
    pub fn passes(&self) -> bool {
        self.run.as_ref().is_ok_and(GoodRun::passes)
    }
}

impl Wanted<'_> {
    pub fn only(&self, tests: &[usize]) -> Self {
        Self { tests: tests.iter().map(|&it| self.tests[it]).collect(), ..*self }
    }

    /// Runs the tests that another folder has under the same names.
    pub fn in_folder(
        &self,
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<Vec<Result<Good, String>>> {
        let options = &self.bench.options;
        let near = SourceTree::open(folder, None)?.root().to_owned();
        let root = options.build_root(&near).unwrap_or(near.clone());
        let index = TestIndex::new(&root, options.build.encoding);
        let record = || {
            let targets = self.tests.iter().map(|(target, _)| namesake(&index, target, &near));
            run(
                &self.bench.runner(&root)?,
                &targets.collect::<Result<Vec<_>>>()?,
                options,
                progress,
            )
        };
        let outcomes = record().context("cannot record the good version")?;
        let [today, good] = [&self.bench.root, &root].map(|it| tree_at(it, self.encoding));
        let changes = Changes::between([&today?, &good?], progress)?.into();
        let version = Rc::new(GoodVersion { root, changes, name: None, _checkout: None });
        let good = |outcome: Result<Outcome>| match outcome.and_then(|it| GoodRun::of(&it)) {
            Ok(run) => Ok(Good {
                version: version.clone(),
                run: Ok(run),
                todays_test: TodaysTest::Untried,
            }),
            Err(error) => Err(format!("the test does not run on the good version: {error:#}")),
        };
        Ok(outcomes.into_iter().map(good).collect())
    }

    /// Runs the tests as they were before some edits, when they passed.
    pub fn before_edits(
        &self,
        undo: &Undo,
        progress: &dyn Progress,
    ) -> Result<Vec<Result<Good, String>>> {
        progress.stage("Recording the last passing version", None);
        let checkout = Checkout::of_today(&self.bench.root, progress)?;
        undo.iter().try_for_each(|(path, bytes)| checkout.write(path, bytes.as_deref()))?;
        let (root, runner) =
            (checkout.root().to_owned(), self.bench.runner_in_copy(checkout.root())?);
        let found = counterparts(&runner, &Vec::from_iter(self.tests.iter().map(|it| it.0)));
        let present: Vec<_> = found.iter().flatten().cloned().collect();
        let mut outcomes = match unless_cancelled(run(
            &runner,
            &present,
            &self.bench.options,
            &Quiet(progress),
        ))? {
            Ok(outcomes) => outcomes.into_iter(),
            Err(reason) => {
                return Ok(found
                    .iter()
                    .map(|_| Err(format!("{LAST_PASSING} cannot be run: {reason}")))
                    .collect());
            }
        };
        let [today, good] = [&self.bench.root, &root].map(|it| tree_at(it, self.encoding));
        let changes = Changes::between([&today?, &good?], progress)?.into();
        let version = Rc::new(GoodVersion {
            root,
            changes,
            name: Some(LAST_PASSING),
            _checkout: Some(checkout),
        });
        let good = |target: &Option<TestTarget>| {
            let outcome =
                target.as_ref().and_then(|_| outcomes.next()).context("it has no such test");
            match outcome.flatten().and_then(|it| GoodRun::of(&it)) {
                Ok(run) if run.passes() => Ok(Good {
                    version: version.clone(),
                    run: Ok(run),
                    todays_test: TodaysTest::PassedInPlace,
                }),
                Ok(_) => Err(format!(
                    "by itself the test now fails on {LAST_PASSING} too. It may lean on another test, \
                     or depend on chance or on something outside the project"
                )),
                Err(error) => Err(format!("the test does not run on {LAST_PASSING}: {error:#}")),
            }
        };
        Ok(found.iter().map(good).collect())
    }

    /// Runs today's tests on a revision. One that does not pass there gets the revision's own
    /// version of itself. A revision that cannot be run costs the cause, but not the rest of the answer.
    pub fn at_revision(
        &self,
        revision: &Revision,
        progress: &dyn Progress,
    ) -> Result<Vec<Result<Good, String>>> {
        progress.stage(&format!("Checking out {}", revision.name), None);
        Ok(match unless_cancelled(self.graft_on(revision, progress))? {
            Ok(goods) => goods,
            Err(reason) => self.tests.iter().map(|_| Err(reason.clone())).collect(),
        })
    }

    fn graft_on(
        &self,
        revision: &Revision,
        progress: &dyn Progress,
    ) -> Result<Vec<Result<Good, String>>> {
        let (name, targets) = (&revision.name, Vec::from_iter(self.tests.iter().map(|it| it.0)));
        let graft = Graft::new(&self.bench.root, revision, self.encoding, progress)?;
        let has_other_tests = graft.has_other_tests();
        let runs = graft.with_todays_tests(self.bench, |runner, tests| {
            remembered_runs(runner, &targets, (revision, tests), progress)
        });
        let runs = or_for_each(runs, targets.len())?;
        let changes = graft.remaining_changes(progress)?;
        let grafted = GoodVersion::in_checkout(graft.checkout, changes);

        let needs_own = |index: usize| {
            has_other_tests
                && self.tests[index].1.is_bad()
                && !runs[index].as_ref().is_ok_and(|it| it.as_ref().is_some_and(GoodRun::passes))
        };
        let needy: Vec<_> = (0..targets.len()).filter(|&it| needs_own(it)).collect();
        let (mut own_runs, mut own) = (Vec::new(), grafted.clone());
        if !needy.is_empty() {
            let graft = Graft::new(&self.bench.root, revision, self.encoding, progress)?;
            let runner = self.bench.runner_in_copy(graft.checkout.root())?;
            let targets: Vec<_> = needy.iter().map(|&it| targets[it]).collect();
            let runs = remembered_runs(&runner, &targets, (revision, 0), progress);
            own_runs = or_for_each(runs, targets.len())?;
            own = GoodVersion::in_checkout(graft.checkout, graft.changes);
        }

        let mut own_runs = own_runs.into_iter();
        let good = |(index, run): (usize, Result<Option<GoodRun>, String>)| {
            let todays_test = match &run {
                Ok(Some(run)) if run.passes() => TodaysTest::Passes,
                Ok(Some(run)) if says_the_same(self.tests[index].1, &run.recording.verdict) => {
                    TodaysTest::FailsAlike
                }
                _ => TodaysTest::NeedsChanges,
            };
            let own_run = needy.contains(&index).then(|| own_runs.next()).flatten();
            let (version, run) = match (own_run, run) {
                (Some(Ok(Some(run))), _) => (&own, Ok(run)),
                (None, Ok(Some(run))) => (&grafted, Ok(run)),
                (Some(Ok(None)), Ok(Some(_))) => {
                    (&own, Err(format!("the test is new, and fails on {name} too")))
                }
                (Some(Ok(None)), _) | (None, Ok(None)) => {
                    (&own, Err(format!("the test is new, and does not compile on {name}")))
                }
                (Some(Err(reason)), _) | (None, Err(reason)) => {
                    return Err(format!("the test cannot be run on {name}: {reason}"));
                }
            };
            Ok(Good { version: version.clone(), run, todays_test })
        };
        Ok(runs.into_iter().enumerate().map(good).collect())
    }
}

impl GoodVersion {
    fn in_checkout(checkout: Checkout, changes: Arc<Changes>) -> Rc<Self> {
        Rc::new(Self {
            root: checkout.root().into(),
            changes,
            name: None,
            _checkout: Some(checkout),
        })
    }
}

/// For each test: its run, `None` if the version has no such test, or why it did not run.
type RunOfEach = Vec<Result<Option<GoodRun>, String>>;

fn or_for_each(runs: Result<RunOfEach>, count: usize) -> Result<RunOfEach> {
    let runs = runs.map_err(|error| match error.downcast_ref().and_then(CompileErrors::summary) {
        Some(summary) => anyhow!(summary),
        None => error,
    });
    Ok(unless_cancelled(runs)?
        .unwrap_or_else(|reason| (0..count).map(|_| Err(reason.clone())).collect()))
}

/// Today's tests as they stand in a copy. `None` for one that is not there.
pub(super) fn counterparts(runner: &Runner, targets: &[&TestTarget]) -> Vec<Option<TestTarget>> {
    let index = std::cell::LazyCell::new(|| {
        TestIndex::new(&runner.root, runner.bench.options.build.encoding)
    });
    let find = |target: &&TestTarget| {
        let moved = target.moved(&runner.bench.root, &runner.root);
        if fs::read(&moved.file).ok() == fs::read(&target.file).ok() {
            return Some(moved);
        }
        namesake(&index, target, &moved.file).ok()
    };
    targets.iter().map(find).collect()
}

fn namesake(index: &TestIndex, target: &TestTarget, near: &Path) -> Result<TestTarget> {
    let found = index.resolve(&TestQuery::Name(target.name.clone()), near)?;
    Ok(found.iter().find(|it| it.runner == target.runner).unwrap_or(&found[0]).clone())
}

/// One outcome for each target. It is an error if none ran.
pub fn run(
    runner: &Runner,
    targets: &[TestTarget],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Vec<Result<Outcome>>> {
    let alone: Vec<_> =
        targets.iter().map(|it| TestTarget { with_class: false, ..it.clone() }).collect();
    let mut outcomes = runner.run(&alone, options, progress)?;
    if outcomes.ran.is_empty() && !outcomes.missed.is_empty() {
        return Err(outcomes.missed.swap_remove(0).1);
    }
    let outcome_of = |target: &TestTarget| {
        let ran = outcomes.ran.iter().find(|it| it.target.is_same(target)).cloned();
        ran.ok_or_else(|| match outcomes.missed.iter().find(|(it, _)| it.is_same(target)) {
            Some((_, error)) => anyhow!("{error:#}"),
            None => anyhow!("{} did not run", target.name),
        })
    };
    Ok(alone.iter().map(outcome_of).collect())
}

/// Runs the tests of a copy, unless the cache has them all. `source` says what went into the copy.
fn remembered_runs(
    runner: &Runner,
    targets: &[&TestTarget],
    source: (&Revision, u128),
    progress: &dyn Progress,
) -> Result<RunOfEach> {
    let found = counterparts(runner, targets);
    let present: Vec<_> = found.iter().flatten().cloned().collect();
    let keys = present.iter().map(|target| GoodRunKey::new(runner, source, target));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let runs: Vec<Result<GoodRun>> = match keys.iter().map(|it| it.recall().map(Ok)).collect() {
        Some(known) => known,
        None => {
            let keep = |(outcome, key): (Result<Outcome>, GoodRunKey)| {
                let outcome = outcome?;
                let good = GoodRun { key: Some(key), ..GoodRun::of(&outcome)? };
                if good.passes() {
                    key.remember(&good, runner, outcome.jvm());
                }
                Ok(good)
            };
            let outcomes = run(runner, &present, &runner.bench.options, progress)?;
            outcomes.into_iter().zip(keys).map(keep).collect()
        }
    };
    let mut runs = runs.into_iter().map(|it| it.map_err(|error| format!("{error:#}")));
    Ok(found.iter().map(|it| it.as_ref().and_then(|_| runs.next()).transpose()).collect())
}

/// Lets a cancellation through, and turns any other error into its message.
pub fn unless_cancelled<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.is::<Cancelled>() => Err(error),
        other => Ok(other.map_err(|error| format!("{error:#}"))),
    }
}
