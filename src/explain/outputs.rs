//! The outputs of a run, and their counterparts in the fixed run.

use super::explanation::{Output, OutputKind};
use crate::base::display::abbreviate;
use crate::compare::{Alignment, Side};
use crate::trace::{Assertion, CallId, Crash, NodeId, Role, Run, StepId, Verdict};

/// The output that a report is about, and the nodes from which to slice each run.
pub struct Focus {
    pub output: Output,
    pub roots: [Vec<NodeId>; 2],
    /// The step of the test at which the buggy run produced the output.
    pub step: StepId,
}

pub struct Outputs<'a> {
    pub run: &'a Run,
    pub alignment: Option<&'a Alignment<'a>>,
    pub test_call: Option<CallId>,
}

impl<'a> Outputs<'a> {
    /// Every assertion that ran.
    pub fn all(&self) -> Vec<Output> {
        (0..self.run.flow().assertions.len()).map(|index| self.of_assertion(index)).collect()
    }

    /// The failing assertion, else the crash, else the last assertion.
    pub fn focus(&self) -> Option<Focus> {
        let flow = self.run.flow();
        // An assertion in a tear-down method is not what the test is about.
        let is_in_test = |assertion: &Assertion| {
            self.run
                .stack(assertion.step)
                .any(|step| Some(self.run.trace.step(step).call) == self.test_call)
        };
        let last =
            flow.assertions.iter().rposition(is_in_test).or(flow.assertions.len().checked_sub(1));
        match &self.run.trace.verdict {
            Verdict::Skipped(_) | Verdict::CutShort(_) => None,
            Verdict::Passed => last
                .map(|last| self.on_assertion(last))
                .or_else(|| Some(self.on_crash(flow.crash.as_ref()?))),
            Verdict::Failed(failure) => {
                match (flow.assertions.iter().rposition(|one| one.failed), &flow.crash) {
                    (Some(failing), None) => Some(self.on_assertion(failing)),
                    (_, Some(crash)) => Some(self.on_crash(crash)),
                    (None, None) => self.on_missing_exception(&failure.to_string()),
                }
            }
        }
    }

    fn of_assertion(&self, index: usize) -> Output {
        let assertion = &self.run.flow().assertions[index];
        let show = |value: &Option<String>| value.as_deref().map(abbreviate);
        let message = match (assertion.failed, show(&assertion.expected), show(&assertion.actual)) {
            (true, Some(expected), Some(actual)) => format!("expected {expected} but was {actual}"),
            (true, _, Some(actual)) if assertion.method == "fail" => {
                format!("failed with: {actual}")
            }
            (true, _, Some(actual)) => format!("{} failed on {actual}", assertion.method),
            (true, _, None) => format!("{} failed", assertion.method),
            (false, _, Some(actual)) => format!("{} passed on {actual}", assertion.method),
            (false, _, None) => format!("{} passed", assertion.method),
        };
        Output {
            kind: OutputKind::Assertion,
            place: self.run.place_of(assertion.step),
            value: assertion.actual.clone(),
            expected: assertion.expected.clone(),
            fixed_value: self.twin_of(index).and_then(|twin| twin.actual.clone()),
            failed: assertion.failed,
            message,
        }
    }

