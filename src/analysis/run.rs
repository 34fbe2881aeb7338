//! A trace with its sources and its dependences, ready for questions.

use std::path::Path;
use std::sync::Arc;

use super::explanation::Place;
use super::groups::{CallTree, Groups};
use super::infer;
use super::source::{SourceFile, Sources, test_methods};
use crate::progress::Progress;
use crate::trace::{CallId, Flow, NodeId, StepId, TestName, Trace};

/// Methods that frameworks call around a test, for a trace that comes without sources.
const FIXTURES: [&str; 5] = ["setup", "teardown", "before", "after", "cleanup"];

pub struct Run {
    pub trace: Trace,
    pub flow: Flow,
    pub sources: Sources,
    pub calls: CallTree,
    nodes: Groups,
}

impl Run {
    pub fn new(mut trace: Trace, root: &Path, progress: &dyn Progress) -> anyhow::Result<Self> {
        let mut sources = Sources::for_trace(&trace, root);
        let calls = CallTree::new(&trace);
        let flow = match trace.flow.take() {
            Some(flow) => flow,
            None => infer::flow(&mut trace, &calls, &mut sources, progress)?,
        };
        trace.identities = Vec::new();
        let nodes = Groups::new(trace.steps.len(), flow.nodes().iter().map(|node| node.step));
        Ok(Self { trace, flow, sources, calls, nodes })
    }

    pub fn nodes_of(&self, step: StepId) -> &[NodeId] {
        self.nodes.of(step)
    }

    pub fn file_of(&self, step: StepId) -> Option<&Arc<SourceFile>> {
        self.sources.of_site(self.trace.step(step).site)
    }

    pub fn class_of(&self, step: StepId) -> &str {
        &self.trace.texts[self.trace.site_of(step).class]
    }

    pub fn method_of(&self, step: StepId) -> &str {
        &self.trace.texts[self.trace.site_of(step).method]
    }

    /// The steps of the same call that ran before this one, and those that ran after it.
    pub fn around(&self, step: StepId) -> (&[StepId], &[StepId]) {
        let steps = self.calls.steps(self.trace.step(step).call);
        let at = steps.partition_point(|&other| other < step);
        (&steps[..at], &steps[at + 1..])
    }

    /// A step, then its caller, and so on.
    pub fn stack(&self, step: StepId) -> impl Iterator<Item = StepId> {
        std::iter::successors(Some(step), |&step| self.trace.caller_of(step))
    }

    /// A step and the earlier ones of its call, then the same for each of its callers.
    pub fn back_from(&self, step: StepId) -> impl Iterator<Item = StepId> {
        self.stack(step)
            .flat_map(|step| std::iter::once(step).chain(self.around(step).0.iter().rev().copied()))
    }

    /// The statement that a step ran.
    pub fn place_of(&self, step: StepId) -> Place {
        let (class, line) = (self.class_of(step), self.trace.site_of(step).line);
        let Some(file) = self.file_of(step) else {
            return Place { class: class.into(), line, span: None };
        };
        match file.layout.statement_at(line) {
            Some(statement) => file.place(class, statement.code.clone()),
            None => file.line_place(class, line),
        }
    }

    /// The test's name: as recorded, else as the trace shows it.
    pub fn test(&self) -> Option<TestName> {
        self.trace.test.clone().or_else(|| {
            let step = self.calls.first_step(self.guess_test_call()?)?;
            Some(TestName {
                class: self.class_of(step).into(),
                method: self.method_of(step).into(),
            })
        })
    }

    /// The last call of a test's method. It may be inherited, so the class need not match.
    pub fn call_of(&self, test: &TestName) -> Option<CallId> {
        let simple = |class: &'_ str| class.rsplit(['.', '$']).next().map(str::to_owned);
        let class_ran = self
            .trace
            .sites
            .iter()
            .any(|site| simple(&self.trace.texts[site.class]) == simple(&test.class));
        let is_test = |&call: &CallId| {
            self.calls.first_step(call).is_some_and(|step| self.method_of(step) == test.method)
        };
        let outermost = self.calls.roots().iter().copied().rfind(is_test);
        outermost
            .or_else(|| (0..self.trace.calls.len() as CallId).find(is_test))
            .filter(|_| class_ran)
    }

    fn guess_test_call(&self) -> Option<CallId> {
        let first_step = |&call| Some((call, self.calls.first_step(call)?));
        let main = self.trace.main_thread()?;
        let roots: Vec<_> = self.calls.roots().iter().filter_map(first_step).collect();
        // A rule's statement, or a wrong link in the trace, can put the test below another call.
        let below = roots
            .iter()
            .flat_map(|&(root, _)| self.calls.callees(root))
            .take(100)
            .filter_map(first_step);
        let is_declared = |&(_, step): &(CallId, StepId)| {
            let tests = self
                .file_of(step)
                .filter(|file| file.is_test)
                .map(|file| test_methods(&file.document));
            tests.into_iter().flatten().any(|test| test.name.method == self.method_of(step))
        };
        let is_plausible = |&(_, step): &(CallId, StepId)| {
            let name = self.method_of(step).to_lowercase();
            main.steps.contains(&step)
                && !name.contains(['<', '$'])
                && !FIXTURES.iter().any(|fixture| name.starts_with(fixture))
        };
        let declared = roots.iter().copied().take(100).chain(below).find(is_declared);
        declared.or_else(|| roots.iter().copied().rfind(is_plausible)).map(|(call, _)| call)
    }
}
