//! Holds a run against a good one that jglean recorded: the changes, the proof and the commit.

use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::record;
use super::runs::{Runs, Settled};
use crate::base::progress::Progress;
use crate::diagnose::changes::{ChangeId, Changes};
use crate::diagnose::compare::Proof;
use crate::diagnose::explain::Explanation;
use crate::prove::good::{GoodRun, GoodRuns};
use crate::prove::history::LastGood;
use crate::prove::{FailingTest, Laboratory, blame};
use crate::run::Cache;
use crate::run::recorder::Outcome;
use crate::sources::project::TestName;

/// The good run of one test.
pub struct Good {
    pub all: Rc<GoodRuns>,
    pub index: usize,
    /// Set if it is of a revision.
    pub history: Option<LastGood>,
}

impl Good {
    /// Ranks the changes, proves one by running today's outcome again if there are `trials`, and tells.
    pub fn explain(
        &self,
        runs: &mut Runs,
        test: Option<&TestName>,
        trials: Option<(&mut Laboratory, &Outcome)>,
        progress: &dyn Progress,
    ) -> Result<Explanation> {
        let GoodRun { recording, footprint } = match &self.all.runs[self.index] {
            Ok(run) => run,
            Err(error) => {
                runs.notes.push(format!(
                    "there is no cause: the test does not run on the fixed program: {error:#}"
                ));
                return runs.explain(test, progress);
            }
        };
        let encoding = runs.buggy.sources.tree().encodings.given;
        let fixed = record::load(recording, &self.all.root, encoding, progress)?;
        let trees = [runs.buggy.sources.tree(), fixed.sources.tree()];
        let changes = Arc::new(Changes::between(trees, progress)?);
        let is_temporary = self.history.is_some();
        runs.settled =
            Some(Settled { changes: changes.clone(), is_temporary, ..Settled::default() });
        runs.fixed = Some(fixed);
        runs.notes.extend(self.history.as_ref().and_then(doubt));

        let inquiry = runs.rank(test, progress)?;
        let mut proof = Proof::Untried;
        if let (Some((laboratory, outcome)), Some(order), Some(fixed)) =
            (trials, inquiry.to_prove(), &runs.fixed)
        {
            let test = FailingTest {
                target: &outcome.target,
                runs: [&runs.buggy, fixed],
                changes: &changes,
                jvm: outcome.jvm(),
                footprints: [outcome.footprint(), footprint.clone()],
            };
            proof = self.remembered(&test, || laboratory.prove(&test, &order, progress))?;
        }
        let mut explanation = runs.tell(inquiry, &proof, progress)?;

        let mut commit = None;
        if let (Some(history), Some(cause)) = (&self.history, &mut explanation.cause) {
            commit = cause.change.and_then(|id| commit_of(&changes, id, history));
            cause.commit.clone_from(&commit);
        }
        runs.settled = Some(Settled { changes, proof, commit, is_temporary });
        Ok(explanation)
    }

    /// A proof holds for as long as the good run, today's files and today's failure stay the same.
    fn remembered(
        &self,
        test: &FailingTest,
        prove: impl FnOnce() -> Result<Proof>,
    ) -> Result<Proof> {
        let Some(&key) = self.all.cache_keys.get(self.index) else { return prove() };
        let failure = test.runs[0].trace.verdict.message().unwrap_or_default();
        let failure =
            xxhash_rust::xxh3::xxh3_64(failure.lines().next().unwrap_or_default().as_bytes());
        let (cache, name) =
            (Cache::open(), format!("proof-{:x}-{failure:x}.json", test.changes.fingerprint()));
        let known =
            cache.get(key, &name).and_then(|it| serde_json::from_slice::<Vec<usize>>(&it).ok());
        if let Some(set) = known
            .filter(|it| self.all.is_from_cache && it.iter().all(|&id| id < test.changes.all.len()))
        {
            return Ok(Proof::Confirmed(set.into_iter().map(ChangeId::new).collect()));
        }
        let proof = prove()?;
        if let Proof::Confirmed(set) = &proof {
            cache.put(
                key,
                &name,
                &serde_json::to_vec(&Vec::from_iter(set.iter().map(|id| id.index())))?,
            );
        }
        Ok(proof)
    }
}

fn commit_of(
    changes: &Changes,
    id: ChangeId,
    LastGood { revision, first_bad, skipped }: &LastGood,
) -> Option<String> {
    let range = [&*revision.commit, first_bad.as_deref().unwrap_or("HEAD")];
    blame::commit_of(changes, id, &revision.repository, range)
        .or(first_bad.clone().filter(|_| *skipped == 0))
}

fn doubt(LastGood { revision, skipped, .. }: &LastGood) -> Option<String> {
    let name = &revision.name;
    (*skipped > 0).then(|| format!("the test passes on {name}, but could not be tried on the next {skipped} of the commits after it"))
}
