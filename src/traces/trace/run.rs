//! A trace with its sources and its dependences, ready for questions.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::groups::Groups;
use super::state::History;
use super::{CallId, CallTree, Flow, NodeId, Sources, StepId, Symbol, Trace, Value};
use crate::base::place::Place;
use crate::lang::frameworks::testing::FIXTURE_PREFIXES;
use crate::sources::project::{SourceFile, SourceTree, TestName, test_methods};

pub struct Run {
    pub trace: Trace,
    pub sources: Sources,
    pub calls: CallTree,
    nodes: Groups<NodeId>,
    /// Built when a variable is first asked about.
    pub(super) history: OnceLock<History>,
    /// The texts of all objects that are strings.
    strings: OnceLock<FxHashSet<Symbol>>,
    /// The classes of all exceptions.
    thrown: OnceLock<FxHashSet<Symbol>>,
}

impl Run {
    pub fn new(trace: Trace, sources: Sources) -> Self {
        let steps_of_nodes = trace.flow.ids().map(|id| trace.flow.step_of(id).index());
        let nodes = Groups::new(trace.steps.len(), steps_of_nodes);
        Self {
            calls: CallTree::new(&trace),
            nodes,
            trace,
            sources,
            history: OnceLock::new(),
            strings: OnceLock::new(),
            thrown: OnceLock::new(),
        }
    }

    pub fn with_sources_in(trace: Trace, tree: SourceTree) -> Self {
        let sources = Sources::for_trace(&trace, tree);
        Self::new(trace, sources)
    }

    pub fn flow(&self) -> &Flow {
        &self.trace.flow
    }

    pub fn nodes_of(&self, step: StepId) -> &[NodeId] {
        self.nodes.of(step.index())
    }

    pub fn file_of(&self, step: StepId) -> Option<&Arc<SourceFile>> {
        self.sources.of_site(self.trace.step(step).site)
    }

    pub fn class_of(&self, step: StepId) -> &str {
        &self.trace.symbols[self.trace.site_of(step).class]
    }

    pub fn method_of(&self, step: StepId) -> &str {
        &self.trace.symbols[self.trace.site_of(step).method]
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

    /// Whether a text in a variable of this type is a string, and not an enum constant or the like.
    pub fn is_string(&self, type_name: Symbol, text: Symbol) -> bool {
        let strings = || {
            let class = self.trace.symbols.find("java.lang.String");
            let strings = self.trace.objects.iter().filter(|it| it.class == class);
            strings
                .filter_map(|it| if let Value::Text(text) = it.value { Some(text) } else { None })
                .collect()
        };
        match &self.trace.symbols[type_name] {
            "String" | "java.lang.CharSequence" => true,
            "java.lang.Object" => self.strings.get_or_init(strings).contains(&text),
            _ => false,
        }
    }

    /// Whether a step ran to initialise a class.
    pub fn is_start_up(&self, step: StepId) -> bool {
        self.stack(step).any(|step| self.method_of(step) == "<clinit>")
    }

    /// Whether a step ran to build an exception that was then thrown.
    pub fn builds_exception(&self, step: StepId) -> bool {
        const MAX_DEPTH: usize = 8;
        let thrown =
            self.thrown.get_or_init(|| self.flow().throws.iter().map(|it| it.class).collect());
        let built = |step: StepId| {
            let class = self.trace.site_of(step).class;
            let this = self.trace.calls[self.trace.step(step).call].this;
            this.and_then(|it| self.trace.objects[it].class).unwrap_or(class)
        };
        let mut callers = self.stack(step).take(MAX_DEPTH);
        callers.any(|it| self.method_of(it) == "<init>" && thrown.contains(&built(it)))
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
            Some(TestName::new(self.class_of(step), self.method_of(step)))
        })
    }

    /// The last call of a test's method. It may be inherited, so the class need not match.
    pub fn call_of(&self, test: &TestName) -> Option<CallId> {
        let simple = |class: &'_ str| class.rsplit(['.', '$']).next().map(str::to_owned);
        let class_ran = self
            .trace
            .sites
            .iter()
            .any(|site| simple(&self.trace.symbols[site.class]) == simple(&test.class));
        let is_test = |&call: &CallId| {
            self.calls.first_step(call).is_some_and(|step| self.method_of(step) == test.method)
        };
        let outermost = self.calls.roots().iter().copied().rfind(is_test);
        outermost.or_else(|| self.trace.calls.indices().find(is_test)).filter(|_| class_ran)
    }

    fn guess_test_call(&self) -> Option<CallId> {
        let first_step = |&call| Some((call, self.calls.first_step(call)?));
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
                .map(|file| test_methods(&file.document, file.path()));
            tests.into_iter().flatten().any(|test| test.name.method == self.method_of(step))
        };
        let is_plausible = |&(_, step): &(CallId, StepId)| {
            let name = self.method_of(step).to_lowercase();
            self.trace.is_on_main(step)
                && !name.contains(['<', '$'])
                && !FIXTURE_PREFIXES.iter().any(|fixture| name.starts_with(fixture))
        };
        let declared = roots.iter().copied().take(100).chain(below).find(is_declared);
        declared.or_else(|| roots.iter().copied().rfind(is_plausible)).map(|(call, _)| call)
    }
}
