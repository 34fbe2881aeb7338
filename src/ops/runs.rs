//! The runs of one test, with what experiments and Git have added to them.

use std::sync::Arc;

use anyhow::Result;

use super::select::TestRequest;
use super::{flaky, record};
use crate::base::place::{Span, TextFile};
use crate::base::progress::Progress;
use crate::diagnose::changes::Changes;
use crate::diagnose::compare::{Alignment, Flakiness, Proof, Side};
use crate::diagnose::explain::{BuildFailure, Detail, Experiments, Explanation, Inquiry};
use crate::run::Cache;
use crate::sources::project::TestName;
use crate::traces::trace::{Run, Verdict};

/// A run of a test, and perhaps one of the same test on the good version.
pub struct Runs {
    pub buggy: Run,
    pub fixed: Option<Run>,
    /// What came up while they were made.
    pub notes: Vec<String>,
    pub(super) build_failure: Option<BuildFailure>,
    pub(super) detail: Detail,
    pub(super) experiments: Option<Experiments>,
    /// Set if jglean recorded the good run, whose sources may be gone by now.
    pub(super) settled: Option<Settled>,
}

#[derive(Default)]
pub(super) struct Settled {
    pub changes: Arc<Changes>,
    pub proof: Proof,
    /// The hash and the subject of the commit that brought the cause in.
    pub commit: Option<(String, String)>,
    /// Set if the good version stood in a temporary checkout.
    pub revision: Option<String>,
}

impl Settled {
    pub fn add_commit(&self, explanation: &mut Explanation) {
        if let Some(cause) = &mut explanation.cause {
            (cause.commit, cause.subject) = self.commit.clone().unzip();
        }
    }
}

impl Runs {
    pub fn of(buggy: Run, fixed: Option<Run>) -> Self {
        Self {
            buggy,
            fixed,
            notes: Vec::new(),
            build_failure: None,
            detail: Detail::Full,
            experiments: None,
            settled: None,
        }
    }

    /// Records one test. Of a class, that is the first one to fail. A test that fails only sometimes
    /// gets the failing run that was caught of it.
    pub fn record(request: &TestRequest, progress: &dyn Progress) -> Result<Self> {
        let selection = request.select()?;
        let (root, encoding) =
            (selection.bench.root.clone(), selection.bench.options.build.encoding);
        if let [target] = &selection.targets()[..]
            && let Some(recording) = flaky::caught(&root, encoding, target)
        {
            let run = record::load(&recording, &root, encoding, progress)?;
            let note =
                "this test fails only sometimes, so this is the failing run that was last caught";
            return Ok(Self { notes: vec![note.into()], ..Self::of(run, None) });
        }
        let outcome = record::outcome(selection, progress)?;
        Ok(Self::of(
            record::load(&outcome.recording()?, &root, outcome.encoding(), progress)?,
            None,
        ))
    }

    /// Runs nothing.
    pub fn explain(&self, test: Option<&TestName>, progress: &dyn Progress) -> Result<Explanation> {
        let known = self.settled.as_ref().map(|it| it.proof.clone()).unwrap_or_default();
        self.tell(self.rank(test, progress)?, &known, progress)
    }

    pub(super) fn rank(
        &self,
        test: Option<&TestName>,
        progress: &dyn Progress,
    ) -> Result<Inquiry<'_>> {
        let alignment = self.fixed.as_ref().map(|fixed| match &self.settled {
            Some(Settled { proof: Proof::Flaky(Flakiness::Order(dependence)), .. }) => {
                let side = if dependence.are_polluters { Side::Buggy } else { Side::Fixed };
                Alignment::after_other_tests([&self.buggy, fixed], side, progress)
            }
            Some(settled) => {
                Alignment::new([&self.buggy, fixed], settled.changes.clone(), progress)
            }
            None => Alignment::of([&self.buggy, fixed], progress),
        });
        Inquiry::rank(&self.buggy, alignment.transpose()?, test)
    }

    pub(super) fn tell(
        &self,
        inquiry: Inquiry,
        proof: &Proof,
        progress: &dyn Progress,
    ) -> Result<Explanation> {
        let mut explanation =
            inquiry.tell(proof, self.experiments.as_ref(), self.detail, progress)?;
        let in_build =
            self.build_failure.as_ref().and_then(|it| it.in_words(explanation.failure.as_ref()));
        explanation.notes.extend(in_build);
        explanation.build_failure.clone_from(&self.build_failure);
        explanation.notes.extend(self.notes.iter().cloned());
        explanation.thrown_at = thrown_at(&self.buggy);
        if let Some(settled) = self.settled.as_ref().filter(|it| it.revision.is_some()) {
            explanation.good.clone_from(&settled.revision);
            settled.add_commit(&mut explanation);
            let fixed = explanation.cause.as_mut().and_then(|it| it.fixed.as_mut());
            fixed.and_then(|it| it.span.as_mut()).into_iter().for_each(keep_source_of);
        }
        Ok(explanation)
    }
}

/// A checkout is deleted before anyone reads the answer, so a place in it moves to a copy.
/// If no copy can be written, the span still has its text.
fn keep_source_of(span: &mut Span) {
    let (name, text) = (span.path().file_name().unwrap_or_default(), span.file.text.clone());
    if let Ok(path) = Cache::open().copy_of(&name.to_string_lossy(), text.as_str().as_bytes()) {
        span.file = Arc::new(TextFile { path, text });
    }
}

/// An assertion in a helper fails at one line for many reasons, so only crashes count.
fn thrown_at(run: &Run) -> Option<String> {
    let Verdict::Failed(failure) = &run.trace.verdict else { return None };
    let root_cause = failure
        .chain()
        .last()
        .filter(|_| run.flow().crash.is_some() || run.flow().assertions.is_empty())?;
    let own = root_cause.stack.iter().find(|frame| run.sources.of_class(&frame.class).is_some());
    let place = own
        .map_or(format!(": {}", root_cause.message), |it| format!(" at {}:{}", it.class, it.line));
    Some(format!("{}{place}", root_cause.exception))
}
