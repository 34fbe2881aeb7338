//! Explains a test from its trace: its outputs, the inputs that reach them, and their story.

mod declared;
mod difference;
mod exchange;
mod expected;
mod explanation;
mod failure;
mod folded;
mod hang;
mod inputs;
mod outputs;
mod story;
mod suspects;
#[cfg(test)]
mod tests;
mod values;
mod why;
mod wording;

pub use difference::spelled;
pub use expected::ExpectedEdit;
pub use explanation::{Explanation, FlowsIn, Input, Output};
pub use failure::{BuildFailure, ReportedFailure};
pub use folded::{FoldedSlice, SliceLine, Visit};
pub use story::StoryLine;
pub use suspects::{
    ClassLine, Experiments, LineCoverage, MutantEffect, MutantResult, Mutation, Suspect,
};
pub use values::LineValues;
pub use why::{Answer, NamedLine, Question, why};

use anyhow::Context;

use crate::base::place::Place;
use crate::base::progress::Progress;
use crate::diagnose::compare::{Alignment, Contrast, Finding, Proof, Side, Suspicion};
use crate::sources::project::TestName;
use crate::traces::trace::{CallId, Run, Slice, Verdict};

use outputs::{Focus, Outputs};

/// How much of an [`Explanation`] is wanted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    /// What text and JSON show.
    Findings,
    /// Also the folded slice and each line's values, for the report and the editors.
    #[default]
    Full,
}

/// Ranks and tells, with no proof in between.
pub fn explain(
    run: &Run,
    fixed: Option<&Run>,
    test: Option<&TestName>,
    progress: &dyn Progress,
) -> anyhow::Result<Explanation> {
    let alignment = fixed.map(|fixed| Alignment::of([run, fixed], progress)).transpose()?;
    Inquiry::rank(run, alignment, test)?.tell(&Proof::Untried, None, Detail::Full, progress)
}

/// An explanation between its first step, ranking, and its last, telling. Proving is the caller's.
pub struct Inquiry<'r> {
    run: &'r Run,
    test: Option<TestName>,
    test_call: Option<CallId>,
    alignment: Option<Alignment<'r>>,
    focus: Option<Focus>,
    /// Set if there is a good run, and something went otherwise than there.
    suspicion: Option<Suspicion>,
}

impl<'r> Inquiry<'r> {
    /// `alignment` pairs `run` with a good run. `test` names the test method where the trace does not show it.
    pub fn rank(
        run: &'r Run,
        alignment: Option<Alignment<'r>>,
        test: Option<&TestName>,
    ) -> anyhow::Result<Self> {
        let paired = alignment.as_ref().filter(|it| it.has_good_run());
        let fixed = paired.map(|it| it.runs[Side::Fixed]);
        let given = test.map(|test| {
            run.call_of(test).with_context(|| format!("{test} did not run in this trace"))
        });
        let test = run.trace.test.as_ref().or(test).cloned().or_else(|| run.test());
        let test_call = given.transpose()?.or_else(|| run.call_of(test.as_ref()?));
        let focus = Outputs { run, alignment: paired, test_call }.focus();
        let is_wrong = run.trace.verdict.is_bad()
            || focus.as_ref().is_some_and(|it| differs(run, fixed, &it.output));
        let output = focus.as_ref().map(|it| (it.step, &it.roots));
        let suspicion =
            alignment.as_ref().filter(|_| is_wrong).map(|it| Suspicion::rank(it, output));
        Ok(Self { run, test, test_call, alignment, focus, suspicion })
    }

