//! Finds the last commit on which each of some tests passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::Quiet;
use super::bisect::{Bisection, CommitState, MAX_PROBES};
use super::good::{self, Revision, unless_cancelled, with_todays_tests};
use crate::base::progress::Progress;
use crate::run::Repository;
use crate::run::recorder::{Options, Outcome};
use crate::run::workbench::Workbench;
use crate::sources::project::TestTarget;

/// A good revision, and what is known of the commits after it.
#[derive(Clone)]
pub struct LastGood {
    pub revision: Revision,
    /// The oldest later commit on which the test was seen to fail.
    pub first_bad: Option<String>,
    /// How many commits between the two could not be tried.
    pub skipped: usize,
}

/// Follows first parents from `HEAD`. For each test, its commit or why none was found.
pub fn bisect(
    bench: &Arc<Workbench>,
    repository: &Repository,
    targets: &[TestTarget],
    progress: &dyn Progress,
) -> Result<Vec<Result<LastGood, String>>> {
    let root = &*bench.root;
    let folder = root.to_string_lossy();
    let commits = repository.git(&["rev-list", "--first-parent", "HEAD", "--", &folder])?;
    let commits: Vec<&str> = commits.lines().collect();
    let is_clean = repository.git(&["status", "--porcelain", "--", &folder])?.is_empty();
    let revision = |index: usize| Revision::of_commit(repository, commits[index]);
    let options = &Options { trace: false, ..bench.options.clone() };
    let probe = |revision: &Revision| {
        progress.stage(&format!("Trying {}", revision.name), None);
        let outcomes = with_todays_tests(root, revision, targets, |checkout, moved| {
            good::run(&bench.runner_in_copy(checkout.root())?, moved, options, &Quiet(progress))
        });
        anyhow::Ok(
            unless_cancelled(outcomes)?
                .map_or(Vec::new(), |(_, all)| all.iter().map(state_of).collect()),
        )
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
            format!("no commit that was tried passes the test: it fails on {failed}, and does not build on {skipped}{limit}")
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
