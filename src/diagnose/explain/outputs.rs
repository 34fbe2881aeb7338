//! The outputs of a run, and their counterparts in the good run.

use rustc_hash::FxHashSet;

use super::difference::{MAX_WHOLE, diff, shortened};
use super::exchange::Exchange;
use super::explanation::{Output, OutputKind};
use super::hang::{self, Hang};
use super::wording;
use crate::diagnose::compare::{Alignment, Side};
use crate::lang::frameworks::Relation;
use crate::lang::frameworks::messages::frame_in;
use crate::traces::trace::{
    Access, Assertion, CallId, Crash, Failure, Location, NodeId, Role, Run, StepId, Value, Verdict,
};

/// The output that a report is about, and the nodes from which to slice each run.
pub struct Focus {
    pub output: Output,
    pub roots: [Vec<NodeId>; 2],
    /// The step of the test at which today's run produced the output.
    pub step: StepId,
}

impl Focus {
    /// Where something failed to happen, the story also tells what the program returned instead.
    pub fn story_roots(&self, run: &Run) -> Vec<NodeId> {
        let awaits = self.output.kind == OutputKind::Assertion
            && self.output.failed
            && self.output.relation.is_none_or(Relation::awaits_an_event);
        let has_thrown = self.roots[0].iter().any(|&root| {
            run.flow().assertions.iter().any(|it| it.node == root && it.thrown.is_some())
        });
        let is_main = |step| run.file_of(step).is_some_and(|file| !file.is_test);
        let last = (0..=self.step.index()).rev().map(StepId::new).find(|&step| is_main(step));
        let nodes =
            last.filter(|_| awaits && !has_thrown).into_iter().flat_map(|step| run.nodes_of(step));
        self.roots[0].iter().chain(nodes).copied().collect()
    }
}

pub struct Outputs<'a> {
    pub run: &'a Run,
    pub alignment: Option<&'a Alignment<'a>>,
    pub test_call: Option<CallId>,
}

impl<'a> Outputs<'a> {
    /// Every assertion that ran, and the crashes after the first of a parameterised test.
    pub fn all(&self) -> Vec<Output> {
        let flow = self.run.flow();
        let assertions = (0..flow.assertions.len()).map(|index| self.of_assertion(index));
        assertions
            .chain(flow.further_crashes.iter().map(|crash| self.on_crash(crash).output))
            .collect()
    }

    /// The first failure, else the last assertion.
    pub fn focus(&self) -> Option<Focus> {
        if let Some(hang) = hang::find(self.run) {
            return Some(self.on_hang(hang));
        }
        let (mut focus, flow) = (self.first_failure_or_last_check()?, self.run.flow());
        if focus.output.failed && focus.output.kind == OutputKind::Assertion {
            let exchange = Exchange::before(self.run, focus.step);
            if let Some(words) = exchange.in_words(self.run) {
                focus.output.message += &format!("; {words}");
            }
            focus.roots[Side::Buggy].extend(exchange.thrown);
        }
        // A build that runs a failed test again repeats its failures.
        let site = |step| self.run.trace.step(step).site;
        let failed = flow.assertions.iter().filter(|it| it.failed);
        let failed = failed.map(|it| (it.step, &it.actual, &it.expected));
        let crashes = flow.crash.iter().chain(&flow.further_crashes);
        let crashes = crashes.map(|it| (flow.node(it.node).step, &it.value, &it.exception));
        let distinct = failed.chain(crashes).map(|(step, value, detail)| {
            (self.run.stack(step).map(site).collect::<Vec<_>>(), self.row_of(step), value, detail)
        });
        let failures = distinct.collect::<FxHashSet<_>>().len();
        if failures > 1 {
            focus.output.message += &format!(" (one of {failures} failures)");
        }
        Some(focus)
    }

