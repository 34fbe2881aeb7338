//! Holds a run against a good version that jglean ran: ranks, proves, and tells with the commit.

use anyhow::Result;

use super::runs::{Runs, Settled};
use crate::base::progress::Progress;
use crate::diagnose::changes::{Change, ChangeId, Changes};
use crate::diagnose::compare::{Contrast, Proof};
use crate::diagnose::explain::Explanation;
use crate::prove::good::Good;
use crate::prove::history::LastGood;
use crate::prove::{FailingTest, Laboratory, blame};
use crate::run::load;
use crate::run::recorder::Outcome;
use crate::run::recorder::confinement::Allowance;
use crate::sources::project::{SourceTree, TestName};
use crate::traces::trace::{Run, Trace};

/// What it takes to run a test again.
pub struct Retrial<'a, 'l> {
    pub laboratory: &'a mut Laboratory<'l>,
    pub outcome: &'a Outcome,
    /// Those of the tests that are explained after it.
    pub later: Vec<&'a Outcome>,
}

/// The commits of the changes that have been looked up, since many tests share one cause.
#[derive(Default)]
pub struct Commits(Vec<(Change, Option<(String, String)>)>);

/// With a `retrial`, the likeliest change is put to the proof.
pub fn explain(
    runs: &mut Runs,
    (good, history): &(Good, Option<LastGood>),
    test: Option<&TestName>,
    retrial: Option<Retrial>,
    commits: &mut Commits,
    progress: &dyn Progress,
) -> Result<Explanation> {
    let (root, encoding) = (&good.version.root, runs.buggy.sources.tree().encodings.given);
    runs.fixed = Some(match &good.run {
        Ok(run) => load(&run.recording, root, encoding, progress)?,
        Err(_) => Run::with_sources_in(Trace::default(), SourceTree::open(root, encoding)?),
    });
    let name = history.as_ref().map(|it| &*it.revision.name).or(good.version.name);
    let (changes, name) = (&good.version.changes, name.map(String::from));
    runs.settled = Some(Settled { changes: changes.clone(), revision: name, ..Settled::default() });
    runs.notes.extend(history.as_ref().and_then(doubt));

    let inquiry = runs.rank(test, progress)?;
    let mut proof = match retrial.zip(inquiry.to_prove()) {
        Some((retrial, contrast)) => prove(retrial, contrast, good, progress)?,
        None => Proof::Untried,
    };
    if let (Err(reason), Proof::Untried | Proof::Refuted(_) | Proof::Incomplete(_, None)) =
        (&good.run, &proof)
    {
        let more = match proof {
            Proof::Refuted(more) | Proof::Incomplete(more, _) => format!("; {more}"),
            _ => String::new(),
        };
        proof = Proof::Refuted(format!("{reason}{more}"));
    }
    let mut explanation = runs.tell(inquiry, &proof, progress)?;

    let change = explanation.cause.as_ref().and_then(|it| it.change);
    let commit = change.zip(history.as_ref()).and_then(|(id, it)| commits.of(changes, id, it));
    if let Some(settled) = &mut runs.settled {
        (settled.proof, settled.commit) = (proof, commit);
        settled.add_commit(&mut explanation);
    }
    Ok(explanation)
}

fn prove(
    retrial: Retrial,
    contrast: Contrast,
    good: &Good,
    progress: &dyn Progress,
) -> Result<Proof> {
    let Retrial { laboratory, outcome, mut later } = retrial;
    let footprint =
        good.run.as_ref().map_or_else(|_| outcome.footprint(), |it| it.footprint.clone());
    let execution = |it: &Outcome| it.jvm().and_then(|jvm| jvm.execution.clone());
    later.retain(|it| {
        it.verdict.passed() == Some(false)
            && it.target.source_root() == outcome.target.source_root()
            && execution(it) == execution(outcome)
            && it.footprint().escapes().next().is_none()
    });
    let test = FailingTest {
        target: &outcome.target,
        contrast,
        todays_test: good.todays_test,
        jvm: outcome.jvm(),
        allowance: Allowance {
            real: [outcome.footprint(), footprint],
            is_wide: laboratory.confirmation.reaches_outside,
        },
        later: later.iter().map(|it| it.target.clone()).collect(),
    };
    match good.run.as_ref().ok().and_then(|it| it.key) {
        Some(key) => key.proof_of(&test, || laboratory.prove(&test, progress)),
        None => laboratory.prove(&test, progress),
    }
}

impl Commits {
    /// The hash and the subject.
    pub fn of(
        &mut self,
        changes: &Changes,
        id: ChangeId,
        history: &LastGood,
    ) -> Option<(String, String)> {
        if let Some((_, known)) = self.0.iter().find(|it| it.0.is_same_as(&changes.all[id])) {
            return known.clone();
        }
        let LastGood { revision, first_bad, skipped } = history;
        let range = [&*revision.commit, first_bad.as_deref().unwrap_or("HEAD")];
        let hash = blame::commit_of(changes, id, &revision.repository, range)
            .or(first_bad.clone().filter(|_| *skipped == 0));
        let commit =
            hash.and_then(|it| Some((it.clone(), revision.repository.subject_of(&it).ok()?)));
        self.0.push((changes.all[id].clone(), commit.clone()));
        commit
    }
}

fn doubt(LastGood { revision, skipped, .. }: &LastGood) -> Option<String> {
    let name = &revision.name;
    (*skipped > 0).then(|| format!("the test passes on {name}, but could not be tried on the next {skipped} of the commits after it"))
}