    /// The same assertion in the fixed run.
    fn twin_of(&self, index: usize) -> Option<&'a Assertion> {
        let alignment = self.alignment?;
        let (own, fixed) = (self.run.flow(), alignment.runs[Side::Fixed].flow());
        let step = own.assertions[index].step;
        let nth =
            own.assertions[..index].iter().rev().take_while(|earlier| earlier.step == step).count();
        let partner = alignment.partner(Side::Buggy, step)?;
        // A call that only one run makes shifts the steps of a line, so look at the whole line.
        let run = alignment.runs[Side::Fixed];
        let (before, after) = run.around(partner);
        let on_line =
            |&&other: &&StepId| run.trace.step(other).site == run.trace.step(partner).site;
        let nearby =
            after.iter().take_while(on_line).chain(before.iter().rev().take_while(on_line));
        std::iter::once(&partner).chain(nearby).find_map(|&step| {
            let assertion_at =
                |node| fixed.assertions.binary_search_by_key(node, |one| one.node).ok();
            Some(&fixed.assertions[run.nodes_of(step).iter().filter_map(assertion_at).nth(nth)?])
        })
    }

    fn on_assertion(&self, index: usize) -> Focus {
        let assertion = &self.run.flow().assertions[index];
        let twin = self.twin_of(index);
        let mut roots = [vec![assertion.node], Vec::from_iter(twin.map(|twin| twin.node))];
        let awaited_an_exception = assertion.method == "fail" || assertion.method.contains("Throw");
        if assertion.failed && (awaited_an_exception || self.alignment.is_some() && twin.is_none())
        {
            self.add_decisions(assertion.step, &mut roots);
        }
        Focus { output: self.of_assertion(index), roots, step: assertion.step }
    }

    fn on_crash(&self, crash: &Crash) -> Focus {
        let thrown_at = self.run.flow().node(crash.node).step;
        let in_test = |&step: &StepId| match self.run.file_of(step) {
            Some(file) => file.is_test,
            None => Some(self.run.trace.step(step).call) == self.test_call,
        };
        let step = self.run.stack(thrown_at).find(in_test).unwrap_or(thrown_at);
        let mut roots = [vec![crash.node], Vec::new()];
        let next = self.alignment.and_then(|alignment| {
            let (_, partner) = alignment.anchor(Side::Buggy, step)?;
            let fixed = alignment.runs[Side::Fixed];
            let next = fixed.flow().assertions.iter().find(|assertion| assertion.step >= partner);
            roots[Side::Fixed].extend(next.map(|next| next.node));
            next
        });
        let exception = crash
            .exception
            .as_deref()
            .map_or("an exception", |name| name.rsplit('.').next().unwrap_or(name));
        let value = crash
            .value
            .as_deref()
            .map_or(String::new(), |value| format!(" ({})", abbreviate(value)));
        let thrown_at = self.run.place_of(thrown_at);
        let output = Output {
            kind: OutputKind::Crash,
            place: self.run.place_of(step),
            value: crash.value.clone(),
            expected: None,
            fixed_value: next.and_then(|next| next.actual.clone()),
            failed: self.run.trace.verdict != Verdict::Passed,
            message: format!(
                "crashed with {exception}{value} at {}:{}",
                thrown_at.class, thrown_at.line
            ),
        };
        Focus { output, roots, step }
    }

    /// The framework failed a test that ran to its end, as `@Test(expected = ...)` does.
    fn on_missing_exception(&self, message: &str) -> Option<Focus> {
        let message = message.strip_prefix("java.lang.AssertionError: ").unwrap_or(message);
        let steps = self.run.calls.steps(self.test_call?);
        let is_statement = |&&step: &&StepId| {
            let line = self.run.trace.site_of(step).line;
            self.run.file_of(step).is_none_or(|file| file.layout.statement_at(line).is_some())
        };
        let step = *steps.iter().rfind(is_statement)?;
        let mut roots = Default::default();
        self.add_decisions(*steps.last()?, &mut roots);
        let output = Output {
            kind: OutputKind::Assertion,
            place: self.run.place_of(step),
            value: Some(message.into()),
            expected: None,
            fixed_value: None,
            failed: true,
            message: format!("failed with: {}", abbreviate(message)),
        };
        Some(Focus { output, roots, step })
    }

    /// No value leads to a step that should not have been reached. The branches of the latest
    /// statement that called the program do; with two runs, those where the runs went apart.
    fn add_decisions(&self, step: StepId, roots: &mut [Vec<NodeId>; 2]) {
        let run = self.run;
        let (before, _) = run.around(step);
        let made_a_call = |&&earlier: &&StepId| run.trace.step_into(earlier).is_some();
        let Some(&caller) = before.iter().rfind(made_a_call) else { return };
        let on_line =
            |&&earlier: &&StepId| run.trace.step(earlier).site == run.trace.step(caller).site;
        let start =
            *run.around(caller).0.iter().rev().take_while(on_line).last().unwrap_or(&caller);
        let partner = self
            .alignment
            .and_then(|alignment| Some((alignment, alignment.partner(Side::Buggy, start)?)));
        let Some((alignment, partner)) = partner else {
            return roots[Side::Buggy]
                .extend(statement_steps(run, start).flat_map(|step| branches(run, step)));
        };
        for (side, start) in [(Side::Buggy, start), (Side::Fixed, partner)] {
            let run = alignment.runs[side];
            let goes_on_together = |step: StepId| {
                let other = &alignment.runs[side.other()].trace;
                let after_partner =
                    alignment.partner(side, step).and_then(|it| other.next_in_thread(it));
                let next = run.trace.next_in_thread(step);
                after_partner.is_some()
                    && after_partner == next.and_then(|it| alignment.partner(side, it))
            };
            let parting = statement_steps(run, start).filter(|&step| !goes_on_together(step));
            roots[side].extend(parting.flat_map(|step| branches(run, step)));
        }
    }
}

/// The steps from `start` until its call moves to another line, callees included.
fn statement_steps(run: &Run, start: StepId) -> impl Iterator<Item = StepId> {
    let site = run.trace.step(start).site;
    let next_line = run.around(start).1.iter().find(|&&later| run.trace.step(later).site != site);
    let steps = std::iter::successors(Some(start), |&step| run.trace.next_in_thread(step));
    steps.take_while(move |step| Some(step) != next_line)
}

fn branches(run: &Run, step: StepId) -> impl Iterator<Item = NodeId> {
    run.nodes_of(step).iter().copied().filter(|&node| run.flow().node(node).role == Role::Branch)
}