    fn first_failure_or_last_check(&self) -> Option<Focus> {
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
                match (flow.assertions.iter().position(|one| one.failed), &flow.crash) {
                    (Some(failing), None) => Some(self.on_assertion(failing)),
                    (_, Some(crash)) => Some(self.on_crash(crash)),
                    (None, None) => self.on_framework_failure(failure),
                }
            }
        }
    }

    fn of_assertion(&self, index: usize) -> Output {
        let assertion = &self.run.flow().assertions[index];
        let place = self.run.place_of(self.in_test(assertion.step));
        let compared = assertion.expected.as_deref().zip(assertion.actual.as_deref());
        let compared =
            compared.filter(|_| assertion.failed && assertion.relation == Relation::Equal);
        Output {
            value: assertion.actual.clone(),
            expected: assertion.expected.clone(),
            fixed_value: self.twin_of(index).and_then(|twin| twin.actual.clone()),
            failed: assertion.failed,
            relation: Some(assertion.relation),
            diff: compared.and_then(|(expected, actual)| diff(expected, actual)),
            row: assertion.failed.then(|| self.row_of(assertion.step)).flatten(),
            ..Output::new(OutputKind::Assertion, place, wording::assertion(self.run, assertion))
        }
    }

    /// The step itself, or its nearest caller in test code.
    fn in_test(&self, step: StepId) -> StepId {
        let is_in_test = |&step: &StepId| match self.run.file_of(step) {
            Some(file) => file.is_test,
            None => Some(self.run.trace.step(step).call) == self.test_call,
        };
        self.run.stack(step).find(is_in_test).unwrap_or(step)
    }

    /// The arguments that the framework passed to the test in which a step ran.
    fn row_of(&self, step: StepId) -> Option<String> {
        let trace = &self.run.trace;
        let call = trace.step(self.run.stack(step).last()?).call;
        let is_own = |write: &Access| matches!(write.location, Location::Parameter { call: Some(it), .. } if it == call);
        let parameters = trace.writes(self.run.calls.first_step(call)?).filter(is_own);
        let cells: Vec<String> = parameters
            .filter(|it| it.value.object().is_none())
            .filter_map(|write| {
                let value = write.value.show(&trace.symbols)?;
                let is_text =
                    &trace.symbols[write.type_name] == "String" && write.value != Value::Null;
                Some(format!(
                    "{} = {}",
                    &trace.symbols[write.name],
                    shortened(&value, is_text, MAX_WHOLE)
                ))
            })
            .collect();
        (!cells.is_empty()).then(|| cells.join(", "))
    }

    /// The same assertion in the good run.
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
        let awaited_an_event = assertion.relation.awaits_an_event() && assertion.thrown.is_none();
        if assertion.failed && (awaited_an_event || self.alignment.is_some() && twin.is_none()) {
            self.add_decisions(assertion.step, &mut roots);
        }
        Focus { output: self.of_assertion(index), roots, step: self.in_test(assertion.step) }
    }

    /// The assertion that the good run came to after a step that this one never got past.
    fn next_in_fixed(&self, step: StepId) -> Option<&'a Assertion> {
        let alignment = self.alignment?;
        let (_, partner) = alignment.anchor(Side::Buggy, step)?;
        alignment.runs[Side::Fixed].flow().assertions.iter().find(|it| it.step >= partner)
    }

    fn on_hang(&self, Hang { step, roots, message }: Hang) -> Focus {
        let step = self.in_test(step);
        let next = self.next_in_fixed(step);
        let output = Output {
            fixed_value: next.and_then(|next| next.actual.clone()),
            row: self.row_of(step),
            ..Output::new(OutputKind::Hang, self.run.place_of(step), message)
        };
        Focus { output, roots: [roots, Vec::from_iter(next.map(|it| it.node))], step }
    }

    fn on_crash(&self, crash: &Crash) -> Focus {
        let thrown_at = self.run.flow().node(crash.node).step;
        let step = self.in_test(thrown_at);
        let next = self.next_in_fixed(step);
        let roots = [vec![crash.node], Vec::from_iter(next.map(|it| it.node))];
        // A helper of the test's may throw its own failures.
        let is_own_check = step == thrown_at
            && crash.exception.as_deref().is_some_and(|it| {
                it.ends_with("AssertionError") || it.ends_with("AssertionFailedError")
            });
        let (kind, message) = match &crash.value {
            Some(message) if is_own_check => {
                (OutputKind::Assertion, format!("failed with: {}", wording::one_line(message)))
            }
            _ => (OutputKind::Crash, wording::crash(self.run, crash)),
        };
        let output = Output {
            value: crash.value.clone(),
            fixed_value: next.and_then(|next| next.actual.clone()),
            failed: self.run.trace.verdict != Verdict::Passed,
            row: self.row_of(step),
            ..Output::new(kind, self.run.place_of(step), message)
        };
        Focus { output, roots, step }
    }

    /// The framework failed a test that ran to its end, as `@Test(expected = ...)` and Mockito's
    /// strict stubs do.
    fn on_framework_failure(&self, failure: &Failure) -> Option<Focus> {
        let (run, steps) = (self.run, self.run.calls.steps(self.test_call?));
        let is_statement = |&&step: &&StepId| {
            let line = run.trace.site_of(step).line;
            run.file_of(step).is_none_or(|file| file.layout.statement_at(line).is_some())
        };
        let named = failure.message.lines().filter_map(frame_in).find_map(|(class, line)| {
            let is_there = |&step: &StepId| {
                run.trace.site_of(step).line == line && run.class_of(step) == class
            };
            run.trace.steps.indices().find(is_there)
        });
        let step = named.or_else(|| steps.iter().rfind(is_statement).copied())?;
        let mut roots = Default::default();
        self.add_decisions(*steps.last()?, &mut roots);
        let is_plain =
            failure.exception.is_empty() || failure.exception.ends_with("AssertionError");
        let (value, words) = match is_plain {
            true => (
                failure.message.clone(),
                format!("failed with: {}", wording::one_line(&failure.message)),
            ),
            false => (failure.to_string(), format!("failed with {}", wording::failure(failure))),
        };
        let output = Output {
            value: Some(value),
            ..Output::new(OutputKind::Assertion, run.place_of(step), words)
        };
        Some(Focus { output, roots, step })
    }

    /// Adds roots for a failure that has no wrong value, such as reaching `fail()`: the branches
    /// under the latest statement that called the program. With two runs, only those where they part.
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
