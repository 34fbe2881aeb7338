//! Good runs and proofs in the cache.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::FailingTest;
use super::good::{GoodRun, Revision};
use crate::diagnose::changes::ChangeId;
use crate::diagnose::compare::{Mend, Proof};
use crate::lang::jvm::ClassPath;
use crate::run::Cache;
use crate::run::recorder::Jvm;
use crate::run::recorder::confinement::Footprint;
use crate::run::workbench::{Runner, stamp_of, surroundings};
use crate::sources::project::TestTarget;
use crate::traces::recording::Recording;

const SECONDS_A_DAY: u64 = 24 * 60 * 60;

/// All that went into a good run. The day stands for what cannot be known, such as a test's use of the clock.
#[derive(Clone, Copy)]
pub struct GoodRunKey {
    hash: u128,
    /// Whether the run came from the cache, so that the libraries are as they were.
    was_recalled: bool,
}

impl GoodRunKey {
    /// The runner's copy holds a revision, and tests of this fingerprint.
    pub(super) fn new(
        runner: &Runner,
        (revision, tests): (&Revision, u128),
        target: &TestTarget,
    ) -> Result<Self> {
        let (today, options) = (&*runner.bench.root, &runner.bench.options);
        let mut files = Vec::new();
        if let Some(classpath) = options.classpath_in(today) {
            // The project's own classes change with each build, and the revision has its own.
            let is_library = |path: &&Path| path.is_file() || !path.starts_with(today);
            files.extend(
                ClassPath::open(&classpath)?.paths().filter(is_library).map(Path::to_owned),
            );
        }
        let day = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() / SECONDS_A_DAY;
        let test =
            (target.name.to_string(), &target.runner, target.file.strip_prefix(&runner.root)?);
        let mut hash = Xxh3::new();
        (&revision.commit, today, tests, test).hash(&mut hash);
        (format!("{options:?}"), stamp_of(&files), surroundings()?, day).hash(&mut hash);
        Ok(Self { hash: hash.digest128(), was_recalled: false })
    }

    pub(super) fn recall(self) -> Option<GoodRun> {
        let cache = Cache::open();
        let (libraries, stamp, footprint): (Vec<PathBuf>, u64, Footprint) =
            serde_json::from_slice(&cache.get(self.hash, "outside.json")?).ok()?;
        let run = cache.get(self.hash, "run.jgt").filter(|_| stamp_of(&libraries) == stamp)?;
        let key = Some(Self { was_recalled: true, ..self });
        Some(GoodRun { recording: Recording::parse(&run).ok()?, footprint, key })
    }

    /// Keeps a run with the libraries that it ran on.
    pub(super) fn remember(self, run: &GoodRun, runner: &Runner, jvm: Option<&Jvm>) {
        let is_library =
            |it: &&PathBuf| !it.starts_with(&runner.root) && !it.starts_with(&runner.bench.root);
        let libraries: Vec<_> =
            jvm.iter().flat_map(|it| &it.classpath).filter(is_library).cloned().collect();
        let outside = serde_json::to_vec(&(&libraries, stamp_of(&libraries), &run.footprint));
        if let (Ok(recording), Ok(outside)) = (run.recording.to_bytes(), outside) {
            let cache = Cache::open();
            cache.put(self.hash, "run.jgt", &recording);
            cache.put(self.hash, "outside.json", &outside);
        }
    }

    /// A proof holds for as long as the good run, today's files and today's failure stay the same.
    pub fn proof_of(
        self,
        test: &FailingTest,
        prove: impl FnOnce() -> Result<Proof>,
    ) -> Result<Proof> {
        let failure = test.verdict().message().unwrap_or_default();
        let failure = xxh3_64(failure.lines().next().unwrap_or_default().as_bytes());
        let name = format!("proof-{:x}-{failure:x}.json", test.changes().fingerprint());
        let cache = Cache::open();
        let known = cache.get(self.hash, &name).filter(|_| self.was_recalled);
        let known = known.and_then(|it| serde_json::from_slice::<[Vec<usize>; 3]>(&it).ok());
        if let Some(lists) =
            known.filter(|it| it.concat().iter().all(|&id| id < test.changes().all.len()))
        {
            let [undone, along, alternatives] = lists.map(|it| it.into_iter().map(ChangeId::new));
            let (undone, along, alternatives) =
                (undone.collect(), along.collect(), alternatives.collect());
            return Ok(Proof::Confirmed(Mend { undone, along, alternatives }));
        }
        let proof = prove()?;
        if let Proof::Confirmed(Mend { undone, along, alternatives }) = &proof {
            let lists =
                [Vec::from_iter(undone), Vec::from_iter(along), Vec::from_iter(alternatives)];
            let lists = lists.map(|ids| Vec::from_iter(ids.iter().map(|it| it.index())));
            cache.put(self.hash, &name, &serde_json::to_vec(&lists)?);
        }
        Ok(proof)
    }
}
