//! Finds the commits on which failing tests may pass.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::Quiet;
use super::bisect::{Bisection, CommitState, MAX_PROBES};
use super::good::{self, Revision, Wanted, counterparts, unless_cancelled};
use super::graft::Graft;
use crate::base::progress::Progress;
use crate::run::Repository;
use crate::run::recorder::{Options, Outcome};

/// A good revision, and what is known of the commits after it.
#[derive(Clone)]
pub struct LastGood {
    pub revision: Revision,
    /// The oldest later commit on which the test was seen to fail.
    pub first_bad: Option<String>,
    /// How many commits between the two could not be tried.
    pub skipped: usize,
}

impl LastGood {
    /// For a revision that no search has found.
    pub fn at(revision: Revision) -> Self {
        Self { revision, first_bad: None, skipped: 0 }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.revision.commit, &self.first_bad) == (&other.revision.commit, &other.first_bad)
    }
}

/// Where a test that fails now has most likely passed: before the uncommitted changes, or before
/// the branch. The error says why the clone cannot tell.
pub fn likely_good(repository: &Repository, root: &Path) -> Vec<Result<Revision>> {
    let revision = |name: String, commit| Revision { repository: repository.clone(), name, commit };
    let Ok(head) = repository.commit("HEAD") else { return Vec::new() };
    let is_edited = repository.has_uncommitted_changes(root);
    let head = is_edited.map(|it| it.then(|| revision("HEAD".into(), head)));
    let base = repository.merge_base().map(|base| {
        base.map(|(branch, commit)| revision(format!("the merge base with {branch}"), commit))
    });
    [head, base].into_iter().filter_map(Result::transpose).collect()
}

/// Follows first parents from `HEAD`. For each test, its commit or why none was found.
pub fn bisect(
    wanted: &Wanted,
    repository: &Repository,
    progress: &dyn Progress,
) -> Result<Vec<Result<LastGood, String>>> {
    let (bench, root) = (wanted.bench, &*wanted.bench.root);
    let targets: Vec<_> = wanted.tests.iter().map(|it| it.0).collect();
    let folder = root.to_string_lossy();
    let commits = repository.git(&["rev-list", "--first-parent", "HEAD", "--", &folder])?;
    let commits: Vec<&str> = commits.lines().collect();
    let is_clean = !repository.has_uncommitted_changes(root)?;
    let revision = |index: usize| Revision::of_commit(repository, commits[index]);
    let options = &Options { trace: false, ..bench.options.clone() };
    let probe = |revision: &Revision| {
        progress.stage(&format!("Trying {}", revision.name), None);
        let states = Graft::new(root, revision, wanted.encoding, progress).and_then(|graft| {
            graft.with_todays_tests(bench, |runner, _| {
                let found = counterparts(runner, &targets);
                let present: Vec<_> = found.iter().flatten().cloned().collect();
                let outcomes = good::run(runner, &present, options, &Quiet(progress))?;
                let mut states = outcomes.iter().map(state_of);
                let states = found.iter().map(|it| it.as_ref().and_then(|_| states.next()));
                Ok(states.map(|it| it.unwrap_or(CommitState::Skipped)).collect())
            })
        });
        anyhow::Ok(unless_cancelled(states)?.unwrap_or_default())
    };
    let (mut probed, mut found) = (BTreeMap::<usize, Vec<CommitState>>::new(), Vec::new());
    for test in 0..targets.len() {
        let known =
            BTreeMap::from_iter((is_clean && !commits.is_empty()).then_some((0, CommitState::Bad)));
        let mut bisection = Bisection { count: commits.len(), known };
        while let Some(index) = bisection.next().filter(|_| bisection.known.len() < MAX_PROBES) {
            let states = match probed.remove(&index) {
                Some(states) => states,
                None => probe(&revision(index))?,
            };
            bisection
                .known
                .insert(index, states.get(test).copied().unwrap_or(CommitState::Skipped));
            probed.insert(index, states);
        }
        let last_good = bisection.bounds().map(|(good, bad)| LastGood {
            revision: revision(good),
            first_bad: bad.map(|it| commits[it].into()),
            skipped: good - bad.map_or(0, |it| it + 1),
        });
        found.push(last_good.ok_or_else(|| {
            let skipped = bisection.known.values().filter(|it| **it == CommitState::Skipped).count();
            let failed = bisection.known.len() - skipped;
            let limit = if bisection.known.len() < MAX_PROBES { String::new() } else { format!("; no more than {MAX_PROBES} are tried") };
            let older = repository.is_shallow().then(|| format!("; {}", repository.too_shallow_for("older commits")));
            format!("no commit that was tried passes the test: it fails on {failed}, and does not build on {skipped}{limit}{}", older.unwrap_or_default())
        }));
    }
    Ok(found)
}

fn state_of(outcome: &Result<Outcome>) -> CommitState {
    match outcome.as_ref().map(|it| &it.verdict) {
        Ok(verdict) if verdict.is_bad() => CommitState::Bad,
        Ok(verdict) if verdict.passed() == Some(true) => CommitState::Good,
        _ => CommitState::Skipped,
    }
}
