//! The runs of today's tests on a good version of the program.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};
use xxhash_rust::xxh3::Xxh3;

use crate::base::display::short_hash;
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::lang::java::CompileErrors;
use crate::lang::jvm::ClassPath;
use crate::run::recorder::confinement::Footprint;
use crate::run::recorder::{Options, Outcome};
use crate::run::workbench::{Runner, Workbench, stamp_of, surroundings};
use crate::run::{Cache, Checkout, Repository};
use crate::sources::project::{SourceTree, TestIndex, TestQuery, TestTarget};
use crate::traces::recording::Recording;
use crate::traces::trace::Verdict;

const SECONDS_A_DAY: u64 = 24 * 60 * 60;

/// A commit that is known to exist.
#[derive(Clone)]
pub struct Revision {
    pub repository: Repository,
    /// As the user wrote it.
    pub name: String,
    pub commit: String,
}

pub struct GoodRun {
    pub recording: Recording,
    pub footprint: Footprint,
}

pub struct GoodRuns {
    pub root: PathBuf,
    /// For each target, its run or why there is none.
    pub runs: Vec<Result<GoodRun>>,
    /// For each target of a revision, its place in the cache.
    pub cache_keys: Vec<u128>,
    pub is_from_cache: bool,
    _checkout: Option<Checkout>,
}

type SharedRun = (Rc<GoodRuns>, usize);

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
        Ok(Self { recording: contained(|| outcome.recording())?, footprint: outcome.footprint() })
    }
}

impl GoodRuns {
    /// Runs the tests that another folder has under the same names.
    pub fn in_folder(
        bench: &Arc<Workbench>,
        folder: &Path,
        targets: &[TestTarget],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let options = &bench.options;
        let near = SourceTree::open(folder, None)?.root().to_owned();
        let root = options.build_root(&near).unwrap_or(near.clone());
        let index = TestIndex::new(&root, options.build.encoding);
        let counterpart = |target: &TestTarget| {
            let found = index.resolve(&TestQuery::Name(target.name.clone()), &near)?;
            Ok(found.iter().find(|it| it.runner == target.runner).unwrap_or(&found[0]).clone())
        };
        let record = || {
            run(
                &bench.runner(&root)?,
                &targets.iter().map(counterpart).collect::<Result<Vec<_>>>()?,
                options,
                progress,
            )
        };
        let outcomes = record().context("cannot record the fixed program")?;
        Ok(Self {
            root,
            runs: outcomes.into_iter().map(|it| GoodRun::of(&it?)).collect(),
            cache_keys: Vec::new(),
            is_from_cache: false,
            _checkout: None,
        })
    }

    /// For each target, the runs on a revision that hold its own and its index there, or why it has
    /// none. A revision that cannot be run costs the cause, but not the rest of the answer.
    pub fn for_each(
        bench: &Arc<Workbench>,
        revision: &Revision,
        targets: &[TestTarget],
        progress: &dyn Progress,
    ) -> Result<Vec<Result<SharedRun, String>>> {
        let error = match Self::at_revision(bench, revision, targets, progress) {
            Ok(all) => {
                return Ok(std::iter::repeat_n(Rc::new(all), targets.len())
                    .zip(0..)
                    .map(Ok)
                    .collect());
            }
            Err(error) if error.is::<Cancelled>() => return Err(error),
            Err(error) => error,
        };
        let reason = format!("today's test cannot be run on {}: {error:#}", revision.name);
        // One test file that does not compile there must not cost the others their cause.
        let is_refused = |target: &TestTarget| {
            error.downcast_ref().is_some_and(|CompileErrors { root, all }| {
                all.iter().any(|it| it.path == target.moved(&bench.root, root).file)
            })
        };
        let others: Vec<_> = targets.iter().filter(|it| !is_refused(it)).cloned().collect();
        if others.is_empty() || others.len() == targets.len() {
            return Ok(vec![Err(reason); targets.len()]);
        }
        let mut others = Self::for_each(bench, revision, &others, progress)?.into_iter();
        let run = |it| if is_refused(it) { Some(Err(reason.clone())) } else { others.next() };
        Ok(targets.iter().filter_map(run).collect())
    }

    /// Runs today's tests on the program of a revision.
    fn at_revision(
        bench: &Arc<Workbench>,
        revision: &Revision,
        targets: &[TestTarget],
        progress: &dyn Progress,
    ) -> Result<Self> {
        progress.stage(&format!("Checking out {}", revision.name), None);
        let (root, options) = (&*bench.root, &bench.options);
        let (checkout, runs) = with_todays_tests(root, revision, targets, |checkout, moved| {
            let keys =
                moved.iter().map(|target| cache_key(revision, root, checkout, target, options));
            cached_run(
                &bench.runner_in_copy(checkout.root())?,
                moved,
                keys.collect::<Result<_>>()?,
                progress,
            )
        })?;
        Ok(Self { _checkout: Some(checkout), ..runs })
    }
}