    /// `None` if trials could show nothing.
    pub fn to_prove(&self) -> Option<Contrast<'_>> {
        let suspicion = self.suspicion.as_ref().filter(|it| it.foregone.is_none())?;
        Some(Contrast { alignment: self.alignment.as_ref()?, suspicion })
    }

    /// The lines of main code that ran before a failure, the likeliest first.
    pub fn lines_to_try(&self, progress: &dyn Progress) -> anyhow::Result<Vec<ClassLine>> {
        match self.focus.as_ref().filter(|it| it.output.failed) {
            Some(focus) => Ok(suspects::lines_to_try(self.run, focus, progress)?),
            None => Ok(Vec::new()),
        }
    }

    pub fn tell(
        self,
        proof: &Proof,
        experiments: Option<&Experiments>,
        detail: Detail,
        progress: &dyn Progress,
    ) -> anyhow::Result<Explanation> {
        let Self { run, test, test_call, alignment, focus, suspicion } = self;
        let contrast = suspicion.as_ref().zip(alignment.as_ref());
        let contrast = contrast.map(|(suspicion, alignment)| Contrast { alignment, suspicion });
        let alignment = alignment.as_ref().filter(|it| it.has_good_run());
        let fixed = alignment.map(|it| it.runs[Side::Fixed]);
        let mut notes = notes_on(run, fixed);
        let changed = alignment.iter().flat_map(|it| &it.edits.changes.files);
        for stray in changed.flat_map(|it| it.versions.iter().flatten()).flat_map(|it| &it.stray) {
            if !notes.iter().any(|note| note.contains(stray)) {
                notes.push(stray.clone());
            }
        }
        let outside = focus.is_none().then(|| failure::in_framework(run, test.as_ref()?)).flatten();
        if focus.is_none() && outside.is_none() && run.trace.verdict.passed().is_some() {
            notes.push("no assertion ran and nothing crashed, so the test has no output".into());
        }
        if contrast.is_some_and(|it| it.changes().is_coarse) {
            notes.push("a rewrite is too large to compare piece by piece, so a change may be larger than the fault".into());
        }
        let finding = contrast.map(|it| it.conclude(proof));
        let Finding { cause, candidates, note } = finding.unwrap_or_default();
        let cause_step = cause.as_ref().and_then(|it| it.step);
        notes.extend(note);
        let mut explanation = Explanation {
            cause,
            candidates,
            test: test.map(|test| test.to_string()),
            verdict: run.trace.verdict.name(),
            passed: run.trace.verdict.passed(),
            failure: reported_failure(run),
            outputs: Outputs { run, alignment, test_call }.all(),
            notes,
            method: test_call.and_then(|call| method_place(run, call)),
            files: run.sources.all(),
            ..Explanation::default()
        };
        let values = || if detail == Detail::Full { values::by_line(run) } else { Vec::new() };
        let Some(focus) = focus else {
            return Ok(Explanation { values: values(), output: outside, ..explanation });
        };

        progress.proceed()?;
        progress.stage("Following the output back", None);
        let runs = std::iter::once(run).chain(fixed);
        let slices: Vec<Slice> =
            runs.zip(&focus.roots).map(|(run, roots)| Slice::new(run.flow(), roots)).collect();
        (explanation.inputs, explanation.values) = rayon::join(
            || inputs::find(run, alignment, &slices, focus.output.kind, test_call),
            values,
        );
        explanation.notes.extend(inputs::untraced(run, &slices[0]));
        explanation.notes.extend(inputs::unexplored(run, &slices[0], focus.step));
        progress.proceed()?;
        let builder = folded::SliceFolder {
            run,
            alignment,
            slices: &slices,
            output: focus.step,
            cause: cause_step,
        };
        let ending = (focus.step, Some(focus.output.message.clone()));
        let (cause, roots) = (explanation.cause.as_ref(), focus.story_roots(run));
        let story = || {
            let from_cause = cause.and_then(|it| story::tell_from(run, it, &roots, ending.clone()));
            from_cause.unwrap_or_else(|| story::tell(run, &roots, ending.clone()))
        };
        let fold = || progress.proceed().map(|()| (detail == Detail::Full).then(|| builder.fold()));
        let ((story, slice), suspects) = rayon::join(
            || (story(), fold()),
            || {
                focus
                    .output
                    .failed
                    .then(|| suspects::rank(run, &focus, experiments, progress))
                    .transpose()
            },
        );
        let (suspects, slice) = (suspects?.unwrap_or_default(), slice?.unwrap_or_default());
        let change = cause.and_then(|it| it.change).zip(contrast);
        if change.is_some_and(|(id, it)| !it.changes().is_in_tests(id)) {
            explanation.expected_edit = expected::edit(run, &focus, &explanation.inputs, test_call);
        }
        Ok(Explanation { story, suspects, slice, output: Some(focus.output), ..explanation })
    }
}

fn reported_failure(run: &Run) -> Option<ReportedFailure> {
    let (Verdict::Failed(failure), flow) = (&run.trace.verdict, run.flow()) else { return None };
    let crashed_at = flow.crash.as_ref().map(|crash| flow.node(crash.node).step);
    let failed_at = crashed_at.or_else(|| Some(flow.assertions.iter().find(|it| it.failed)?.step));
    Some(ReportedFailure::new(run, failure, failed_at))
}

fn notes_on(run: &Run, fixed: Option<&Run>) -> Vec<String> {
    let own = |run: &Run| {
        let cut = match &run.trace.verdict {
            Verdict::CutShort(reason) => {
                Some(format!("the trace ends before the test does: {reason}"))
            }
            Verdict::Skipped(reason) if !reason.is_empty() => Some(format!("skipped: {reason}")),
            _ => None,
        };
        cut.into_iter()
            .chain(run.trace.notes.clone())
            .chain(run.sources.notes.clone())
            .collect::<Vec<_>>()
    };
    let mut notes = own(run);
    if let Some(fixed) = fixed {
        let more = own(fixed).into_iter().filter(|note| !notes.contains(note));
        notes.extend(more.map(|note| format!("in the good run, {note}")).collect::<Vec<_>>());
        if let (Some(buggy), Some(fixed)) = (run.test(), fixed.test())
            && buggy != fixed
        {
            notes.push(format!("the runs are of different tests: {buggy} and {fixed}"));
        }
        if matches!(fixed.trace.verdict, Verdict::Failed(_)) && !run.trace.verdict.is_bad() {
            notes.push("the test fails in the good run".into());
        }
    }
    notes
}

fn method_place(run: &Run, call: CallId) -> Option<Place> {
    let step = run.calls.first_step(call)?;
    let file = run.file_of(step)?;
    let method = file.layout.method_at(run.trace.site_of(step).line)?;
    Some(file.place(run.class_of(step), method.code.clone()))
}

/// Whether a test that did not fail still gave another result than in the good run.
fn differs(run: &Run, fixed: Option<&Run>, output: &Output) -> bool {
    let verdict = &run.trace.verdict;
    fixed.is_some_and(|fixed| {
        let is_same_value =
            output.value == output.fixed_value && verdict.passed() == fixed.trace.verdict.passed();
        !(is_same_value || *verdict == fixed.trace.verdict && output.fixed_value.is_none())
    })
}