/// Does `work` in a checkout that has today's tests, which it is given as they stand there.
pub fn with_todays_tests<T>(
    root: &Path,
    revision: &Revision,
    targets: &[TestTarget],
    work: impl Fn(&Checkout, &[TestTarget]) -> Result<T>,
) -> Result<(Checkout, T)> {
    let attempt = |take_tests: fn(&Checkout, &[TestTarget]) -> Result<()>| {
        let checkout = Checkout::of_commit(root, &revision.repository, &revision.commit)?;
        take_tests(&checkout, targets)?;
        let moved: Vec<_> = targets.iter().map(|it| it.moved(root, checkout.root())).collect();
        let result = work(&checkout, &moved)?;
        anyhow::Ok((checkout, result))
    };
    match attempt(Checkout::take_test_trees) {
        // Today's other tests may use code that the revision lacks.
        Err(error) if error.is::<CompileErrors>() => attempt(Checkout::take_test_files),
        outcome => outcome,
    }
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

/// Only a run that passed is kept, with the libraries that it ran on.
fn cached_run(
    runner: &Runner,
    targets: &[TestTarget],
    keys: Vec<u128>,
    progress: &dyn Progress,
) -> Result<GoodRuns> {
    let (root, options) = (&*runner.root, &runner.bench.options);
    let runs = |runs, is_from_cache| GoodRuns {
        root: root.into(),
        runs,
        cache_keys: keys.clone(),
        is_from_cache,
        _checkout: None,
    };
    let cache = Cache::open();
    let lookup = |&key: &u128| {
        let (libraries, stamp, footprint): (Vec<PathBuf>, u64, Footprint) =
            serde_json::from_slice(&cache.get(key, "outside.json")?).ok()?;
        let run = cache.get(key, "run.jgt").filter(|_| stamp_of(&libraries) == stamp)?;
        Some(GoodRun { recording: Recording::parse(&run).ok()?, footprint })
    };
    if let Some(known) = keys.iter().map(|key| lookup(key).map(Ok)).collect() {
        return Ok(runs(known, true));
    }
    let keep = |(outcome, &key): (Result<Outcome>, &u128)| {
        let outcome = outcome?;
        let good = GoodRun::of(&outcome)?;
        let libraries = outcome
            .jvm()
            .iter()
            .flat_map(|jvm| &jvm.classpath)
            .filter(|it| !it.starts_with(root) && !it.starts_with(&runner.bench.root))
            .cloned()
            .collect::<Vec<_>>();
        if good.recording.verdict == Verdict::Passed {
            let outside = serde_json::to_vec(&(&libraries, stamp_of(&libraries), &good.footprint));
            if let (Ok(run), Ok(outside)) = (good.recording.to_bytes(), outside) {
                cache.put(key, "run.jgt", &run);
                cache.put(key, "outside.json", &outside);
            }
        }
        Ok(good)
    };
    Ok(runs(
        run(runner, targets, options, progress)?.into_iter().zip(&keys).map(keep).collect(),
        false,
    ))
}

/// All that went into a good run. The day stands for what cannot be known, such as a test's use of the clock.
fn cache_key(
    revision: &Revision,
    today: &Path,
    checkout: &Checkout,
    target: &TestTarget,
    options: &Options,
) -> Result<u128> {
    let mut files = Vec::new();
    if let Some(classpath) = options.classpath_in(today) {
        // The project's own classes change with each build, and the revision has its own.
        let is_library = |path: &&Path| path.is_file() || !path.starts_with(today);
        files.extend(ClassPath::open(&classpath)?.paths().filter(is_library).map(Path::to_owned));
    }
    let day = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() / SECONDS_A_DAY;
    let test =
        (target.name.to_string(), &target.runner, target.file.strip_prefix(checkout.root())?);
    let mut hash = Xxh3::new();
    (&revision.commit, today, checkout.fingerprint(), test).hash(&mut hash);
    (format!("{options:?}"), stamp_of(&files), surroundings()?, day).hash(&mut hash);
    Ok(hash.digest128())
}

/// Lets a cancellation through, and turns any other error into its message.
pub fn unless_cancelled<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.is::<Cancelled>() => Err(error),
        other => Ok(other.map_err(|error| format!("{error:#}"))),
    }
}
